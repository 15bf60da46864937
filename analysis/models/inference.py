"""Tukey's adjustment, and the conventions that both mixed models share."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy.special import chdtri, ndtr, softmax

_LARGEST = np.linspace(-8, 14, 177)
_LARGEST_WEIGHTS = softmax(-(_LARGEST**2) / 2)


def tukey_p(statistic: float, conditions: int, df: float = math.inf) -> float:
    """The p value of one pair's z or t, adjusted for all pairs among `conditions` means.

    This is `scipy.stats.studentized_range.sf` on a fixed grid. Importing that would add over half
    a second to every report, and calling it some twelve seconds to one with fifty conditions.
    """
    scales, weights = np.ones(1), np.ones(1)
    if math.isfinite(df):
        # The estimated variance over the true one is chi-square over df.
        squares = np.geomspace(max(chdtri(df, 1 - 1e-12), 1e-30), chdtri(df, 1e-12), 241)
        scales, weights = np.sqrt(squares / df), softmax(df / 2 * np.log(squares) - squares / 2)
    ranges = abs(statistic) * math.sqrt(2) * scales[:, None]
    # Given the largest mean, the chance that the others are all below it, but not all in range.
    below = ndtr(_LARGEST)
    beyond = below ** (conditions - 1) - (below - ndtr(_LARGEST - ranges)) ** (conditions - 1)
    return min(float(conditions * weights @ beyond @ _LARGEST_WEIGHTS), 1.0)


@cache
def tukey_critical_z(alpha: float, conditions: int) -> float:
    """The size that a pair's z must exceed. With no pair to compare, nothing exceeds it."""
    if conditions < 2:
        return math.inf
    grain = 1e-8
    return grain * bisect_left(
        range(10**9), True, key=lambda n: tukey_p(n * grain, conditions) < alpha
    )


def finite(value: float) -> float | None:
    """Results hold None for what cannot be estimated, as JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


def listed(names: Iterable[object], word: str = "and") -> str:
    """Join names as prose does.

    >>> listed(["q0", "q0.9", "as"])
    'q0, q0.9 and as'
    """
    *first, last = map(str, names)
    return f"{', '.join(first)} {word} {last}" if first else last


def quoted(conditions: Iterable[str]) -> str:
    """In quotation marks, since a condition's name may be a word such as "as"."""
    return listed(f"“{name}”" for name in conditions)
