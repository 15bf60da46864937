"""95% intervals in which the person, not the dog, is the unit that was sampled."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ROUNDING = 1e-20
"""A variance below this is what floating point left of zero."""


@dataclass(frozen=True)
class Interval:
    """The estimate is None with no data, and the limits with fewer than two people."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def mean_interval(totals: ArrayLike, counts: ArrayLike) -> Interval:
    """The mean over all dogs, from each person's total and count, with a cluster-robust error."""
    mean, variance, people = _clustered(totals, counts)
    # Means that happen to agree do not show that there is no error.
    if people < 2 or variance < ROUNDING:
        return Interval(mean if people else None)
    margin = float(stdtrit(people - 1, 0.975)) * math.sqrt(variance)
    return Interval(mean, mean - margin, mean + margin)


def rate_interval(successes: ArrayLike, counts: ArrayLike) -> Interval:
    """Wilson's interval at the number of independent dogs that the data are worth.

    That number comes from the cluster-robust variance and is at most the number of dogs. Where
    all outcomes are alike the data cannot show it, and it is the number of people.
    """
    rate, variance, people = _clustered(successes, counts)
    if people < 2:
        return Interval(rate if people else None)
    dogs = float(np.sum(counts))
    n = float(people) if rate in (0, 1) else dogs
    if variance > 0:
        n = min(rate * (1 - rate) / variance, dogs)
    t = float(stdtrit(people - 1, 0.975))
    centre = (rate + t**2 / (2 * n)) / (1 + t**2 / n)
    margin = t * math.sqrt(rate * (1 - rate) / n + t**2 / (4 * n**2)) / (1 + t**2 / n)
    low, high = min(max(centre - margin, 0.0), rate), max(min(centre + margin, 1.0), rate)
    return Interval(rate, low, high)


def _clustered(totals: ArrayLike, counts: ArrayLike) -> tuple[float, float, int]:
    """The pooled mean, its variance with people as clusters, and the number of people."""
    total, count = np.asarray(totals, dtype=float), np.asarray(counts, dtype=float)
    people = int(np.count_nonzero(count))
    if people == 0:
        return math.nan, math.nan, 0
    mean = float(total.sum() / count.sum())
    squares = float(((total - mean * count) ** 2).sum() / count.sum() ** 2)
    return mean, squares * people / max(people - 1, 1), people
