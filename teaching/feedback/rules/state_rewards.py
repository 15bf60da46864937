"""Action Signaling that starts by believing the teacher's policy is best for some tile rewards.

A policy's weight is its votes times `exp(kappa * the total feedback for the moves it takes)`.
With equal votes that splits by tile, and is `ActionSignaling`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from teaching.feedback.garden import Garden, Move
from teaching.feedback.learners import NOTCHES, POSITIONS, Learner, Row, blank_table
from teaching.feedback.rules.knots import knots_by_halving

VOTERS_DISCOUNT = 0.95
NEAR = 1e-9
"""Floats that are this close may be a tie, and are compared exactly."""

Floats = NDArray[np.float64]


class Belief(NamedTuple):
    scores: Floats
    """For each policy, the total feedback for its moves, in whole notches."""
    chances: list[list[float]]
    """The chance that each move is the teacher's."""


@dataclass(frozen=True)
class StateRewardSignaling(Learner[Belief]):
    garden: Garden
    kappa: float = 1.0

    shows_probabilities = True

    def newborn(self, garden: Garden) -> Belief:
        return self._newborn

    def learn(self, mind: Belief, move: Move, feedback: float) -> Belief:
        if not feedback:
            return mind
        notches = round(feedback * NOTCHES)
        return self._believe(mind.scores + notches * self._takes[move.tile, move.action])

    def values(self, mind: Belief) -> Sequence[Row]:
        return mind.chances

    def knots(self, mind: Belief, move: Move) -> Sequence[int]:
        # Over half a unit of log-odds, a chord stays within 0.003 of the probability.
        curve = POSITIONS[:: max(1, int(NOTCHES / 2 / self.kappa))]
        return sorted({*knots_by_halving(self, mind, move), *curve})

    def _believe(self, scores: Floats) -> Belief:
        weights = scores - scores[scores.argmax()]
        weights *= self.kappa / NOTCHES
        np.exp(weights, out=weights)
        totals = self._votes_by_move.dot(weights)
        totals /= self._votes.dot(weights)
        totals += self._closed
        chances: list[list[float]] = totals.reshape(len(self._takes), -1).tolist()
        for tile, row in enumerate(chances):
            ranked = sorted(row)
            if ranked[-1] - ranked[-2] < NEAR:
                self._settle(scores, tile, row)
        return Belief(scores, chances)

    def _settle(self, scores: Floats, tile: int, row: list[float]) -> None:
        """Put the leading chances of a row in their true order."""
        top = max(row)
        first, *rest = (action for action, chance in enumerate(row) if top - chance < NEAR)
        best = [first]
        for action in rest:
            if (lead := self._lead(scores, tile, action, best[0])) >= 0:
                best = [action] if lead else [*best, action]
        for action in (first, *rest):
            row[action] = top if action in best else math.nextafter(top, 0)

    def _lead(self, scores: Floats, tile: int, action: int, rival: int) -> float:
        """Powers of e with distinct rational exponents never cancel, so only equal votes tie."""
        margins = self._votes * (self._takes[tile, action] - self._takes[tile, rival])
        votes = Counter[float]()
        for policy in margins.nonzero()[0].tolist():
            votes[scores.item(policy)] += margins.item(policy)
        highest = max((score for score, count in votes.items() if count), default=0)
        rate = self.kappa / NOTCHES
        return math.fsum(n * math.exp(rate * (score - highest)) for score, n in votes.items() if n)

    @cached_property
    def _newborn(self) -> Belief:
        return self._believe(np.zeros(len(self._votes)))

    @cached_property
    def _closed(self) -> Floats:
        return np.array(blank_table(self.garden), float).ravel()

    @cached_property
    def _votes(self) -> Floats:
        return elect_policies(self.garden)[1].astype(float)

    @cached_property
    def _takes(self) -> Floats:
        """1 where, on a tile, an action is the one that a policy takes."""
        actions = np.arange(len(self.garden.actions))[:, None]
        return np.ascontiguousarray(elect_policies(self.garden)[0].T[:, None] == actions, float)

    @cached_property
    def _votes_by_move(self) -> Floats:
        return (self._takes * self._votes).reshape(-1, len(self._votes))


@lru_cache(maxsize=8)
def elect_policies(garden: Garden) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The policies with a vote, and their votes.

    Each way of paying -1, 0 or +1 for entering each tile and the door votes for its best policy.
    Of equal actions it takes the first.
    """
    tiles = len(garden.tiles)
    moves = np.array(garden.moves) % (tiles + 1)
    allowed = [[action in legal for action in range(moves.shape[1])] for legal in garden.legal]
    pay = np.array(list(product((-1.0, 0.0, 1.0), repeat=tiles + 1)))
    earned = np.where(allowed, pay[:, moves], -np.inf)
    policies = earned.argmax(axis=2)
    unsettled = np.arange(len(pay))
    while len(unsettled):
        worth = _evaluate(pay[unsettled], moves[np.arange(tiles), policies[unsettled]])
        values = earned[unsettled] + VOTERS_DISCOUNT * worth[:, moves]
        improved = (values > values.max(axis=2, keepdims=True) - NEAR).argmax(axis=2)
        changed = (improved != policies[unsettled]).any(axis=1)
        policies[unsettled] = improved
        unsettled = unsettled[changed]
    return np.unique(policies, axis=0, return_counts=True)


def _evaluate(pay: Floats, landings: NDArray[np.intp]) -> Floats:
    """What each tile is worth to each voter, with home last. Each pass doubles the horizon."""
    voters, places = pay.shape
    onward = np.c_[landings, np.full(voters, places - 1)] + places * np.arange(voters)[:, None]
    worth: Floats = pay.take(onward)
    worth[:, -1] = 0
    discount = VOTERS_DISCOUNT
    while discount > 1e-16:
        worth += discount * worth.take(onward)
        onward, discount = onward.take(onward), discount**2
    return worth
