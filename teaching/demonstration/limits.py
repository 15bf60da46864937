"""Checks on input. The exact problems are NP-hard, so each has a stated size."""

import math
from fractions import Fraction

from teaching.errors import InputError

Number = float | Fraction


def no_progress(done: int, total: int) -> None:
    """The default for callers that draw no progress bar."""


def require_between(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:,} to {most:,}, not {value:,}.")


def probability(name: str, value: Number) -> Fraction:
    """The fraction that `value` stands for: 0.1 is 1/10, and the float 1/45 is 1/45."""
    if not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value}.")
    if isinstance(value, Fraction):
        return value
    simple = Fraction(value).limit_denominator(10**9)
    return simple if math.isclose(simple, value, rel_tol=1e-15) else Fraction(value)


def tolerance(name: str, value: Number) -> Fraction:
    """An accuracy or a chance of failure, for which 0 and 1 make no sense."""
    if not 0 < value < 1:
        raise InputError(f"{name} must be above 0 and below 1, not {value}.")
    return probability(name, value)


class Budget:
    """Stops a search whose input was within the size limits but turned out to be hard."""

    def __init__(self, steps: int, advice: str) -> None:
        self.spent = 0
        self._limit = steps
        self._advice = advice

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self._limit:
            raise InputError(
                f"The exact search passed its limit of {self._limit:,} steps. {self._advice}"
            )
