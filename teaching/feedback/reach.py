"""Which feedback puts the action just taken below, level with or above each of its rivals."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any

from teaching.feedback.garden import Move
from teaching.feedback.learners import NOTCHES, ActionSignaling, QLearner
from teaching.feedback.training import SLIDER, Task

PAPER_LEARNERS = (QLearner, ActionSignaling)
MARGIN = 15
"""Notches left between two values where a third may have to fit, or a later update may drift."""


class Reach:
    """A task's control, as a rising list of `options` with "Do nothing" as the option 0.0."""

    def __init__(self, task: Task) -> None:
        self.learner = task.learner
        self.options = tuple(sorted({0.0, *task.feedbacks}))
        self.number = {feedback: number for number, feedback in enumerate(self.options)}
        self.neutral = self.number[0.0]
        self._positions = [round(feedback * NOTCHES) for feedback in self.options]
        is_plain = type(task.learner) in PAPER_LEARNERS and len(task.garden.actions) == 2
        self._margin = 0 if is_plain or task.feedbacks != SLIDER else MARGIN

    def edges(self, mind: Any, move: Move, rivals: Sequence[int]) -> list[int]:
        """Where each rung of a ladder begins: rung `n` is `options[edges[n] : edges[n + 1]]`."""
        learner, edges = self.learner, [0]
        if type(learner) is QLearner or type(learner) is ActionSignaling:
            row = mind[move.tile]
            for position in learner.crossings(mind, move, [row[rival] for rival in rivals]):
                edges.append(bisect_left(self._positions, position))
        else:
            edges += self._search(mind, move, rivals)
        edges.append(len(self.options))
        return edges

    def gentle(self, low: int, high: int) -> float:
        """The feedback nearest to zero in `options[low:high]` that leaves the margin."""
        margin = self._margin and min(self._margin, (high - low - 1) // 2)
        low, high = low + margin, high - 1 - margin
        return self.options[low if self.neutral < low else min(self.neutral, high)]

    def _search(self, mind: Any, move: Move, rivals: Sequence[int]) -> list[int]:
        """Bisect, since the contract says that more reward never lowers an action's standing."""

        @cache
        def row(feedback: float) -> Sequence[Any]:
            return self.learner.values(self.learner.learn(mind, move, feedback))[move.tile]

        edges, edge = [], 0
        for rival in rivals:

            def standing(feedback: float, rival: int = rival) -> int:
                taken, other = row(feedback)[move.action], row(feedback)[rival]
                return int(taken >= other) + int(taken > other)

            for level in (1, 2):
                edge = max(edge, bisect_left(self.options, level, key=standing))
                edges.append(edge)
        return edges


def within_reach(edges: Sequence[int]) -> list[int]:
    """The rungs that some feedback reaches."""
    return [rung for rung in range(len(edges) - 1) if edges[rung] < edges[rung + 1]]
