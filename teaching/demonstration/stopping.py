"""When a teacher of a probability may stop: Hoeffding's count, and the band of Theorem 2."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teaching.demonstration.limits import Number, tolerance
from teaching.errors import InputError

MAX_SAMPLES = 1_000_000
MAX_RUNS = 100_000

Counts = NDArray[np.int64]


def hoeffding(epsilon: Number, delta: Number) -> int:
    """H(ε, δ), rounded up: samples that put a frequency within ε with probability 1 − δ."""
    accuracy, risk = tolerance("Epsilon", epsilon), tolerance("Delta", delta)
    log = math.log(2 * risk.denominator) - math.log(risk.numerator)
    return math.ceil(Fraction(log) / (2 * accuracy**2))


def sample_cap(epsilon: Fraction, delta: Fraction) -> int:
    """H(ε, δ), refused if it is too many samples to follow one by one."""
    cap = hoeffding(epsilon, delta)
    if cap > MAX_SAMPLES:
        raise InputError(
            f"This accuracy needs over {MAX_SAMPLES:,} samples of each probability, the limit. "
            "Raise epsilon."
        )
    return cap


class Band(NamedTuple):
    """The frequencies from low/scale to high/scale, both included.

    Whole numbers keep the comparison exact, which matters: the edges are hit often.
    """

    low: int
    high: int
    scale: int

    @classmethod
    def around(cls, p: Fraction, radius: Fraction) -> "Band":
        scale = math.lcm(p.denominator, radius.denominator)
        return cls(int((p - radius) * scale), int((p + radius) * scale), scale)

    def holds(self, successes: int, samples: int) -> bool:
        return samples > 0 and samples * self.low <= successes * self.scale <= samples * self.high

    def counts(self, samples: int) -> tuple[int, int]:
        """The least and the most successes inside the band."""
        return -(-samples * self.low // self.scale), samples * self.high // self.scale


@dataclass(frozen=True)
class Simulated:
    """Lesson lengths over many simulated runs."""

    mean: float
    standard_error: float
    taught: float  # The share of runs that left the learner within its accuracy everywhere.
    runs: int

    @classmethod
    def of(
        cls, steps: Sequence[int] | Counts, taught: Sequence[bool] | NDArray[np.bool_]
    ) -> "Simulated":
        error = np.std(steps, ddof=1) / math.sqrt(len(steps))
        return cls(float(np.mean(steps)), float(error), float(np.mean(taught)), len(steps))

    def __str__(self) -> str:
        if not self.standard_error:
            return f"{self.mean:,.0f}"
        return f"{self.mean:,.1f} ± {self.standard_error:,.1f}"


@dataclass(frozen=True)
class Coins:
    """Coins with chances `tops / scale`, one row for each run."""

    tops: NDArray[Any]
    scale: int

    @classmethod
    def repeat(cls, chances: Sequence[Fraction], runs: int) -> "Coins":
        scale = math.lcm(*(chance.denominator for chance in chances))
        tops = np.array([int(chance * scale) for chance in chances], object)
        return cls(np.tile(tops, (runs, 1)), scale)

    @property
    def chances(self) -> NDArray[np.float64]:
        return np.asarray(self.tops / self.scale, np.float64)

    def one_by_one(self) -> "Coins":
        return Coins(self.tops.reshape(-1, 1), self.scale)

    def bands(self, radius: Fraction, samples: int) -> tuple[NDArray[Any], NDArray[Any], Any]:
        """Each coin's `Band`, in a type that cannot overflow within `samples`."""
        scale = math.lcm(self.scale, radius.denominator)
        dtype = np.int64 if 4 * scale * samples < 2**63 else object
        centre, reach = self.tops.astype(dtype) * (scale // self.scale), int(radius * scale)
        return centre - reach, centre + reach, np.array([scale], dtype)

    def within(self, radius: Fraction, heads: Counts, flips: Counts) -> NDArray[np.bool_]:
        """Whether a learner that takes each frequency as its estimate is within `radius`."""
        low, high, scale = self.bands(radius, int(flips.max()))
        inside: NDArray[np.bool_] = (flips * low <= heads * scale) & (heads * scale <= flips * high)
        return inside

    def flip_until_close(
        self, radius: Fraction, cap: int, rng: np.random.Generator
    ) -> tuple[Counts, Counts]:
        """Flip each row's coins together until all are within `radius` at once, or `cap` times.

        Returns the heads of each coin and the flips of each row (as a column). A coin outside its
        band needs a known least number of flips to get back, so those are drawn in one go.
        """
        low, high, scale = self.bands(radius, cap)
        chances, rows = self.chances, np.arange(len(self.tops))
        heads = np.zeros(self.tops.shape, np.int64)
        flips = np.zeros((len(rows), 1), np.int64)
        jump = np.ones_like(flips)
        while rows.size:
            heads[rows] += rng.binomial(jump, chances[rows])
            flips[rows] += jump
            scaled, done, under, over = heads[rows] * scale, flips[rows], low[rows], high[rows]
            tails_needed = -((done * over - scaled) // over)
            heads_needed = -((scaled - done * under) // (scale - under))
            needed = np.maximum(tails_needed, heads_needed).max(axis=1, keepdims=True)
            jump = np.minimum(needed, cap - done).astype(np.int64)
            going = jump[:, 0] > 0
            rows, jump = rows[going], jump[going]
        return heads, flips
