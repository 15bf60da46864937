"""Tukey's adjustment, and the conventions that both mixed models share."""

import math
import warnings
from collections.abc import Iterable
from functools import cache

from scipy.integrate import IntegrationWarning
from scipy.stats import studentized_range


def tukey_p(statistic: float, conditions: int, df: float = math.inf) -> float:
    """The p value of one pair's z or t, adjusted for all pairs among `conditions` means."""
    with warnings.catch_warnings():
        # The integrator complains when it cannot resolve a p below 1e-11, which prints as < .001.
        warnings.simplefilter("ignore", IntegrationWarning)
        p = studentized_range.sf(abs(statistic) * math.sqrt(2), conditions, df)
    return min(max(float(p), 0.0), 1.0)


@cache
def tukey_critical_z(alpha: float, conditions: int) -> float:
    """The size that a pair's z must exceed. With no pair to compare, nothing exceeds it."""
    if conditions < 2:
        return math.inf
    return float(studentized_range.isf(alpha, conditions, math.inf)) / math.sqrt(2)


def finite(value: float) -> float | None:
    """Results hold None for what cannot be estimated, as JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


def listed(names: Iterable[object]) -> str:
    """Join names as prose does.

    >>> listed(["q0", "q0.9", "as"])
    'q0, q0.9 and as'
    """
    *first, last = map(str, names)
    return f"{', '.join(first)} and {last}" if first else last
