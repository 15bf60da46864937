"""Tukey's adjustment, and the conventions that the models share."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri, ndtr, softmax, stdtr, stdtrit

from analysis.models.sample import Floats

ALPHA = 0.05
_RANGES = np.linspace(0, 20, 2001)


@dataclass(frozen=True)
class Family:
    """Comparisons that are adjusted together: by Tukey's method, or else by Bonferroni's."""

    comparisons: int = 1
    means: int | None = None
    """How many means there are, if the comparisons are all their pairs."""

    def p(self, statistic: Floats, df: Floats) -> Floats:
        if self.means and self.comparisons > 1:
            return tukey_p(statistic, self.means, df)
        return np.asarray(np.minimum(2 * self.comparisons * stdtr(df, -np.abs(statistic)), 1))

    def critical(self, alpha: float, df: Floats) -> Floats:
        if self.means and self.comparisons > 1:
            return tukey_critical(alpha, self.means, df)
        return np.asarray(stdtrit(df, 1 - alpha / 2 / self.comparisons))


def tukey_p(statistic: ArrayLike, conditions: int, df: ArrayLike = math.inf) -> Floats:
    """The p value of a pair's z or t, adjusted for all pairs among `conditions` means.

    This is `scipy.stats.studentized_range.sf` on a fixed grid. Importing that would add over half
    a second to every report, and calling it some twelve seconds to one with fifty conditions.
    """
    return _tukey_tail(conditions, df)(np.abs(statistic))


def tukey_critical(alpha: float, conditions: int, df: ArrayLike = math.inf) -> Floats:
    """The size that a pair's z or t must exceed."""
    tail = _tukey_tail(conditions, df)
    low, high = np.full(np.shape(df), 0.1), np.full(np.shape(df), 1e7)
    for _ in range(26):
        middle = np.sqrt(low * high)
        low, high = np.where(tail(middle) < alpha, (low, middle), (middle, high))
    return np.asarray(np.where(np.isnan(df), np.nan, high))


def _tukey_tail(conditions: int, df: ArrayLike) -> Callable[[Floats], Floats]:
    scales, weights = np.ones(1), np.ones(1)
    if np.isfinite(df).any():
        # The estimated variance over the true one is chi-square over df.
        df = np.minimum(df, 1e9)[..., None]
        # Few degrees of freedom spread it over many orders of size.
        nodes = np.linspace(0, 1, 241 if np.nanmin(df) < 2 else 81)
        ends = np.log(np.maximum(chdtri(df, 1 - 1e-12), 1e-30)), np.log(chdtri(df, 1e-12))
        logs = ends[0] + (ends[1] - ends[0]) * nodes
        scales, weights = np.sqrt(np.exp(logs) / df), softmax((df * logs - np.exp(logs)) / 2, -1)

    def tail(size: Floats) -> Floats:
        logs = np.interp(size[..., None] * math.sqrt(2) * scales, _RANGES, _log_tail(conditions))
        return np.asarray(np.minimum((weights * np.exp(logs)).sum(axis=-1), 1))

    return tail


@cache
def _log_tail(conditions: int) -> Floats:
    """The log of the chance that this many standard normals span more than each of `_RANGES`."""
    largest = np.linspace(-8, 16, 193)
    below = ndtr(largest)
    # Given the largest, the chance that the others are all below it, but not all in range.
    outside = np.minimum(ndtr(largest - _RANGES[:, None]) / below, 1 - 1e-16)
    beyond = below ** (conditions - 1) * -np.expm1((conditions - 1) * np.log1p(-outside))
    return np.asarray(np.log(conditions * beyond @ softmax(-(largest**2) / 2)))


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
