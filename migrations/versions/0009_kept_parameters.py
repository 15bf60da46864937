"""The parameters that a study keeps from each person's link."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "kept_parameters",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_kept_parameters_participant_id"
        ),
        sa.PrimaryKeyConstraint("participant_id", "name", name="pk_kept_parameters"),
    )
