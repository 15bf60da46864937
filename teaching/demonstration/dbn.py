"""Teaching a deterministic binary DBN whose structure is known.

The lesson must show each factor under every setting of its parents. `parents[i]` lists the
factors, counted from 0, on which factor i's next value depends.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from teaching.demonstration.limits import require_between
from teaching.errors import InputError

MAX_FACTORS = 1_000
MAX_COVERED_FACTORS = 8  # With several parents, the lesson is a smallest set cover.
MAX_PARENTS = 3

Bits = tuple[int, ...]


def dbn_lesson(parents: Sequence[Sequence[int]]) -> list[Bits]:
    """The fewest inputs that teach any such DBN. With single parents: a string and its opposite."""
    factors = len(parents)
    require_between("The number of factors", factors, 1, MAX_FACTORS)
    for factor, own in enumerate(parents):
        require_between(f"The number of parents of factor {factor}", len(own), 0, MAX_PARENTS)
        for parent in own:
            require_between(f"A parent of factor {factor}", parent, 0, factors - 1)
        if len(set(own)) < len(own):
            raise InputError(f"Factor {factor} lists the same parent twice.")
    most = max(map(len, parents))
    if most <= 1:
        return [(value,) * factors for value in range(most + 1)]
    require_between("With several parents, the number of factors", factors, 1, MAX_COVERED_FACTORS)
    return _smallest_cover(parents)


def _smallest_cover(parents: Sequence[Sequence[int]]) -> list[Bits]:
    from scipy.optimize import Bounds, LinearConstraint, milp  # Slow to import.

    inputs = np.array(list(product((0, 1), repeat=len(parents))))
    shows = [
        (inputs[:, list(own)] == setting).all(axis=1)
        for own in parents
        for setting in product((0, 1), repeat=len(own))
    ]
    # Negating a factor throughout turns one lesson into another, so one may begin with zeros.
    required = np.arange(len(inputs)) == 0
    result = milp(
        np.ones(len(inputs)),
        constraints=LinearConstraint(np.array(shows, float), lb=1),
        integrality=np.ones(len(inputs), np.int8),
        bounds=Bounds(required.astype(float), 1),
    )
    assert result.x is not None  # Showing every input is always a cover.
    return [tuple(row) for row in inputs[result.x > 0.5].tolist()]


def learn_dbn(
    parents: Sequence[Sequence[int]], examples: Iterable[tuple[Bits, Bits]]
) -> list[dict[Bits, int]]:
    """Each factor's table, as far as the (input, output) examples fill it."""
    tables: list[dict[Bits, int]] = [{} for _ in parents]
    for before, after in examples:
        for table, own, value in zip(tables, parents, after, strict=True):
            table[tuple(before[parent] for parent in own)] = value
    return tables
