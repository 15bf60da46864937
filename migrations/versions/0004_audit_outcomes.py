"""How each entry of the audit log ended, and how many had enrolled at each change."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# These were logged before the service was called, whatever it then answered.
ATTEMPTS = """
    UPDATE audit_log SET outcome = 'not known'
    WHERE kind = 'payment' AND (
        action IN ('pay', 'approve', 'publish', 'add places', 'grant credit')
        OR action LIKE '% recruiting'
    )
"""
# A payment's detail starts with its batch, and the ledger knows which batches went out.
BATCHES_SENT = """
    UPDATE audit_log SET outcome = 'done'
    WHERE kind = 'payment' AND action = 'pay' AND EXISTS (
        SELECT 1 FROM payments
        WHERE payments.state IN ('sent', 'paid') AND payments.note = ''
        AND audit_log.detail LIKE payments.batch || ': %'
    )
"""
ENROLLED = """
    UPDATE audit_log SET enrolled = (
        SELECT count(*) FROM participants
        WHERE NOT participants.is_test AND participants.consented_at <= audit_log.at
        AND audit_log.wave IN ('', participants.wave)
    )
    WHERE kind = 'change'
"""


def upgrade() -> None:
    op.add_column(
        "audit_log", sa.Column("outcome", sa.Text(), nullable=False, server_default="done")
    )
    op.add_column("audit_log", sa.Column("enrolled", sa.Integer(), nullable=True))
    for statement in (ATTEMPTS, BATCHES_SENT, ENROLLED):
        op.execute(statement)
