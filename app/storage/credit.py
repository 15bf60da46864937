"""SONA credit: who has it, and who is still waiting."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from app.storage.payees import FINISHED
from app.storage.statements import insert_new
from app.storage.tables.base import now
from app.storage.tables.payments import credits
from app.storage.tables.people import identities, participants


class Waiting(NamedTuple):
    person_id: int
    pseudonym: str
    wave: str
    survey_code: str | None
    """It is gone if they finished after a purge."""
    problem: str | None


def is_granted(connection: Connection, person_id: int) -> bool:
    query = select(credits.c.granted_at).where(credits.c.participant_id == person_id)
    return connection.scalar(query) is not None


def count_granted(connection: Connection, wave: str) -> int:
    query = select(func.count(credits.c.granted_at)).join_from(credits, participants)
    return connection.scalar(query.where(participants.c.wave == wave)) or 0


def record(connection: Connection, person_id: int, problem: str | None) -> None:
    """Record a try. Once granted, credit stays granted."""
    insert_new(connection, credits, {"participant_id": person_id})
    pending = credits.update().where(
        credits.c.participant_id == person_id, credits.c.granted_at.is_(None)
    )
    connection.execute(pending.values(problem=problem, granted_at=None if problem else now()))


def waiting(connection: Connection) -> list[Waiting]:
    """Who finished, and has no credit that we know of."""
    query = (
        select(
            *participants.c["id", "pseudonym", "wave"], identities.c.external_id, credits.c.problem
        )
        .select_from(participants.join(identities).outerjoin(credits))
        .where(
            identities.c.recruiter == "sona",
            participants.c.erased_at.is_(None),
            FINISHED,
            credits.c.granted_at.is_(None),
        )
        .order_by(participants.c.id)
    )
    return list(map(Waiting._make, connection.execute(query)))
