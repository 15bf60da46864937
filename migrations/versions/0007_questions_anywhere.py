"""Ratings between rounds, the order of shuffled options, and attention checks."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "ratings",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("step", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("shown", sa.Text()),
        sa.Column("correct", sa.Boolean()),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_ratings_participant_id"
        ),
        sa.PrimaryKeyConstraint("participant_id", "round", "step", "question", name="pk_ratings"),
    )
    op.add_column("quiz_answers", sa.Column("shown", sa.Text()))
    op.add_column("survey_answers", sa.Column("shown", sa.Text()))
    op.add_column("survey_answers", sa.Column("correct", sa.Boolean()))
    for column in (
        sa.Column("pauses", sa.Text()),
        sa.Column("attention_misses", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("inattentive", sa.Boolean(), nullable=False, server_default=sa.false()),
    ):
        op.add_column("participants", column)
