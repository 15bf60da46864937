"""Whether a prepared download still says what is so."""

from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select

from app.storage.tables.people import participants
from app.storage.tables.study import audit_log


class Stamp(NamedTuple):
    """Counts that only ever grow."""

    withdrawals: int = 0
    changes: int = 0
    progress: int = 0


def take_stamp(connection: Connection, wave: str | None, include_tests: bool) -> Stamp:
    person = participants.c
    gone = or_(person.departure == "withdrew", person.erased_at.is_not(None))
    events = (person.id, person.departure, person.task_finished_at, person.completed_at)
    people = select(func.count().filter(gone), *map(func.count, events))
    changes = select(func.count()).where(audit_log.c.kind == "change")
    if not include_tests:
        people = people.where(~person.is_test)
    if wave:
        people = people.where(person.wave == wave)
        changes = changes.where(audit_log.c.wave.in_([wave, ""]))
    withdrawals, *steps = connection.execute(people).one()
    return Stamp(withdrawals, connection.execute(changes).scalar_one(), sum(steps))


def why_stale(then: Stamp, now: Stamp, *, is_recent: bool) -> str | None:
    """A recent download may lag behind arrivals, or a busy study could never be downloaded."""
    if now.withdrawals != then.withdrawals:
        return "Someone has withdrawn since it was made."
    if now.changes != then.changes:
        return "The study, or who is included, has changed since it was made."
    if now.progress != then.progress and not is_recent:
        return "More people have taken part since it was made."
    return None
