"""The audit log: who did what. It never holds a recruiter ID or a token."""

from typing import Literal

from sqlalchemy import Connection

from app.storage.tables.study import audit_log

Kind = Literal["change", "access", "payment"]
"""Changes to the running study are exported with it, and appear in its report."""


def record(
    connection: Connection,
    actor: str,
    kind: Kind,
    action: str,
    subject: str = "",
    detail: str = "",
    wave: str = "",
) -> None:
    """A change belongs to the report on its `wave`, and without one to every report."""
    entry = {"actor": actor, "kind": kind, "action": action, "subject": subject, "detail": detail}
    connection.execute(audit_log.insert(), entry | {"wave": wave})
