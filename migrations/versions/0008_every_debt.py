"""The ledger takes every debt: rewards too, and in a blind wave bonuses of nothing."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# Whoever finished after a part payment was to be paid the rest by hand, and may have been.
PAID_BY_HAND = """
    INSERT INTO facts (key, value)
    SELECT 'rests by hand until', CAST(max(participants.id) AS TEXT)
    FROM payments JOIN participants ON participants.id = payments.participant_id
    WHERE payments.kind = 'part' AND participants.stage = 'complete'
    GROUP BY payments.kind
"""


def upgrade() -> None:
    with op.batch_alter_table("payments") as payments:
        payments.add_column(sa.Column("decided_by", sa.Text(), nullable=True))
        payments.drop_constraint(op.f("ck_payments_positive"), type_="check")
        payments.create_check_constraint(op.f("ck_payments_not_negative"), "amount >= 0")
    op.execute(PAID_BY_HAND)
