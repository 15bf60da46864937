"""Tests between people that need no large sample: shuffle who was in which group.

With one factor this is the exact test. With more, what is shuffled is each person's residual from
the model without the tested effect (Freedman and Lane, 1983).
"""

from typing import NamedTuple

import numpy as np

from analysis.models.sample import Floats

PERMUTATION = "permutation"
PERMUTATIONS = 4999
VALUES_AT_ONCE = 2_000_000


class Shuffled(NamedTuple):
    """Axes (data set, arrangement). The first arrangement is the one that was observed."""

    joint: Floats
    """F for all the rows of the hypothesis together."""
    largest: Floats
    """The largest |t| among the rows."""
    observed: Floats
    """Each row's own |t|, with axes (data set, row)."""


def shuffle_people(design: Floats, means: Floats, weights: Floats, permutations: int) -> Shuffled:
    """`design` has a row, and each data set in `means` a value, for each person."""
    basis, triangle = np.linalg.qr(design)
    rows = np.linalg.solve(triangle.T, weights.T)
    rows /= np.linalg.norm(rows, axis=0)
    tested = np.linalg.svd(rows, full_matrices=False)[0][:, : np.linalg.matrix_rank(rows)]
    fitted = means @ basis
    residuals = means - (fitted - fitted @ tested @ tested.T) @ basis.T
    squares = (residuals**2).sum(axis=1)[:, None]
    people, columns = design.shape

    def statistics(projected: Floats) -> tuple[Floats, Floats]:
        # The floor makes a perfect fit the most extreme, and no variation the least.
        error = np.maximum(squares - (projected**2).sum(axis=2), 1e-12) / (people - columns)
        joint = ((projected @ tested) ** 2).mean(axis=2) / error
        return joint, np.abs(projected @ rows) / np.sqrt(error)[..., None]

    joint, observed = statistics((residuals @ basis)[:, None])
    parts = [(joint, observed.max(axis=2))]
    rng = np.random.default_rng(0)
    widest = max(people * min(len(means), columns), len(means) * max(rows.shape))
    at_once = max(VALUES_AT_ONCE // widest, 1)
    for done in range(0, permutations, at_once):
        count = min(at_once, permutations - done)
        orders = rng.permuted(np.tile(np.arange(people), (count, 1)), axis=1)
        # Shuffling either side is the same test, so shuffle the smaller.
        if len(means) < columns:
            joint, each = statistics(residuals[:, orders] @ basis)
        else:
            joint, each = statistics(np.tensordot(residuals, basis[orders], (1, 1)))
        parts.append((joint, each.max(axis=2)))
    joint, largest = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
    return Shuffled(joint, largest, observed[:, 0])


def share_as_extreme(shuffled: Floats, observed: Floats) -> Floats:
    """A p value for each column of `observed`. Ties count, to within rounding."""
    threshold = observed[:, :, None] * (1 - 1e-6) - 1e-6
    return np.asarray((shuffled[:, None, :] >= threshold).mean(axis=2))
