"""The audit log: who did what, and how it ended. It never holds a recruiter ID or a token."""

from typing import Literal

from sqlalchemy import Connection, func, select

from app.outcomes import Outcome
from app.storage.tables.people import participants
from app.storage.tables.study import audit_log

Kind = Literal["change", "access", "payment"]
"""Changes are exported with the study, and `analysis.dataset.changes` says what each concerns."""


def record(
    connection: Connection,
    actor: str,
    kind: Kind,
    action: str,
    subject: str = "",
    detail: str = "",
    wave: str = "",
    outcome: Outcome = "done",
) -> int:
    """Log something in the transaction that does it, and return the entry's number.

    A call to a service cannot share a transaction. Record it first as "not known", which a crash
    leaves true, and `conclude` it afterwards.

    A change belongs to the report on its `wave`, and without one to every report.
    """
    entry = {"actor": actor, "kind": kind, "action": action, "subject": subject, "detail": detail}
    # Counted now, since a clock that is set back would put a change before the people it followed.
    enrolled = _enrolled(connection, wave) if kind == "change" else None
    values = entry | {"wave": wave, "outcome": outcome, "enrolled": enrolled}
    added = connection.execute(audit_log.insert().returning(audit_log.c.id), values)
    return int(added.scalar_one())


def conclude(
    connection: Connection, entry: int, outcome: Outcome, detail: str | None = None
) -> None:
    """Say how an attempt ended. A `detail` replaces the one that it began with."""
    values = {"outcome": outcome} | ({} if detail is None else {"detail": detail})
    connection.execute(audit_log.update().where(audit_log.c.id == entry), values)


def _enrolled(connection: Connection, wave: str) -> int:
    real = select(func.count()).select_from(participants).where(~participants.c.is_test)
    query = real.where(participants.c.wave == wave) if wave else real
    return connection.execute(query).scalar_one()
