"""A learner that knows the garden, learns what each move earns, and replans after every step.

A loop of `n` moves is worth its rewards over `1 - gamma ** n`, which is seldom a finite decimal.
Values are kept multiplied by a number that every such divisor goes into, so ties stay exact.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property
from itertools import chain, repeat
from operator import getitem, itemgetter
from typing import Any, NamedTuple

from teaching.feedback.garden import Garden, Move
from teaching.feedback.learners import (
    EXACT,
    ZERO,
    Learner,
    Row,
    Table,
    blank_table,
    exact,
    with_value,
)
from teaching.feedback.rules.knots import knots_by_halving

_DISPLAY = Context(prec=17)


class Model(NamedTuple):
    rewards: Table
    values: Table
    """What each move is worth with the best plan after it, multiplied by the scale."""
    policy: tuple[int, ...]
    """One best action for each tile, from which the next search starts."""


@dataclass(frozen=True)
class ModelBased(Learner[Model]):
    garden: Garden
    alpha: float = 0.9
    gamma: float = 0.95
    initial: float = 0.0

    keeps_to_one_order = True

    def newborn(self, garden: Garden) -> Model:
        return self._newborn

    def learn(self, mind: Model, move: Move, feedback: float) -> Model:
        tile, action = move.tile, move.action
        before = mind.rewards[tile][action]
        change = EXACT.multiply(exact(self.alpha), EXACT.subtract(exact(feedback), before))
        if not change:
            return mind
        rewards = with_value(mind.rewards, tile, action, EXACT.add(before, change))
        row, planned = mind.values[tile], mind.policy[tile]
        if action == planned:
            return self._replan(rewards, mind.policy)
        value = EXACT.fma(change, self._scale, row[action])
        if value <= row[planned]:
            return Model(rewards, with_value(mind.values, tile, action, value), mind.policy)
        return self._replan(rewards, (*mind.policy[:tile], action, *mind.policy[tile + 1 :]))

    def values(self, mind: Model) -> Table:
        return mind.values

    def shown(self, row: Row) -> Sequence[float]:
        return super().shown([_DISPLAY.divide(value, self._scale) for value in row])

    def knots(self, mind: Model, move: Move) -> Sequence[int]:
        return knots_by_halving(self, mind, move)

    def _replan(self, rewards: Table, policy: tuple[int, ...]) -> Model:
        """Policy iteration. The old plan is nearly right, so it takes a pass or two."""
        while True:
            worth, later = self._evaluate(rewards, policy)
            flat = map(EXACT.fma, chain(*rewards), repeat(self._scale), self._by_move(later))
            values: Table = tuple(zip(*[flat] * len(rewards[0]), strict=True))
            best = list(map(max, values))
            if best == worth:
                return Model(rewards, values, policy)
            policy = tuple(map(tuple.index, values, best))

    def _evaluate(self, rewards: Table, policy: tuple[int, ...]) -> tuple[list[Any], list[Any]]:
        """What each tile is worth under the policy, and that discounted once, with home last."""
        gamma, scale, fma, multiply = exact(self.gamma), self._scale, EXACT.fma, EXACT.multiply
        earned = list(map(getitem, rewards, policy))
        onward = list(map(getitem, self.garden.moves, policy))
        worth: list[Any] = [None] * len(policy)
        later: list[Any] = [*worth, ZERO]
        for tile in self.garden.tiles:
            path = []
            while later[tile] is None and tile not in path:
                path.append(tile)
                tile = onward[tile]
            if later[tile] is None:
                loop, lap = path[path.index(tile) :], ZERO
                for member in reversed(loop):
                    lap = fma(gamma, lap, earned[member])
                later[tile] = multiply(gamma, multiply(lap, self._laps[len(loop)]))
            for member in reversed(path):
                worth[member] = fma(earned[member], scale, later[onward[member]])
                later[member] = multiply(gamma, worth[member])
        return worth, later

    @cached_property
    def _newborn(self) -> Model:
        first = tuple(legal[0] for legal in self.garden.legal)
        return self._replan(blank_table(self.garden, exact(self.initial)), first)

    @cached_property
    def _by_move(self) -> Any:
        """Picks where each move lands from a list by tile. `HOME` picks its last."""
        return itemgetter(*chain(*self.garden.moves))

    @cached_property
    def _laps(self) -> dict[int, Decimal]:
        """The scale over `1 - gamma ** n` for a loop of each length `n`, and for none."""
        top, bottom = exact(self.gamma).as_integer_ratio()
        # On a grid a loop is a bump, or has an even length.
        lengths = (1, *range(2, len(self.garden.tiles) + 1, 2))
        scale = math.lcm(*(bottom**n - top**n for n in lengths))
        laps = {n: Decimal(scale // (bottom**n - top**n) * bottom**n) for n in lengths}
        return {0: Decimal(scale)} | laps

    @cached_property
    def _scale(self) -> Decimal:
        return self._laps[0]
