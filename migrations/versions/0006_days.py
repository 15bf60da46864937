"""The day of a trial, for dogs that are trained in days."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("trials", sa.Column("day", sa.Integer()))
