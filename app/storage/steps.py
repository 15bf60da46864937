"""Appending steps to the log by group commit, with the rounds that they end."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, bindparam, select
from sqlalchemy.exc import IntegrityError

from app.storage import people
from app.storage.batcher import Batcher
from app.storage.database import Database
from app.storage.logs import Log
from app.storage.people import PRESENT, Stage
from app.storage.statements import insert_batch
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs
from teaching.tasks.play import Outcome

STEPS_A_COMMIT = 500


class Finished(NamedTuple):
    """A round that has ended."""

    outcome: Outcome
    condition: str | None
    """`None` where it is the person's cell."""
    practice: bool


class TaskEnd(NamedTuple):
    next_stage: Stage
    idle: bool


class Step(NamedTuple):
    """A trial, with whatever it brings to an end. All of it is committed together."""

    log: Log
    trial: Any
    """A row of that log."""
    round: Finished | None = None
    end: TaskEnd | None = None
    pauses: str | None = None


class NotInTaskError(Exception):
    """Someone in the batch has finished, withdrawn or been erased, or is at a pause."""


class _RoundRow(NamedTuple):
    participant_id: int
    dog: int
    success: bool
    steps: int
    do_nothing_steps: int
    distinct_feedbacks: int
    median_response_ms: int
    score: float | None
    cells: str | None
    condition: str | None
    practice: bool


_ROUNDS = (
    select(*(dogs.c[name] for name in _RoundRow._fields[1:-2]))
    .where(dogs.c.participant_id == bindparam("person"))
    .order_by(dogs.c.dog)
)
_MARK_SEEN = participants.update().where(
    participants.c.id.in_(bindparam("people", expanding=True)),
    participants.c.stage == Stage.TASK.value,
    participants.c.pauses.is_(None),
    PRESENT,
)


def finished_rounds(connection: Connection, person_id: int) -> tuple[Outcome, ...]:
    """Practice included, so that each is at its place in the person's schedule."""
    rows = connection.execute(_ROUNDS, {"person": person_id})
    return tuple(Outcome._make([*row, orjson.loads(cells or "{}")]) for *row, cells in rows)


def append(connection: Connection, steps: Sequence[Step]) -> None:
    """Append steps. It raises if one is there already, or if its owner is not in the task."""
    moment = now()
    owners = list({step.trial.participant_id for step in steps})
    # This locks the owners' rows too, so no step can slip in behind an erasure.
    seen = connection.execute(_MARK_SEEN, {"people": owners, "last_seen_at": moment})
    if seen.rowcount < len(owners):
        raise NotInTaskError
    for log in {step.log for step in steps}:
        trials = [step.trial for step in steps if step.log is log]
        insert_batch(connection, log.table, trials, recorded_at=moment)
    if ended := [_row(step.trial.participant_id, step.round) for step in steps if step.round]:
        insert_batch(connection, dogs, ended, finished_at=moment)
    for _, trial, _, end, pauses in steps:
        if pauses:
            theirs = participants.update().where(participants.c.id == trial.participant_id)
            connection.execute(theirs, {"pauses": pauses})
        if end:
            finisher = participants.update().where(participants.c.id == trial.participant_id)
            connection.execute(finisher, {"task_finished_at": moment, "idle": end.idle})
            people.advance(connection, trial.participant_id, Stage.TASK, end.next_stage)


def _row(person_id: int, finished: Finished) -> _RoundRow:
    *numbers, cells = finished.outcome
    stored = orjson.dumps(cells).decode() if cells else None
    return _RoundRow._make([person_id, *numbers, stored, finished.condition, finished.practice])


class StepWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._group = Batcher(self._commit, STEPS_A_COMMIT)

    def save(self, step: Step) -> bool:
        """Wait until the step is on disk. False if the log has no place for it any more."""
        try:
            return self._group.submit(step)
        except (IntegrityError, NotInTaskError):
            return False

    def _commit(self, steps: Sequence[Step]) -> list[bool]:
        self._database.write(partial(append, steps=steps))
        return [True] * len(steps)
