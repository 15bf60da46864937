"""Which feedback puts the action just taken below, level with or above each of its rivals."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from teaching.feedback.garden import Move
from teaching.feedback.learners import NOTCHES, ActionSignaling, QLearner
from teaching.feedback.training import SLIDER, DogTask

PAPER_LEARNERS = (QLearner, ActionSignaling)
MARGIN = 15
"""Notches left between two values where a third may have to fit, or a later update may drift."""


class Reach:
    """A task's control, as a rising list of `options` with "Do nothing" as the option 0.0."""

    def __init__(self, task: DogTask) -> None:
        self.learner, self.legal = task.learner, task.garden.legal
        self.options = tuple(sorted({0.0, *task.feedbacks}))
        self.number = {feedback: number for number, feedback in enumerate(self.options)}
        self.neutral = self.number[0.0]
        self._positions = [round(feedback * NOTCHES) for feedback in self.options]
        # A subclass may have changed the rule, so only these two are solved in closed form.
        self._table_learner: Any = task.learner if type(task.learner) in PAPER_LEARNERS else None
        is_plain = self._table_learner and len(task.garden.actions) == 2
        self._margin = 0 if is_plain or task.feedbacks != SLIDER else MARGIN

    def edges(self, mind: Any, move: Move, rivals: Sequence[int]) -> list[int]:
        """Where each rung of a ladder begins: rung `n` is `options[edges[n] : edges[n + 1]]`."""
        if self._table_learner is None:
            return [0, *self._search(mind, move, rivals), len(self.options)]
        positions, edges = self._positions, [0]
        levels = map(mind[move.tile].__getitem__, rivals)
        for position in self._table_learner.crossings(mind, move, levels):
            edges.append(bisect_left(positions, position))
        edges.append(len(positions))
        return edges

    def gentle(self, low: int, high: int) -> float:
        """The feedback nearest to zero in `options[low:high]` that leaves the margin."""
        margin = self._margin and min(self._margin, (high - low - 1) // 2)
        low, high = low + margin, high - 1 - margin
        return self.options[low if self.neutral < low else min(self.neutral, high)]

    def _search(self, mind: Any, move: Move, rivals: Sequence[int]) -> list[int]:
        """Bisect, assuming that more reward never lowers the action taken against a rival."""
        learner = self.learner
        rows: dict[float, Sequence[Any]] = {}

        def standing(rival: int, feedback: float) -> int:
            if feedback not in rows:
                rows[feedback] = learner.values(learner.learn(mind, move, feedback))[move.tile]
            taken, other = rows[feedback][move.action], rows[feedback][rival]
            return int(taken >= other) + int(taken > other)

        edges, edge = [], 0
        for rival, level in product(rivals, (1, 2)):
            edge = max(edge, bisect_left(self.options, level, key=partial(standing, rival)))
            edges.append(edge)
        return edges
