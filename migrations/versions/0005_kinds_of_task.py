"""A log for other kinds of task, and what designs with blocks and practice need."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "task_trials",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("step", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("cells", sa.Text(), nullable=False),
        sa.Column("response_ms", sa.Integer(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_task_trials_participant_id"
        ),
        sa.PrimaryKeyConstraint("participant_id", "round", "step", name="pk_task_trials"),
        sqlite_with_rowid=False,
    )
    for name in ("block_order", "error_detail", "teacher"):
        op.add_column("participants", sa.Column(name, sa.Text()))
    op.add_column("dogs", sa.Column("score", sa.Double()))
    op.add_column("dogs", sa.Column("cells", sa.Text()))
    op.add_column("dogs", sa.Column("condition", sa.Text()))
    op.add_column(
        "dogs", sa.Column("practice", sa.Boolean(), nullable=False, server_default=sa.false())
    )
