"""Draw studies from a design."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from analysis.models.coding import Coding, Factor
from analysis.models.formula import Crossing
from analysis.models.sample import Floats, Layouts, Sample
from analysis.power.design import Design

_NODES = np.linspace(-8, 8, 401)
_NORMAL = softmax(-(_NODES**2) / 2)


@dataclass(frozen=True)
class Population:
    design: Design
    coding: Coding
    rows: Floats
    """Of the design matrix, one for each condition."""
    centres: Floats
    """A typical person's log odds, or mean, in each condition."""

    @classmethod
    def of(cls, design: Design) -> "Population":
        factors = zip(design.formula.predictors, design.crossed, strict=True)
        coding = Coding(
            design.formula, {v: Factor(each.levels, each.within) for v, each in factors}
        )
        centres = np.array(list(design.rates.values()))
        if design.binary:
            centres = typical_logits(centres, np.hypot(design.participant_sd, design.within_sd))
        return cls(design, coding, coding.grid({})[0], centres)

    @property
    def coefficients(self) -> Floats:
        return np.asarray(np.linalg.solve(self.rows, self.centres))

    @property
    def rates(self) -> Floats:
        sd = np.hypot(self.design.participant_sd, self.design.within_sd)
        return np.asarray(expit(self.centres[:, None] + sd * _NODES) @ _NORMAL)

    def has_effect(self, weights: Floats) -> bool:
        return bool(np.abs(weights @ self.coefficients).max() > 1e-9)

    def without(self, terms: tuple[Crossing, ...]) -> "Population":
        removed = np.vstack([self.coding.hypothesis(term) for term in terms]).sum(axis=0)
        return replace(self, centres=self.rows @ (self.coefficients * (1 - removed)))

    def draw(self, participants: int, studies: int, rng: np.random.Generator) -> Sample:
        design, groups = self.design, self.design.groups
        group = np.repeat(np.arange(len(groups)), design.group_sizes(participants))
        repeats = np.full(groups.shape, float(design.dogs))
        layouts = Layouts(
            self.rows[groups], repeats, group, self.coding.within, self.coding.numeric
        )
        own = self.centres[groups[group]] + rng.normal(
            0, design.participant_sd, (studies, participants, 1)
        )
        if design.within_sd:
            own += rng.normal(0, design.within_sd, own.shape)
        if design.residual_sd is None:
            totals = rng.binomial(design.dogs, expit(own)).astype(float)
            return Sample(layouts, totals, (totals - totals**2 / design.dogs).sum(axis=(1, 2)))
        totals = rng.normal(design.dogs * own, design.residual_sd * np.sqrt(design.dogs))
        scatter = rng.gamma(own[0].size * (design.dogs - 1) / 2, 2 * design.residual_sd**2, studies)
        return Sample(layouts, totals, scatter)


def typical_logits(rates: Floats, sd: float) -> Floats:
    """Averaging over people pulls a rate toward a half, so these are not the rates' own logits."""
    low, high = np.full_like(rates, -800), np.full_like(rates, 800)
    for _ in range(55):
        middle = (low + high) / 2
        above = expit(middle[:, None] + sd * _NODES) @ _NORMAL > rates
        low, high = np.where(above, (low, middle), (middle, high))
    return np.asarray(high)
