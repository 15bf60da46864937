"""Play one person's log through the task again, and find where the two part."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.dataset.values import tidy
from teaching.errors import InputError
from teaching.tasks.design import Round
from teaching.tasks.kinds import Kind
from teaching.tasks.play import Play, begin, trial_cells

TOLERANCE = 1e-9
"""A spreadsheet saves numbers as it shows them, which by default is to nine decimals."""

Logged = Mapping[str, Any]
"""A row as it was read: its cells, and `row`."""


@dataclass(frozen=True)
class RoundLog:
    round: Round
    states: list[Any]
    """The task's state before each step, and then after the last."""
    end: Play
    rows: range
    """The steps' positions in the table of trials."""

    @property
    def task(self) -> Any:
        return self.end.task

    @property
    def answers(self) -> tuple[Any, ...]:
        return self.end.answers

    @property
    def finished(self) -> bool:
        return self.end.is_over


@dataclass(frozen=True)
class Replayed:
    participant: str
    condition: str
    """As assigned. Each round has its own, which differs in a within-people design."""
    rounds: list[RoundLog]
    """Without any practice."""


class MismatchError(Exception):
    """A row that does not follow from the settings, the seed and the answers before it."""

    def __init__(self, table: str, row: int, fault: str) -> None:
        super().__init__(fault)
        self.table, self.row = table, row


def replay_trials(
    kind: Kind, schedule: Sequence[tuple[Round, Any]], seed: int, trials: list[Logged], start: int
) -> list[RoundLog]:
    """Replay a person's trials, which begin at position `start`, or raise `MismatchError`."""
    logs: list[RoundLog] = []
    done, key = 0, kind.keys.round
    while done < len(trials):
        if len(logs) == len(schedule):
            fault = f"all {len(schedule)} {kind.nouns.rounds} had already finished"
            raise MismatchError("trials", trials[done]["row"], fault)
        round, task = schedule[len(logs)]
        play, first = begin(task, seed, round.number), done
        states = [play.state]
        placed = {"condition": round.condition, "practice": round.practice}
        while not play.is_over and done < len(trials):
            trial, done = trials[done], done + 1
            if trial[key] != round.number or trial["step"] != done - first:
                fault = (
                    f"this is {key} {trial[key]}, step {trial['step']}, "
                    f"but {key} {round.number}, step {done - first} should come next"
                )
                raise MismatchError("trials", trial["row"], fault)
            play = _step(kind, play, trial, placed)
            states.append(play.state)
        logs.append(RoundLog(round, states, play, range(start + first, start + done)))
    return logs


def _step(kind: Kind, play: Play, trial: Logged, placed: Mapping[str, object]) -> Play:
    try:
        answer = play.read(kind.answer_in(trial))
    except InputError as error:
        raise MismatchError("trials", trial["row"], str(error).rstrip(".")) from error
    after = play.after(answer)
    cells = trial_cells(play, after)
    if not cells.items() <= trial.items():
        require_cells("trials", trial, cells)
    if trial["condition"] != placed["condition"] or "practice" in trial:
        require_cells("trials", trial, placed)
    return after


def require_cells(table: str, logged: Logged, expected: Mapping[str, Any]) -> None:
    """A column that the table lacks is one that a public export leaves out, or no design needs."""
    for name, value in expected.items():
        if name in logged and not _agrees(found := logged[name], value):
            fault = differs(name, found, value)
            if _is_rounded(found, value):
                # Whose values lose most by rounding depends on the condition.
                raise InputError(
                    f"The {table} were rounded after the export: in row {logged['row']}, {fault}. "
                    "Export again, or save the file with all its decimals."
                )
            raise MismatchError(table, logged["row"], fault)


def _agrees(found: Any, value: Any) -> bool:
    if value is None:
        return _is_empty(found)
    if isinstance(found, str):
        return found in (str(value), tidy(str(value)))
    if isinstance(value, float):
        return math.isclose(found, value, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return bool(found == value)


def _is_empty(value: object) -> bool:
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))


def _is_rounded(found: object, value: object) -> bool:
    if not (isinstance(found, float) and isinstance(value, float) and math.isfinite(found)):
        return False
    return any(
        found == round(found, places) and abs(found - value) <= 0.5 / 10**places + TOLERANCE
        for places in range(2, 10)
    )


def differs(column: str, found: object, expected: object) -> str:
    def shown(value: object) -> object:
        if _is_empty(value):
            return "empty"
        return int(value) if isinstance(value, bool) else value

    if isinstance(expected, float) and not math.isfinite(expected):
        return f"the task gives {expected} for {column}, which is no number"
    return f"{column} is {shown(found)}, but should be {shown(expected)}"
