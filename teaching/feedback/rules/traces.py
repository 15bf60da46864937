"""Q-learning with eligibility traces: feedback also credits the moves that led up to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from teaching.feedback.garden import HOME, Garden, Move
from teaching.feedback.learners import EXACT, ZERO, Learner, Table, blank_table, exact
from teaching.feedback.rules.knots import knots_by_halving


class Traced(NamedTuple):
    values: Table
    traces: tuple[tuple[int, int, Decimal], ...] = ()
    """Each tile left on this trip, the action last taken there, and alpha times its trace."""


@dataclass(frozen=True)
class TraceLearner(Learner[Traced]):
    alpha: float = 0.9
    gamma: float = 0.95
    decay: float = 0.5
    initial: float = 0.0

    @cached_property
    def _rates(self) -> tuple[Decimal, Decimal, Decimal]:
        gamma = exact(self.gamma)
        return exact(self.alpha), gamma, EXACT.multiply(gamma, exact(self.decay))

    def newborn(self, garden: Garden) -> Traced:
        return Traced(blank_table(garden, exact(self.initial)))

    def learn(self, mind: Traced, move: Move, feedback: float) -> Traced:
        alpha, gamma, fading = self._rates
        rows = list(mind.values)
        future = ZERO if move.landed == HOME else max(rows[move.landed])
        expected = rows[move.tile][move.action]
        surprise = EXACT.subtract(EXACT.fma(gamma, future, exact(feedback)), expected)
        earlier = [trace for trace in mind.traces if trace[0] != move.tile]
        traces = []
        for tile, action, share in (*earlier, (move.tile, move.action, alpha)):
            row = list(rows[tile])
            row[action] = EXACT.fma(share, surprise, row[action])
            rows[tile] = tuple(row)
            traces.append((tile, action, EXACT.multiply(share, fading)))
        return Traced(tuple(rows), () if move.landed == HOME or move.ends_day else tuple(traces))

    def values(self, mind: Traced) -> Table:
        return mind.values

    def knots(self, mind: Traced, move: Move) -> Sequence[int]:
        return knots_by_halving(self, mind, move)
