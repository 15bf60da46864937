"""The power of a size, and the size for a power, from simulations at rising sizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from analysis.models.formula import term_name
from analysis.models.logistic import WALD
from analysis.models.sample import Floats
from analysis.power.design import Design
from analysis.power.population import Population
from analysis.power.rejection import Simulator
from teaching.errors import InputError

MAX_PARTICIPANTS = 100_000
FEWEST_EACH = 4
"""The curve starts with about this many participants in a group."""
GROWTH = 1.5
FITTED_UP_TO = 2000
"""The size that was asked about is simulated in full, if it is no larger than this."""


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
    """How often each overall test rejects at this size when its term has no effect."""
    sizes: list[int]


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
    simulator = Simulator(Population.of(design), alpha, simulations, seed)
    effects = (*simulator.hypotheses, *simulator.pair_rows)
    has_effect = np.array([simulator.population.has_effect(each) for each in effects])
    terms = [term_name(term) for term in design.tested] if design.factors else [WALD]
    pairs = simulator.pairs

    def share(value: float) -> Share:
        return Share(float(value), math.sqrt(value * (1 - value) / simulations))

    ladder = _ladder(design, participants)
    points: list[Floats] = []
    for size in ladder:
        progress(len(points), len(ladder))
        points.append(
            simulator.rates(size, FITTED_UP_TO) if size == participants else simulator.rates(size)
        )
        if (
            size >= participants
            and (_margin(points[-1], simulations, -1) > target)[has_effect].all()
        ):
            break
    sizes, curves = ladder[: len(points)], np.transpose(points)
    names = [*terms, *(f"{a} vs {b}" for a, b in pairs)]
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
        for i, (name, pair) in enumerate(zip(names, [None] * len(terms) + pairs, strict=True))
    ]
    null = (
        simulator.without_effect().rates(participants, FITTED_UP_TO) if has_effect.any() else power
    )
    false_positives = dict(zip(terms, map(share, null), strict=False))
    overall, paired = tests[: len(terms)], tests[len(terms) :]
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
    sizes = [_round_up(FEWEST_EACH * len(design.groups), design.block)]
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
