"""The log of steps: reading it back, and appending to it by group commit."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import gevent
from gevent.event import AsyncResult
from sqlalchemy import Connection, bindparam, select
from sqlalchemy.exc import IntegrityError, OperationalError

from app.storage import people
from app.storage.database import Database
from app.storage.people import PRESENT, Stage
from app.storage.statements import insert_batch
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, trials
from teaching.feedback.outcome import Outcome
from teaching.feedback.training import Feedback

MAX_BATCH = 500


class Trial(NamedTuple):
    participant_id: int
    dog: int
    step: int
    tile: int
    action: str
    next_tile: int
    went_home: bool
    squirrel: bool
    slipped: bool
    feedback: float
    do_nothing: bool
    response_ms: int
    q_values: str


class TaskEnd(NamedTuple):
    next_stage: Stage
    idle: bool


class Step(NamedTuple):
    """A trial, with whatever it brings to an end. All of it is committed together."""

    trial: Trial
    dog: Outcome | None = None
    end: TaskEnd | None = None


class Response(NamedTuple):
    feedback: Feedback
    milliseconds: int


class NotInTaskError(Exception):
    """Someone in the batch has finished, withdrawn or been erased."""


_DOGS = (
    select(*(dogs.c[name] for name in Outcome._fields))
    .where(dogs.c.participant_id == bindparam("person"))
    .order_by(dogs.c.dog)
)
_RESPONSES = (
    select(trials.c.feedback, trials.c.do_nothing, trials.c.response_ms)
    .where(trials.c.participant_id == bindparam("person"), trials.c.dog == bindparam("dog"))
    .order_by(trials.c.step)
)
_MARK_SEEN = participants.update().where(
    participants.c.id.in_(bindparam("people", expanding=True)),
    participants.c.stage == Stage.TASK.value,
    PRESENT,
)


def finished_dogs(connection: Connection, person_id: int) -> tuple[Outcome, ...]:
    return tuple(Outcome(*row) for row in connection.execute(_DOGS, {"person": person_id}))


def responses(connection: Connection, person_id: int, dog: int) -> tuple[Response, ...]:
    rows = connection.execute(_RESPONSES, {"person": person_id, "dog": dog})
    return tuple(Response(None if idle else feedback, took) for feedback, idle, took in rows)


def append(connection: Connection, steps: Sequence[Step]) -> None:
    """Append steps. It raises if one is there already, or if its owner is not in the task."""
    moment = now()
    owners = list({step.trial.participant_id for step in steps})
    # This locks the owners' rows too, so no step can slip in behind an erasure.
    seen = connection.execute(_MARK_SEEN, {"people": owners, "last_seen_at": moment})
    if seen.rowcount < len(owners):
        raise NotInTaskError
    insert_batch(connection, trials, [step.trial for step in steps], recorded_at=moment)
    for trial, dog, end in steps:
        owner = trial.participant_id
        if dog:
            insert_batch(connection, dogs, [dog], participant_id=owner, finished_at=moment)
        if end:
            finisher = participants.update().where(participants.c.id == owner)
            connection.execute(finisher, {"task_finished_at": moment, "idle": end.idle})
            people.advance(connection, owner, Stage.TASK, end.next_stage)


class StepWriter:
    """Group commit: the steps that arrive during one commit all share the next."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[Step, AsyncResult[bool]]] = []
        self._draining = False

    def save(self, step: Step) -> bool:
        """Wait until the step is on disk. False if the log has no place for it any more."""
        saved: AsyncResult[bool] = AsyncResult()
        self._waiting.append((step, saved))
        if not self._draining:
            self._draining = True
            gevent.spawn(self._drain)
        return bool(saved.get())

    def _drain(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
                self._commit(batch)
        finally:
            self._draining = False

    def _commit(self, batch: list[tuple[Step, "AsyncResult[bool]"]]) -> None:
        try:
            self._database.write(partial(append, steps=[step for step, _ in batch]))
        except Exception as error:
            # Unless the database itself is in trouble, halve the batch to find the row at fault.
            if len(batch) > 1 and not isinstance(error, OperationalError):
                self._commit(batch[: len(batch) // 2])
                self._commit(batch[len(batch) // 2 :])
            elif isinstance(error, IntegrityError | NotInTaskError):
                batch[0][1].set(False)
            else:
                for _, saved in batch:
                    saved.set_exception(error)
        else:
            for _, saved in batch:
                saved.set(True)
