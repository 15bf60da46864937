"""The paper's teaching MDP, solved exactly by value iteration.

A state is the tile that the dog stands on and the order of the values on every tile. After each
move the teacher puts the action just taken wherever it likes in that tile's order.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from teaching.feedback.garden import HOME, Garden, Move
from teaching.feedback.learners import plan
from teaching.feedback.optimum.orders import Order, every_order, ladder
from teaching.progress import checkpoint

MAX_STATES = 2_000_000
"""Enough for a corridor of 11 tiles, or a grid of 3."""
TOLERANCE = 1e-11
DIGITS = 7
"""Expected steps that agree to this many decimals are equal."""
ANY_RUNG = range(8)
PREFERENCE = {rungs: (*range(0, rungs, 2), *range(1, rungs, 2)) for rungs in (3, 5, 7)}
"""Odd rungs come last: they are ties, which the slider can seldom hit."""

Floats = NDArray[np.float64]


class Axis:
    """One tile's orders, in groups: swapping two actions that do the same changes nothing."""

    def __init__(self, garden: Garden, tile: int) -> None:
        effects = [
            (garden.standing(landed), action in garden.targets[tile])
            for action, landed in enumerate(garden.moves[tile])
        ]
        groups: dict[object, int] = {}
        self.group: dict[Order, int] = {}
        for order in every_order(len(garden.actions)):
            shape = tuple(sorted(zip(effects, order, strict=True)))
            self.group[order] = groups.setdefault(shape, len(groups))
        self.examples = list({group: order for order, group in self.group.items()}.values())
        self.taught = np.array([garden.is_taught(tile, plan(order)) for order in self.examples])


@lru_cache(maxsize=64)
def _axes(garden: Garden) -> dict[int, Axis]:
    return {tile: Axis(garden, tile) for tile in sorted(garden.visitable)}


def count_states(garden: Garden) -> int:
    axes = _axes(garden)
    return len(axes) * math.prod(len(axis.examples) for axis in axes.values())


def next_moves(garden: Garden, epsilon: float, tile: int, order: Order) -> dict[Move, float]:
    """Each move that a dog on this tile may make, with its chance."""
    preferred, actions = plan(order), range(len(order))
    chances: dict[Move, float] = defaultdict(float)
    for action, way in product(actions, actions):
        chosen = epsilon / len(order) + (1 - epsilon) * (action in preferred) / len(preferred)
        went = 1 - garden.slip if way == action else garden.slip / (len(order) - 1)
        if chosen * went > 0:
            chances[Move(tile, action, garden.moves[tile][way])] += chosen * went
    return chances


@dataclass(frozen=True, eq=False)
class Solution:
    garden: Garden
    epsilon: float
    offsets: dict[int, dict[Order, int]]
    """What each tile's order adds to a mind's place in `steps_left`."""
    steps_left: dict[int, Floats]
    """For a dog about to move from each tile, the expected steps with every possible mind."""

    @property
    def expected_steps(self) -> float:
        """The teaching dimension: the expected steps to train a new dog, with no step limit."""
        return float(self.steps_left[self.garden.start][self.place(self._newborn)])

    def place(self, orders: Sequence[Order]) -> int:
        return sum([offsets[orders[tile]] for tile, offsets in self.offsets.items()])

    def costs(self, place: int, move: Move, rungs: Sequence[Order]) -> list[float]:
        """The expected steps left after each rung. `place` counts only the other tiles."""
        left, offsets = self._lookups[move.landed], self.offsets[move.tile]
        return [left[place + offsets[rung]] for rung in rungs]

    def choose(self, orders: Sequence[Order], move: Move, edges: Sequence[int] = ANY_RUNG) -> int:
        """The best rung of this move's ladder, among those that `edges` puts within reach."""
        order = orders[move.tile]
        elsewhere = self.place(orders) - self.offsets[move.tile][order]
        return cheapest(self.costs(elsewhere, move, ladder(order, move.action).rungs), edges)

    def trained_by_step(self, max_steps: int) -> list[float]:
        """The share of dogs that the optimal teacher has trained after 1, 2, ... steps."""
        sources, destinations, chances = map(np.array, zip(*self._optimal_chain(), strict=True))
        share = np.zeros(max(sources.max(), destinations.max()) + 1)
        share[1] = 1
        trained = []
        for step in range(max_steps):
            checkpoint(step, max_steps)
            share = np.bincount(destinations, share[sources] * chances, len(share)).astype(float)
            trained.append(min(float(share[0]), 1.0))
        return trained

    def _optimal_chain(self) -> Iterator[tuple[int, int, float]]:
        """The transitions under optimal teaching. State 0 is a trained dog and 1 a new one."""
        yield 0, 0, 1.0
        garden = self.garden
        numbers = {(garden.start, self.place(self._newborn)): 1}
        queue = [(garden.start, self._newborn)]
        moves = cache(partial(next_moves, garden, self.epsilon))
        for source, (tile, orders) in enumerate(queue, 1):
            checkpoint()
            for move, chance in moves(tile, orders[tile]).items():
                best = ladder(orders[tile], move.action).rungs[self.choose(orders, move)]
                after = (*orders[:tile], best, *orders[tile + 1 :])
                state = garden.standing(move.landed), self.place(after)
                if not self._lookups[move.landed][state[1]]:
                    numbers[state] = 0
                elif state not in numbers:
                    queue.append((state[0], after))
                    numbers[state] = len(queue)
                yield source, numbers[state], chance

    @property
    def _newborn(self) -> tuple[Order, ...]:
        return ((0,) * len(self.garden.actions),) * len(self.garden.tiles)

    @cached_property
    def _lookups(self) -> dict[int, Sequence[float]]:
        # A memoryview gives one number several times faster than its array does.
        landings = (HOME, *self.steps_left)
        return {landed: self.steps_left[self.garden.standing(landed)].data for landed in landings}


def cheapest(costs: Sequence[float], edges: Sequence[int]) -> int:
    """The best rung within reach. Of equals it takes the same one for every learner."""
    best, least = 0, math.inf
    for rung in PREFERENCE[len(costs)]:
        if costs[rung] < least and edges[rung] < edges[rung + 1]:
            best, least = rung, costs[rung]
    return best


@lru_cache(maxsize=16)
def solve(garden: Garden, epsilon: float) -> Solution:
    """Solve a garden. Time and memory grow with `count_states(garden)`: check that first."""
    axes = _axes(garden)
    trained, offsets = np.ones(1, dtype=bool), {}
    for tile, axis in axes.items():
        offsets[tile] = {order: group * len(trained) for order, group in axis.group.items()}
        trained = np.outer(axis.taught, trained).ravel()
    steps_left = {tile: np.zeros(len(trained)) for tile in axes}
    backups = [_backup(garden, epsilon, tile, steps_left, trained) for tile in axes]
    # Each tile is updated in place, there and back, so that news crosses the garden in one sweep.
    while (change := max([backup() for backup in backups])) > TOLERANCE:
        # The change shrinks by a steady factor, so its logarithm measures the way gone.
        checkpoint(max(0, int(100 * math.log(change, TOLERANCE))), 100)
        backups.reverse()
    for steps in steps_left.values():
        steps.round(DIGITS, out=steps)
    return Solution(garden, epsilon, offsets, steps_left)


def _backup(
    garden: Garden,
    epsilon: float,
    tile: int,
    steps_left: dict[int, Floats],
    trained: NDArray[np.bool_],
) -> Callable[[], float]:
    """A function that improves `steps_left[tile]` once, and returns the largest change."""
    axes = _axes(garden)
    axis = axes[tile]
    stride = math.prod(len(axes[earlier].examples) for earlier in axes if earlier < tile)

    def by_group(steps: Floats) -> Floats:
        return steps.reshape(-1, len(axis.examples), stride).swapaxes(0, 1)

    # The teacher's choice depends only on where the dog lands and which orders are on offer.
    offers: dict[tuple[int, frozenset[int]], Floats] = defaultdict(
        lambda: np.zeros(len(axis.examples))
    )
    for group, order in enumerate(axis.examples):
        for move, chance in next_moves(garden, epsilon, tile, order).items():
            rungs = frozenset(axis.group[rung] for rung in ladder(order, move.action).rungs)
            offers[garden.standing(move.landed), rungs][group] += chance
    chances = np.stack(list(offers.values()), axis=1)
    choices = [[by_group(steps_left[at])[group] for group in groups] for at, groups in offers]
    current, done = by_group(steps_left[tile]), np.nonzero(by_group(trained.astype(float)))

    def backup() -> float:
        checkpoint()
        best = np.empty((len(choices), *current.shape[1:]))
        for least, (first, *others) in zip(best, choices, strict=True):
            least[:] = first
            for other in others:
                np.minimum(least, other, out=least)
        improved = np.tensordot(chances, best, 1)
        improved += 1
        improved[done] = 0
        # Starting from zero, the values only rise.
        change = float((improved - current).max())
        current[:] = improved
        return change

    return backup
