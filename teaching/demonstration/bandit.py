"""Teaching the mean payouts of k arms, each to accuracy ε with confidence δ/k.

IND teachers pull one arm a step and PAR teachers all arms at once. NTD teachers take the full
Hoeffding count; NSTD teachers stop once the frequencies are within ε/2, which under PAR must
hold for all arms at the same step. One arm is the coin.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from teaching.demonstration.coin import teach_coin
from teaching.demonstration.limits import (
    Number,
    no_progress,
    probability,
    require_between,
    tolerance,
)
from teaching.demonstration.stopping import (
    MAX_RUNS,
    MAX_SAMPLES,
    Coins,
    Simulated,
    hoeffding,
    sample_cap,
)
from teaching.errors import InputError
from teaching.progress import Progress

MAX_ARMS = 1_000
MAX_COINS = 500_000  # Arms × runs.
_MEAN_STEPS = 10**6  # Random means are multiples of a millionth, so that bands stay exact.
_COINS_AT_ONCE = 50_000

Strategy = Literal["ntd-ind", "ntd-par", "nstd-ind", "nstd-par"]
STRATEGIES: tuple[Strategy, ...] = ("ntd-ind", "ntd-par", "nstd-ind", "nstd-par")


def pulls_per_arm(arms: int, epsilon: Number, delta: Number) -> int:
    require_between("The number of arms", arms, 1, MAX_ARMS)
    return hoeffding(epsilon, tolerance("Delta", delta) / arms)


def nstd_ind_expected(means: Sequence[Number], epsilon: Number, delta: Number) -> float:
    """Exact: the sum of the arms' expectations as coins."""
    if pulls_per_arm(len(means), epsilon, delta) * len(set(means)) > MAX_SAMPLES:
        raise InputError(
            f"The exact expectation would follow over {MAX_SAMPLES:,} pulls, the limit. "
            "Raise epsilon, or simulate."
        )
    risk = tolerance("Delta", delta) / len(means)
    return sum(
        arms * teach_coin(mean, epsilon, risk).nstd_expected
        for mean, arms in Counter(means).items()
    )


def simulate_bandit(
    arms: int | Sequence[Number],
    epsilon: Number,
    delta: Number,
    *,
    runs: int = 1000,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[Strategy, Simulated]:
    """All four teachers. `arms` is the means, or a count of arms with uniform random means."""
    count = arms if isinstance(arms, int) else len(arms)
    require_between("The number of arms", count, 1, MAX_ARMS)
    require_between("The number of runs", runs, 2, MAX_RUNS)
    if count * runs > MAX_COINS:
        raise InputError(
            f"{count:,} probabilities in each of {runs:,} runs is over the limit of {MAX_COINS:,} "
            f"in all. Use at most {MAX_COINS // count:,} runs."
        )
    accuracy = tolerance("Epsilon", epsilon)
    cap = sample_cap(accuracy, tolerance("Delta", delta) / count)
    means = None if isinstance(arms, int) else [probability("A mean", mean) for mean in arms]
    rng = np.random.default_rng(seed)
    steps: dict[Strategy, list[int]] = {strategy: [] for strategy in STRATEGIES}
    taught: dict[Strategy, list[bool]] = {strategy: [] for strategy in STRATEGIES}
    batch = math.ceil(_COINS_AT_ONCE / count)
    for first in range(0, runs, batch):
        progress(first, runs)
        shape = (min(batch, runs - first), count)
        if means is None:
            coins = Coins(rng.integers(_MEAN_STEPS, size=shape, endpoint=True), _MEAN_STEPS)
        else:
            coins = Coins.repeat(means, shape[0])
        in_full = rng.binomial(cap, coins.chances), np.full(shape, cap)
        heads, flips = coins.one_by_one().flip_until_close(accuracy / 2, cap, rng)
        alone = heads.reshape(shape), flips.reshape(shape)
        together = coins.flip_until_close(accuracy / 2, cap, rng)
        for strategy, (heads, flips) in zip(
            STRATEGIES, (in_full, in_full, alone, together), strict=True
        ):
            pulls = flips.sum(axis=1) if strategy.endswith("ind") else flips[:, 0]
            steps[strategy] += pulls.tolist()
            taught[strategy] += np.ravel(coins.within(accuracy, heads, flips).all(axis=1)).tolist()
    return {strategy: Simulated.of(steps[strategy], taught[strategy]) for strategy in STRATEGIES}
