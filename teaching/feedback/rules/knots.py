"""The scanner's knots, for a learner in which no plan or sign comes back along the slider."""

from collections.abc import Iterator
from typing import Any

from teaching.feedback.garden import Move
from teaching.feedback.learners import NOTCHES, Learner, plan


def knots_by_halving(learner: Learner[Any], mind: Any, move: Move) -> list[int]:
    """The slider's ends, and the positions on each side of every change of a plan or a sign."""

    def look(position: int) -> object:
        rows = learner.values(learner.learn(mind, move, position / NOTCHES))
        return [(plan(row), [(value > 0) - (value < 0) for value in row]) for row in rows]

    def changes(low: int, at_low: object, high: int, at_high: object) -> Iterator[int]:
        if at_low == at_high:
            return
        if high - low == 1:
            yield from (low, high)
            return
        middle = (low + high) // 2
        at_middle = look(middle)
        yield from changes(low, at_low, middle, at_middle)
        yield from changes(middle, at_middle, high, at_high)

    return sorted({-NOTCHES, NOTCHES, *changes(-NOTCHES, look(-NOTCHES), NOTCHES, look(NOTCHES))})
