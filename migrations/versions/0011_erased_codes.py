"""Whoever was erased under 0.1.0 loses their completion code, as the erased do since."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("UPDATE participants SET completion_code = '' WHERE erased_at IS NOT NULL")
