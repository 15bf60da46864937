"""A fit in the outcome's own units: means, and the differences between them.

A logistic model's means are rates over all people, as observed rates are, and not those of a
typical person. Its p values come from the log odds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from analysis.models.coding import Coding, Factor, Number
from analysis.models.formula import Crossing, Variable, term_name
from analysis.models.inference import ALPHA, Family, finite
from analysis.models.methods import Estimates, Inference
from analysis.models.sample import Floats

MOST_EFFECTS = 5000
_NODES = np.linspace(-7, 7, 201)
_NORMAL = softmax(-(_NODES**2) / 2)


@dataclass(frozen=True)
class Effect:
    """A difference in the outcome's units. Its p and 95% interval allow for the term's others."""

    term: str
    label: str
    estimate: float
    low: float | None
    high: float | None
    p: float | None


class Differences(NamedTuple):
    """Weighted sums of means, in the outcome's units. `model` has them on the model's scale."""

    estimate: Floats
    low: Floats
    high: Floats
    p: Floats
    natural: Estimates
    model: Estimates


@dataclass(frozen=True)
class Fitted:
    """One data set's fit, with the meaning of its columns."""

    coding: Coding
    inference: Inference

    @property
    def binary(self) -> bool:
        return self.inference.binary

    @property
    def logistic(self) -> bool:
        return self.inference.fit.loglik is not None

    def means(self, term: Crossing) -> pd.DataFrame:
        """Each combination's mean, with the levels of other factors weighted equally."""
        scales = {variable: self.coding.scales[variable] for variable in term}
        grid = self.coding.grid({variable: scale.points for variable, scale in scales.items()})
        value, se, df = self._natural(grid, np.eye(len(grid)))
        margin = se * Family().critical(ALPHA, df) * np.array([[-1], [1]])
        limits = value + margin
        if self.logistic:
            limits = expit(logit(value) + margin / (value * (1 - value)))
        elif self.binary:
            value, limits = value.clip(0, 1), limits.clip(0, 1)
        axes = (
            each.levels if isinstance(each, Factor) else each.points for each in scales.values()
        )
        cells = pd.DataFrame(product(*axes), columns=list(map(str, term)))
        return cells.assign(estimate=value, low=limits[0], high=limits[1])

    def effects(self, term: Crossing) -> list[Effect]:
        """Each pair of levels, a number's slope, or for an interaction the differences of those."""
        scales = [self.coding.scales[variable] for variable in term]
        counts = [math.comb(scale.width + 1, 2) for scale in scales]
        if not 0 < math.prod(counts) <= MOST_EFFECTS:
            return []
        steps = [_steps(variable, scale) for variable, scale in zip(term, scales, strict=True)]
        found = self.differences(
            {variable: each.points for variable, each in zip(term, steps, strict=True)},
            reduce(lambda a, b: np.asarray(np.kron(a, b)), (each.weights for each in steps)),
            pairs_family([scale.width + 1 for scale in scales]),
        )
        labels = [
            parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)
            for parts in product(*(each.labels for each in steps))
        ]
        return [
            Effect(term_name(term), label, float(estimate), *map(finite, rest))
            for label, estimate, *rest in zip(labels, *found[:4], strict=True)
        ]

    def differences(
        self,
        points: Mapping[Variable, Floats],
        weights: Floats,
        family: Family,
        alpha: float = ALPHA,
    ) -> Differences:
        """`weights` has a column for each combination of `points`."""
        grid = self.coding.grid(points)
        found = self.inference.compare(weights @ grid.mean(axis=1), family, alpha)
        model = Estimates(*(each[0] for each in found.estimates))
        natural = self._natural(grid, weights) if self.logistic else model
        value = natural.value
        margin = (
            natural.se * family.critical(alpha, natural.df) if self.logistic else found.margin()[0]
        )
        if self.logistic and alpha == ALPHA:
            margin = _agreeing(margin, value, model, family.critical(alpha, model.df))
        limits = np.array([value - margin, value + margin])
        if self.binary:
            limits = limits.clip(weights.clip(max=0).sum(axis=1), weights.clip(min=0).sum(axis=1))
        return Differences(value, limits[0], limits[1], found.p[0], natural, model)

    def _natural(self, grid: Floats, weights: Floats) -> Estimates:
        rows, layouts = weights @ grid.mean(axis=1), self.inference.sample.layouts
        model = Estimates(*(each[0] for each in self.inference.estimate(rows)))
        if not self.logistic:
            return model
        *coefficients, sd = self.inference.fit.parameters[0]
        chances = expit((grid @ coefficients)[..., None] + sd * _NODES)
        slopes = chances * (1 - chances) * _NORMAL
        by_coefficient = (slopes.sum(axis=2, keepdims=True) * grid).mean(axis=1)
        gradient = weights @ np.column_stack([by_coefficient, (slopes @ _NODES).mean(axis=1)])
        variance = self.inference.variance(rows, gradient)[0]
        # On rates, unlike log odds, the normal interval is too short in a small sample.
        normal = np.isinf(model.df)
        variance[normal] *= len(layouts.of_person) / layouts.between_df
        df = np.where(normal, layouts.between_df, model.df)
        return Estimates(weights @ (chances @ _NORMAL).mean(axis=1), np.sqrt(variance), df)


def _agreeing(margin: Floats, value: Floats, model: Estimates, critical: Floats) -> Floats:
    """Where an interval of rates and the test of log odds disagree on zero, follow the test."""
    past_critical = np.abs(model.value) / model.se / critical
    disagree = (np.abs(value) > margin) != (past_critical > 1)
    return np.where(disagree, np.abs(value) / np.maximum(past_critical, 0.5), margin)


def pair_weights(levels: int) -> Floats:
    """The first minus the second, in the order of `itertools.combinations`."""
    first, second = np.triu_indices(levels, 1)
    return np.asarray(np.eye(levels)[first] - np.eye(levels)[second])


def pairs_family(levels: list[int]) -> Family:
    """Crossing a factor's pairs with single differences leaves them the pairs of so many means."""
    comparisons = math.prod(math.comb(each, 2) for each in levels)
    return Family(comparisons, max(levels) if sum(each > 2 for each in levels) == 1 else None)


class _Steps(NamedTuple):
    points: Floats
    weights: Floats
    labels: list[str]


def _steps(variable: Variable, scale: Factor | Number) -> _Steps:
    if isinstance(scale, Factor):
        labels = [f"{a} − {b}" for a, b in combinations(scale.levels, 2)]
        return _Steps(scale.points, pair_weights(len(scale.levels)), labels)
    sides = np.array([-0.5, 0.5]) * (step := scale.spread / 100)
    return _Steps(scale.centre + sides, np.array([[-1, 1]]) / step, [f"per unit of {variable}"])
