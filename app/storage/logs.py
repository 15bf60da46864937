"""The two tables that trials are logged in: one shared by all kinds of task, and one typed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Select, Table, bindparam, select

from app.storage.tables.responses import task_trials, trials
from teaching.tasks.interface import Cells
from teaching.tasks.kinds import Kind


class Response(NamedTuple):
    answer: Any
    milliseconds: int


@dataclass(frozen=True, eq=False)
class Log:
    table: Table
    row: Callable[[int, int, int, int, Cells], Any]
    """From the person's ID, the round, the step, the response time and the trial's cells."""
    cells: Callable[[Any], Cells]
    """From a stored row: at least those that hold the answer."""

    @cached_property
    def of_round(self) -> Select[Any]:
        person, round, step = self.table.primary_key
        chosen = select(self.table).where(person == bindparam("person"), round == bindparam("n"))
        return chosen.order_by(step)


class _SharedRow(NamedTuple):
    participant_id: int
    round: int
    step: int
    response_ms: int
    cells: str


def _shared_row(person: int, round: int, step: int, response_ms: int, cells: Cells) -> _SharedRow:
    return _SharedRow(person, round, step, response_ms, orjson.dumps(cells).decode())


class _TypedRow(NamedTuple):
    participant_id: int
    dog: int
    step: int
    response_ms: int
    tile: int
    action: str
    next_tile: int
    went_home: bool
    squirrel: bool
    slipped: bool
    feedback: float
    do_nothing: bool
    q_values: str
    day: int | None


def _typed_row(person: int, round: int, step: int, response_ms: int, cells: Cells) -> _TypedRow:
    """The cells come in the columns' order, and after them the values and any day."""
    given = list(cells.values())
    day = given.pop() if "day" in cells else None
    typed, values = given[:8], orjson.dumps(given[8:]).decode()
    return _TypedRow._make([person, round, step, response_ms, *typed, values, day])


SHARED = Log(task_trials, _shared_row, lambda row: orjson.loads(row.cells))
TYPED = {"feedback-v1": Log(trials, _typed_row, lambda row: row._mapping)}


def log_of(kind: Kind) -> Log:
    return TYPED.get(kind.id, SHARED)


def responses(connection: Connection, kind: Kind, person_id: int, round: int) -> list[Response]:
    """What the browser sent in one round, in order."""
    log = log_of(kind)
    rows = connection.execute(log.of_round, {"person": person_id, "n": round})
    return [Response(kind.answer_in(log.cells(row)), row.response_ms) for row in rows]
