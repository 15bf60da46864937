"""What every learner must do, as a check that its author can run."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, pairwise
from numbers import Real
from random import Random
from typing import Any

from teaching.feedback.garden import Garden, Move, corridor, from_drawing
from teaching.feedback.learners import CLOSED, NOTCHES, POSITIONS, Learner, plan
from teaching.feedback.scanner import Knot, scan
from teaching.feedback.training import SLIDER, DogTask, new_dog
from teaching.plugins import describe
from teaching.tasks.contract import ContractError, require

GARDENS = (corridor(), from_drawing("> > H \n ^ * * \n S^ * *", slip=0.2))
DOGS = 4
PREVIEW_EVERY = 8
PREVIEW_ERROR = 0.005
ROUND_FEEDBACKS = (-1.0, -0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3, 1.0)
"""Values that often cancel, and so bring out ties."""

ROUNDING = (
    "Feedback that should cancel left two values less than 1e-15 apart. Such rounding breaks a "
    "tie and can turn a tile green: compute with Decimal."
)
CONTRARY = (
    "More reward can lower the action taken against another. The simulated baseline and the "
    "choice model assume that it cannot, so do not rely on them for this learner."
)
NO_BUMPS = " Without bumps, a move that is not in `garden.legal` has the value -inf."

Values = list[tuple[Any, ...]]


def check_learner(learner: Learner[Any], gardens: Iterable[Garden] = GARDENS) -> list[str]:
    """Train dogs with the learner. Raise `ContractError` at a fault; return any lesser warnings."""
    if not isinstance(learner, Learner):
        raise ContractError(f"Pass an instance of a subclass of Learner, not {learner!r}.")
    checks = (learner_checks(DogTask(garden, learner)) for garden in gardens)
    return sorted({warning for each in checks for warning in each if warning})


def learner_checks(task: DogTask) -> Iterator[str | None]:
    """The same on one task, with a `None` after each small check."""
    learner = task.learner
    name = type(learner).__name__
    try:
        for number in range(1, DOGS + 1):
            yield from _check_dog(task, number)
        if _rounds_a_tie(learner, task.garden):
            yield ROUNDING
    except ContractError as fault:
        raise ContractError(f"{name} breaks the contract: {fault}") from None
    except Exception as error:
        file = type(learner).learn.__code__.co_filename
        raise ContractError(f"{name} failed with {describe(error, file)}") from error


def _check_dog(task: DogTask, number: int) -> Iterator[str | None]:
    learner, rng = task.learner, Random(number)
    # Checked before the dog's first move, which would trip over faulty values.
    _values(task, learner.newborn(task.garden))
    dog = new_dog(task, 0, number)
    history = [_values(task, dog.mind)]
    require(not task.is_trained(dog.mind), "a newborn dog is already trained.")
    steps: list[tuple[Move, float]] = []
    while dog.move:
        feedback = rng.choice(ROUND_FEEDBACKS if number % 2 else SLIDER)
        tried = _values(task, learner.learn(dog.mind, dog.move, feedback))
        require(
            _values(task, dog.mind) == history[-1],
            "learn() changed the mind that it was given. Copy it, and return the copy.",
        )
        steps.append((dog.move, feedback))
        before, dog = dog, dog.respond(feedback)
        history.append(_values(task, dog.mind))
        require(
            tried == history[-1],
            f"learn() gave {tried} and then {history[-1]} for the same mind, move and feedback. "
            "It may not use chance, or keep anything outside the mind.",
        )
        yield None
        if before.steps % PREVIEW_EVERY == 0:
            yield from _check_preview(task, before.mind, steps[-1][0])
    mind = learner.newborn(task.garden)
    replayed = [_values(task, mind)]
    for move, feedback in steps:
        mind = learner.learn(mind, move, feedback)
        replayed.append(_values(task, mind))
    require(
        replayed == history,
        "a second dog with the same moves and feedback learned something else. A learner may not "
        "use chance, or keep anything outside the mind.",
    )


def _values(task: DogTask, mind: Any) -> Values:
    """A copy of the mind's values, once they and their display are known to be sound."""
    rows = task.learner.values(mind)
    tiles, actions = len(task.garden.tiles), len(task.garden.actions)
    require(len(rows) == tiles, f"values() gave {len(rows)} rows for {tiles} tiles.")
    for row, legal in zip(rows, task.garden.legal, strict=True):
        if not _is_row(row, actions, (Real, Decimal), legal):
            raise ContractError(
                f"values() gave the row {row!r}. A row is a list or tuple of {actions} finite "
                "numbers, one for each action." + ("" if task.garden.bumps else NO_BUMPS)
            )
        shown = task.learner.shown(row)
        if not _is_row(shown, actions, (float, int), range(actions)) or {*map(type, shown)} - {
            float,
            int,
        }:
            raise ContractError(f"shown() gave {shown!r}, not {actions} finite Python floats.")
        if max(shown[action] for action in legal) != shown[plan(row)[0]]:
            raise ContractError(f"shown() draws {row!r} as {shown!r}, which hides the plan.")
    return [tuple(row) for row in rows]


def _is_row(row: object, actions: int, kinds: tuple[type, ...], legal: Sequence[int]) -> bool:
    return (
        isinstance(row, list | tuple)
        and len(row) == actions
        and all(isinstance(value, kinds) for value in row)
        and all(math.isfinite(x) if at in legal else x == CLOSED for at, x in enumerate(row))
    )


def _rounds_a_tie(learner: Learner[Any], garden: Garden) -> bool:
    """Reward one move, then try every feedback that might take the reward back."""
    action = garden.legal[garden.start][0]
    move = Move(garden.start, action, garden.moves[garden.start][action])
    for rewards in ([1.0], [0.1, 0.2]):
        mind = learner.newborn(garden)
        for reward in rewards:
            mind = learner.learn(mind, move, reward)
        for feedback in SLIDER:
            row = learner.values(learner.learn(mind, move, feedback))[move.tile]
            if any(0 < abs(a - b) < 1e-15 for a, b in combinations(filter(math.isfinite, row), 2)):
                return True
    return False


def _check_preview(task: DogTask, mind: Any, move: Move) -> Iterator[str]:
    learner = task.learner
    positions = list(learner.knots(mind, move))
    require(
        positions == sorted(set(positions) & set(POSITIONS) | {-NOTCHES, NOTCHES}),
        f"knots() gave {positions}, not rising whole numbers from {-NOTCHES} to {NOTCHES}.",
    )
    now = scan(learner, mind, move)
    previews = {preview["tile"]: preview["knots"] for preview in now["preview"]}
    standings = []
    for position in POSITIONS:
        rows = learner.values(learner.learn(mind, move, position / NOTCHES))
        for tile, row in enumerate(rows):
            unchanged = now["values"][tile], now["plans"][tile]
            drawn, planned = _read(previews[tile], position) if tile in previews else unchanged
            shown = learner.shown(row)
            if planned != plan(row) or not all(map(_looks_the_same, drawn, shown)):
                raise ContractError(
                    f"at feedback {position / NOTCHES} the scanner would preview {list(drawn)} and "
                    f"the plan {planned} on tile {tile}, but the dog would learn {list(shown)} and "
                    f"{plan(row)}. Add knots there, or leave knots() as Learner defines it."
                )
        taken = rows[move.tile][move.action]
        standings.append([_compare(taken, rival) for rival in rows[move.tile]])
    if any(a > b for pair in pairwise(standings) for a, b in zip(*pair, strict=True)):
        yield CONTRARY


def _read(knots: list[Knot], position: int) -> tuple[Sequence[float], tuple[int, ...]]:
    """A preview at one position, as the task page reads it."""
    index = bisect_right(knots, position, key=lambda knot: knot[0]) - 1
    left, values, planned = knots[index]
    if left == position:
        return values, planned
    right, following, _ = knots[index + 1]
    share = (position - left) / (right - left)
    return [a + share * (b - a) for a, b in zip(values, following, strict=True)], planned


def _looks_the_same(drawn: float, shown: float) -> bool:
    return _compare(drawn, 0) == _compare(shown, 0) and abs(drawn - shown) <= PREVIEW_ERROR


def _compare(a: Any, b: Any) -> int:
    return int(a > b) - int(a < b)
