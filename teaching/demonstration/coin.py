"""Teaching a coin's bias. The learner takes the frequency of heads as its estimate.

The NTD teacher flips H(ε, δ) times. The NSTD teacher stops as soon as the frequency is within
ε/2 of the truth, and at H(ε, δ) flips at the latest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import numpy as np
from numpy.typing import NDArray

from teaching.demonstration.limits import (
    Number,
    no_progress,
    probability,
    require_between,
    tolerance,
)
from teaching.demonstration.stopping import MAX_RUNS, Band, Coins, Simulated, sample_cap
from teaching.errors import InputError
from teaching.progress import Progress

# Counts less likely than this are dropped: far too little, in all, to show in a float's sum.
_NEGLIGIBLE = 1e-24
_FLIPS_BETWEEN_TRIMS = 256


@dataclass(frozen=True)
class CoinLesson:
    """Exact figures, not simulated ones."""

    ntd: int
    ntd_error: float  # The chance that the learner ends up more than ε out.
    nstd_expected: float
    nstd_sd: float
    nstd_median: int
    nstd_error: float
    nstd_never_close: float  # The chance that the frequency never enters the band.


def teach_coin(
    p: Number,
    epsilon: Number,
    delta: Number,
    *,
    strict: bool = False,
    progress: Progress = no_progress,
) -> CoinLesson:
    """Both teachers, exactly. With `strict`, a frequency on the band's edge does not stop."""
    chance, accuracy = probability("p", p), tolerance("Epsilon", epsilon)
    cap = sample_cap(accuracy, tolerance("Delta", delta))
    band = Band.around(chance, accuracy / 2)
    if strict:
        # Narrower by less than the gap between an edge and any other possible frequency.
        fine = cap + 1
        band = Band(band.low * fine + 1, band.high * fine - 1, band.scale * fine)
    stops, fewest, undecided = _first_entry(float(chance), band, cap, progress)
    never_close = float(undecided.sum())
    stops[cap] += never_close
    flips = np.arange(cap + 1)
    expected = float(flips @ stops)
    least, most = Band.around(chance, accuracy).counts(cap)
    heads = np.arange(fewest, fewest + undecided.size)
    return CoinLesson(
        ntd=cap,
        ntd_error=_binomial_outside(least, most, cap, float(chance)),
        nstd_expected=expected,
        nstd_sd=math.sqrt((flips - expected) ** 2 @ stops),
        nstd_median=int(np.searchsorted(stops.cumsum(), 0.5)),
        nstd_error=float(undecided[(heads < least) | (heads > most)].sum()),
        nstd_never_close=never_close,
    )


def simulate_coin(
    p: Number, epsilon: Number, delta: Number, *, runs: int = 1000, seed: int = 0
) -> Simulated:
    """The NSTD teacher. Its stopping time is heavy-tailed, so the mean settles slowly."""
    require_between("The number of runs", runs, 2, MAX_RUNS)
    coins, accuracy = Coins.repeat([probability("p", p)], runs), tolerance("Epsilon", epsilon)
    cap = sample_cap(accuracy, tolerance("Delta", delta))
    heads, flips = coins.flip_until_close(accuracy / 2, cap, np.random.default_rng(seed))
    return Simulated.of(flips[:, 0], coins.within(accuracy, heads, flips)[:, 0])


def _first_entry(
    p: float, band: Band, cap: int, progress: Progress
) -> tuple[NDArray[np.float64], int, NDArray[np.float64]]:
    """The chance of first entering the band at each flip, and what is left outside at the end.

    What is left is a chance for each count of heads, starting from the count returned with it.
    """
    stops, outside, fewest = np.zeros(cap + 1), np.ones(1), 0
    one_flip = np.array([p, 1 - p])
    for flips in range(1, cap + 1):
        outside = np.correlate(outside, one_flip, "full").astype(np.float64, copy=False)
        least, most = band.counts(flips)
        if least <= most >= fewest:
            entered = outside[max(least - fewest, 0) : most - fewest + 1]
            stops[flips] = entered.sum()
            entered.fill(0)
        if flips % _FLIPS_BETWEEN_TRIMS == 0:
            (alive,) = np.nonzero(outside > _NEGLIGIBLE)
            if not alive.size:
                return stops, fewest, outside[:0]
            outside, fewest = outside[alive[0] : alive[-1] + 1], fewest + int(alive[0])
            progress(flips, cap)
    return stops, fewest, outside


def _binomial_outside(least: int, most: int, flips: int, p: float) -> float:
    from scipy.special import bdtr, bdtrc  # Slow to import, and needed only here.

    below = bdtr(least - 1, flips, p) if least > 0 else 0.0
    above = bdtrc(most, flips, p) if most < flips else 0.0
    return float(below + above)


def biased_side_expected(p: Number) -> float:
    """Expected flips to teach only which side is favoured, when the learner sees the order."""
    chance = _biased(p)
    return float(1 + min(chance, 1 - chance))


def biased_side_lesson(p: Number, *, seed: int = 0) -> list[bool]:
    """Flips, True for heads: stop after one that shows the favoured side, else flip once more."""
    chance, rng = _biased(p), Random(seed)
    first = rng.random() < chance
    return [first] if first == (chance > 0.5) else [first, rng.random() < chance]


def favours_heads(lesson: Sequence[bool]) -> bool:
    """The learner's side of it: a second flip means that the first was misleading."""
    return lesson[0] if len(lesson) == 1 else not lesson[0]


def _biased(p: Number) -> Fraction:
    chance = probability("p", p)
    if chance == 0.5:
        raise InputError("A fair coin favours neither side: p must not be 0.5.")
    return chance
