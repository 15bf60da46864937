"""Play one person's log through the task again, and find where the two part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from teaching.errors import InputError
from teaching.feedback.garden import HOME, Move
from teaching.feedback.training import Dog, DogTask, Feedback, new_dog

MOVE_COLUMNS = ("dog", "step", "tile", "action", "next_tile", "went_home", "squirrel", "slipped")
TOLERANCE = 1e-9
"""A spreadsheet saves numbers as it shows them, which by default is to nine decimals."""


class LoggedTrial(NamedTuple):
    row: int
    move: tuple[Any, ...]
    """The `MOVE_COLUMNS`."""
    feedback: float
    do_nothing: bool
    values: list[float]


@dataclass(frozen=True)
class DogLog:
    number: int
    states: list[Dog]
    """The dog before each step, and then after the last."""
    feedbacks: list[Feedback]
    rows: range
    """The steps' positions in the table of trials."""

    @property
    def finished(self) -> bool:
        return self.states[-1].move is None


@dataclass(frozen=True)
class Replayed:
    participant: str
    condition: str
    task: DogTask
    dogs: list[DogLog]


class MismatchError(Exception):
    """A row that does not follow from the settings, the seed and the feedback before it."""

    def __init__(self, table: str, row: int, fault: str) -> None:
        super().__init__(fault)
        self.table, self.row = table, row


def move_cells(dog: Dog, move: Move) -> tuple[Any, ...]:
    """The `MOVE_COLUMNS` of the move that awaits feedback."""
    garden = dog.task.garden
    tile, action, landed, squirrel, slipped = move
    return (
        dog.number,
        dog.steps + 1,
        tile,
        garden.actions[action],
        garden.standing(landed),
        int(landed == HOME),
        int(squirrel),
        int(slipped),
    )


def replay_trials(
    task: DogTask, seed: int, dogs: int, trials: Sequence[LoggedTrial], start: int
) -> list[DogLog]:
    """Replay a person's trials, which begin at position `start`, or raise `MismatchError`."""
    logs: list[DogLog] = []
    done = 0
    while done < len(trials):
        if len(logs) == dogs:
            fault = f"all {dogs} dogs had already finished"
            raise MismatchError("trials", trials[done].row, fault)
        dog = new_dog(task, seed, len(logs) + 1)
        states, feedbacks, first = [dog], [], done
        while dog.move is not None and done < len(trials):
            feedback, dog = _step(dog, dog.move, trials[done])
            states.append(dog)
            feedbacks.append(feedback)
            done += 1
        logs.append(DogLog(dog.number, states, feedbacks, range(start + first, start + done)))
    return logs


def _step(dog: Dog, move: Move, trial: LoggedTrial) -> tuple[Feedback, Dog]:
    expected = move_cells(dog, move)
    if trial.move != expected:
        raise MismatchError("trials", trial.row, _wrong_move(trial.move, expected))
    feedback = _feedback(dog.task, trial)
    after = dog.respond(feedback)
    values = after.shown(move.tile)
    if trial.values[: len(values)] != values:
        for action, found, value in zip(
            dog.task.garden.actions, trial.values, values, strict=False
        ):
            if not math.isclose(found, value, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                # Either cell may be the one that was changed.
                fault = f"{differs(f'q_{action}', found, value)} after feedback {trial.feedback:g}"
                if _is_rounded(found, value):
                    # Whose values lose most by rounding depends on the condition.
                    raise InputError(
                        f"The trials were rounded after the export: in row {trial.row}, {fault}. "
                        "Export again, or save the file with all its decimals."
                    )
                raise MismatchError("trials", trial.row, fault)
    return feedback, after


def _is_rounded(found: float, value: float) -> bool:
    return any(
        found == round(found, places) and abs(found - value) <= 0.5 / 10**places + TOLERANCE
        for places in range(2, 10)
    )


def _feedback(task: DogTask, trial: LoggedTrial) -> Feedback:
    if trial.do_nothing and trial.feedback:
        fault = f"do_nothing is 1, but feedback is {trial.feedback}"
        raise MismatchError("trials", trial.row, fault)
    try:
        return None if trial.do_nothing else task.read_feedback(trial.feedback)
    except InputError as error:
        fault = f"the control cannot give feedback {trial.feedback}"
        raise MismatchError("trials", trial.row, fault) from error


def _wrong_move(found: tuple[Any, ...], expected: tuple[Any, ...]) -> str:
    if found[:2] != expected[:2]:
        return (
            f"this is dog {found[0]}, step {found[1]}, "
            f"but dog {expected[0]}, step {expected[1]} should come next"
        )
    cells = zip(MOVE_COLUMNS, found, expected, strict=True)
    return next(differs(name, cell, value) for name, cell, value in cells if cell != value)


def differs(column: str, found: object, expected: object) -> str:
    def shown(value: object) -> object:
        if value == "" or (isinstance(value, float) and math.isnan(value)):
            return "empty"
        return int(value) if isinstance(value, bool) else value

    return f"{column} is {shown(found)}, but should be {shown(expected)}"
