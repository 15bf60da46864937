"""The IDs that recruiters know people by, kept apart from everything that they did."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from app.storage.people import PARTICIPANTS, Participant
from app.storage.statements import insert_new
from app.storage.tables.people import blocked_ids, identities, participants

RETAKEN = "retaken"


@dataclass(frozen=True)
class Arrival:
    """Who a link says has come."""

    external_id: str | None = None
    session_id: str | None = None
    """The link's unguessable part. Only together with it does the ID resume a run."""
    details: Mapping[str, str] = field(default_factory=dict)
    preview: bool = False
    """The visitor is only looking, and nothing may be stored."""
    verified: bool = False
    """The service, or the link's signature, has just shown that the ID is this person's."""


def owner(connection: Connection, id_hash: str) -> Participant | None:
    """Whoever has already taken part under this ID."""
    query = PARTICIPANTS.join_from(participants, identities).where(identities.c.id_hash == id_hash)
    row = connection.execute(query).first()
    return Participant(*row) if row else None


def is_blocked(connection: Connection, id_hash: str) -> bool:
    query = select(blocked_ids.c.id_hash).where(blocked_ids.c.id_hash == id_hash)
    return connection.scalar(query) is not None


def count_blocked(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(blocked_ids)).scalar_one()


def block(connection: Connection, id_hashes: set[str]) -> int:
    """Keep these people out, and return how many of them were not kept out already."""
    known = select(func.count()).where(blocked_ids.c.id_hash.in_(id_hashes))
    already = connection.execute(known).scalar_one()
    insert_new(connection, blocked_ids, *({"id_hash": id_hash} for id_hash in id_hashes))
    return len(id_hashes) - already


def unblock_all(connection: Connection) -> None:
    connection.execute(blocked_ids.delete())


def unblock(connection: Connection, id_hashes: set[str]) -> None:
    connection.execute(blocked_ids.delete().where(blocked_ids.c.id_hash.in_(id_hashes)))


def arrival_of(connection: Connection, person_id: int) -> Arrival:
    """How someone arrived. It is empty if they had no ID, or if that has been removed."""
    query = select(identities.c.external_id, identities.c.session_id, identities.c.details)
    row = connection.execute(query.where(identities.c.participant_id == person_id)).first()
    return Arrival(*row) if row else Arrival()


def claim(
    connection: Connection, person_id: int, recruiter: str, id_hash: str, arrival: Arrival
) -> None:
    identity = {"participant_id": person_id, "recruiter": recruiter, "id_hash": id_hash}
    connection.execute(identities.insert(), identity | _columns(arrival))


def renew(connection: Connection, person_id: int, arrival: Arrival) -> None:
    """Point a run at the new assignment of someone who returned theirs and took another."""
    unpurged = identities.c.external_id.is_not(None)
    theirs = identities.update().where(identities.c.participant_id == person_id, unpurged)
    connection.execute(theirs, _columns(arrival))


def note_retake(connection: Connection, id_hash: str, session_id: str) -> None:
    """Keep a new assignment to hand the work in under. Unproven, it does not resume the run."""
    theirs = (identities.c.id_hash == id_hash, identities.c.external_id.is_not(None))
    if (details := connection.scalar(select(identities.c.details).where(*theirs))) is not None:
        renewed = {"details": details | {RETAKEN: session_id}}
        connection.execute(identities.update().where(*theirs), renewed)


def _columns(arrival: Arrival) -> dict[str, object]:
    return {
        "external_id": arrival.external_id,
        "session_id": arrival.session_id,
        "details": dict(arrival.details),
    }
