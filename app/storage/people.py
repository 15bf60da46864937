"""A participant's record, and their way through the study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Literal

from sqlalchemy import Connection, and_, bindparam, func, or_, select

from app.storage.tables.base import now
from app.storage.tables.people import participants


class Stage(StrEnum):
    INSTRUCTIONS = "instructions"
    QUIZ = "quiz"
    TASK = "task"
    SURVEY = "survey"
    COMPLETE = "complete"


BEFORE_THE_TASK = (Stage.INSTRUCTIONS, Stage.QUIZ)

Departure = Literal["withdrew", "quiz", "error"]
"""With `error`, the researcher's own code failed in this person's task."""

PRESENT = and_(participants.c.departure.is_(None), participants.c.erased_at.is_(None))
"""Has not left the study."""
NOT_EXCLUDED = or_(
    func.coalesce(participants.c.decision, "") == "include",
    and_(participants.c.decision.is_(None), ~participants.c.idle, ~participants.c.inattentive),
)
"""The researcher's decision stands; without one, the study's rules do."""
DID_THE_TASK = and_(
    participants.c.task_finished_at.is_not(None), participants.c.departure.is_(None)
)
"""This earns the reward, which an erasure does not take back."""
INCLUDED = and_(DID_THE_TASK, PRESENT, NOT_EXCLUDED)


@dataclass(frozen=True)
class Participant:
    id: int
    pseudonym: str
    token: str
    seed: int
    completion_code: str
    study_version: str
    wave: str
    condition: str
    """The name of their cell."""
    is_test: bool
    stage: str
    departure: Departure | None
    erased_at: datetime | None
    quiz_attempts: int
    block_order: str | None = None
    pauses: str | None = None

    @property
    def has_left(self) -> bool:
        return self.departure is not None or self.erased_at is not None

    @property
    def is_over(self) -> bool:
        return self.has_left or self.stage == Stage.COMPLETE


PARTICIPANTS = select(*(participants.c[field.name] for field in fields(Participant)))
_BY = {
    key: PARTICIPANTS.where(participants.c[key] == bindparam("value"))
    for key in ("id", "token", "pseudonym")
}
_BY_TOKENS = PARTICIPANTS.where(participants.c.token.in_(bindparam("tokens", expanding=True)))
UPDATE_AT_STAGE = participants.update().where(
    participants.c.id == bindparam("person"), participants.c.stage == bindparam("at"), PRESENT
)
"""Changes `person` only while they are `at` that stage."""


def find(
    connection: Connection, key: Literal["id", "token", "pseudonym"], value: int | str
) -> Participant | None:
    if isinstance(value, str) and not _could_be_ours(value):
        return None
    row = connection.execute(_BY[key], {"value": value}).first()
    return Participant(*row) if row else None


def by_tokens(connection: Connection, tokens: Sequence[str]) -> list[Participant | None]:
    possible = list(filter(_could_be_ours, tokens))
    rows = connection.execute(_BY_TOKENS, {"tokens": possible})
    found = {row.token: Participant(*row) for row in rows}
    return list(map(found.get, tokens))


def _could_be_ours(typed: str) -> bool:
    return typed.isascii() and typed.isprintable()


def advance(connection: Connection, person_id: int, stage: Stage, to: Stage) -> bool:
    """Move someone on from `stage`. False if they were not there, so a repeat changes nothing."""
    moment = now()
    progress = {
        "person": person_id,
        "at": stage.value,
        "stage": to.value,
        "last_seen_at": moment,
        "completed_at": moment if to is Stage.COMPLETE else None,
    }
    return connection.execute(UPDATE_AT_STAGE, progress).rowcount == 1


def depart(connection: Connection, person_id: int, departure: Departure) -> None:
    leaving = participants.update().where(participants.c.id == person_id, PRESENT)
    connection.execute(leaving.values(departure=departure, last_seen_at=now()))


def mark_reading(connection: Connection, person_id: int) -> None:
    """Someone is at one of the pages before the task, which keeps their place."""
    reading = participants.update().where(
        participants.c.id == person_id, participants.c.stage.in_(BEFORE_THE_TASK), PRESENT
    )
    connection.execute(reading.values(last_seen_at=now()))


def last_seen(connection: Connection, person_id: int) -> datetime:
    query = select(participants.c.last_seen_at).where(participants.c.id == person_id)
    moment: datetime = connection.execute(query).scalar_one()
    return moment


def end_in_error(connection: Connection, person_id: int, cause: str) -> None:
    failure = {"departure": "error", "error_detail": cause, "last_seen_at": now()}
    connection.execute(UPDATE_AT_STAGE, {"person": person_id, "at": Stage.TASK.value} | failure)


def name_teacher(connection: Connection, person_id: int, teacher: str) -> None:
    """Record which simulated teacher plays this simulated participant."""
    theirs = participants.update().where(participants.c.id == person_id, PRESENT)
    connection.execute(theirs.values(teacher=teacher))


def add_signals(
    connection: Connection, person_id: int, counts: Mapping[str, int], *, webdriver: bool
) -> None:
    """Add to the counts of tab absences, pastes and the like."""
    totals = {name: participants.c[name] + count for name, count in counts.items()}
    signalling = participants.update().where(participants.c.id == person_id, PRESENT)
    connection.execute(signalling.values(**totals, webdriver=participants.c.webdriver | webdriver))
