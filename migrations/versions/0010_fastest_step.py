"""The fastest pace that a person can keep up in each version's kind of task."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pace = sa.Column("fastest_step_ms", sa.Integer(), nullable=False, server_default="250")
    op.add_column("study_versions", pace)
