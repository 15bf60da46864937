"""Simulate many studies of each size, and count how often each test rejects."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from analysis.models.likelihood import Floats
from analysis.models.logistic import compare_conditions
from analysis.power.design import Design
from teaching.errors import InputError

MAX_PARTICIPANTS = 100_000
FEWEST_EACH = 4
"""The curve starts with about this many participants in a condition."""
GROWTH = 1.5
CELLS_AT_ONCE = 50_000
OVERALL = ("Wald", "likelihood ratio")


@dataclass(frozen=True)
class Share:
    """A share of the simulations, with its Monte Carlo standard error."""

    value: float
    se: float


@dataclass(frozen=True)
class Size:
    """A number of participants in all, with its 95% Monte Carlo interval."""

    participants: int
    low: int
    high: int | None
    at_most: bool
    """The smallest study simulated had the power already."""


@dataclass(frozen=True)
class Test:
    name: str
    pair: tuple[str, str] | None
    has_effect: bool
    power: Share
    needed: Size | None
    """None if there is no effect, or `MAX_PARTICIPANTS` are too few."""
    curve: list[float]
    """The power at each of `PowerAnalysis.sizes`."""


@dataclass(frozen=True)
class PowerAnalysis:
    design: Design
    participants: int
    target: float
    alpha: float
    simulations: int
    seed: int
    overall: list[Test]
    pairs: list[Test]
    false_positives: dict[str, Share]
    """How often each overall test rejects at this size when the conditions do not differ."""
    sizes: list[int]


def rejection_rates(
    design: Design, participants: int, alpha: float = 0.05, simulations: int = 1000, seed: int = 0
) -> Floats:
    """How often each of `OVERALL` rejects, and then Tukey's test of each pair."""
    rng = np.random.default_rng([seed, participants])
    sizes, chances = design.group_sizes(participants), design.outcome_chances()
    at_once = max(1, CELLS_AT_ONCE // chances.size)
    rejections = np.zeros(len(OVERALL) + math.comb(len(sizes), 2))
    for done in range(0, simulations, at_once):
        people = rng.multinomial(sizes, chances, (min(at_once, simulations - done), len(sizes)))
        found = compare_conditions(people, design.dogs, np.arange(design.dogs + 1))
        verdicts = found.wald.p < alpha, found.lrt.p < alpha, found.significant_pairs(alpha)
        rejections += np.column_stack(verdicts).sum(axis=0)
    return rejections / simulations


def analyse_power(
    design: Design,
    participants: int = 305,
    target: float = 0.8,
    alpha: float = 0.05,
    simulations: int = 1000,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> PowerAnalysis:
    """Each test's power with these participants, and the participants for the target power."""
    if design.group_sizes(participants).min() < 2:
        raise InputError(
            f"{participants} participants leave a condition with fewer than two. "
            "The number is for all conditions together."
        )
    if not 0 < alpha < target < 1:
        raise InputError(f"The power sought ({target:g}) must lie between alpha ({alpha:g}) and 1.")
    pairs = list(combinations(design.rates, 2))
    differ = [design.rates[a] != design.rates[b] for a, b in pairs]
    has_effect = np.array([any(differ)] * len(OVERALL) + differ)

    def simulate(assumed: Design, size: int) -> Floats:
        return rejection_rates(assumed, size, alpha, simulations, seed)

    def share(value: float) -> Share:
        return Share(float(value), math.sqrt(value * (1 - value) / simulations))

    ladder = _ladder(design, participants)
    points: list[Floats] = []
    for size in ladder:
        progress(len(points), len(ladder))
        points.append(simulate(design, size))
        if (
            size >= participants
            and (_margin(points[-1], simulations, -1) > target)[has_effect].all()
        ):
            break
    sizes, curves = ladder[: len(points)], np.transpose(points)
    names = [*OVERALL, *(f"{a} vs {b}" for a, b in pairs)]
    power = points[sizes.index(participants)]
    tests = [
        Test(
            name,
            pair,
            bool(has_effect[i]),
            share(power[i]),
            _needed(sizes, curves[i], target, simulations, design.block) if has_effect[i] else None,
            curves[i].tolist(),
        )
        for i, (name, pair) in enumerate(zip(names, [None] * len(OVERALL) + pairs, strict=True))
    ]
    null = simulate(design.without_effect(), participants) if any(differ) else power
    false_positives = dict(zip(OVERALL, map(share, null), strict=False))
    overall, paired = tests[: len(OVERALL)], tests[len(OVERALL) :]
    return PowerAnalysis(
        design,
        participants,
        target,
        alpha,
        simulations,
        seed,
        overall,
        paired,
        false_positives,
        sizes,
    )


def _ladder(design: Design, participants: int) -> list[int]:
    """Rising sizes, with the one that was asked about in place of any close to it."""
    sizes = [_round_up(FEWEST_EACH * len(design.rates), design.block)]
    while sizes[-1] < MAX_PARTICIPANTS:
        sizes.append(min(_round_up(sizes[-1] * GROWTH, design.block), MAX_PARTICIPANTS))
    apart = (size for size in sizes if max(size / participants, participants / size) ** 2 > GROWTH)
    return sorted({participants, *apart, MAX_PARTICIPANTS})


def _round_up(size: float, block: int) -> int:
    return math.ceil(size / block) * block


def _margin(power: Floats, simulations: int, side: int) -> Floats:
    return np.asarray(power + side * 1.96 * np.sqrt(power * (1 - power) / simulations))


def _needed(
    sizes: list[int], curve: Floats, target: float, simulations: int, block: int
) -> Size | None:
    def crossing(side: int) -> int | None:
        power = _margin(curve, simulations, side)
        short = np.flatnonzero(power < target)
        if short.size == 0:
            return sizes[0]
        if (last := short[-1]) == len(sizes) - 1:
            return None
        # Power as a normal quantile is close to a straight line in the root of the size.
        edge = min(0.5 / simulations, 1 - target)
        quantiles = ndtri(np.clip(power[last : last + 2], edge, 1 - edge))
        root = np.interp(ndtri(target), quantiles, np.sqrt(sizes[last : last + 2]))
        return _round_up(round(root**2), block)

    if (size := crossing(0)) is None:
        return None
    return Size(size, crossing(1) or size, crossing(-1), at_most=bool(curve.min() >= target))
