"""The order of the values on a tile, which by the paper's Theorem 1 is all that matters."""

from functools import cache
from itertools import product
from typing import NamedTuple

from teaching.feedback.learners import Row

Order = tuple[int, ...]
"""Each action's rank on one tile, from 0 for the lowest value. Tied actions share a rank."""


class Ladder(NamedTuple):
    """Everywhere that feedback can put one action while the others keep their order."""

    rivals: tuple[int, ...]
    """One other action for each of their distinct values, lowest first."""
    rungs: tuple[Order, ...]
    """The orders that result: below the first rival, tied with it, above it, and so on up."""


def order_of(row: Row) -> Order:
    return tuple(map(sorted(set(row)).index, row))


@cache
def every_order(actions: int) -> tuple[Order, ...]:
    return tuple(sorted({order_of(row) for row in product(range(actions), repeat=actions)}))


@cache
def ladder(order: Order, action: int) -> Ladder:
    rival_at = {rank: other for other, rank in enumerate(order) if other != action}
    ranks = sorted(rival_at)
    heights = [ranks[0] - 0.5, *(height for rank in ranks for height in (rank, rank + 0.5))]
    rungs = (order_of((*order[:action], height, *order[action + 1 :])) for height in heights)
    return Ladder(tuple(rival_at[rank] for rank in ranks), tuple(rungs))
