"""Choose, for each sample and hypothesis, a test that holds its level.

`benchmarks/calibration.py` measures the level of every choice made here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.models.fit import Errors, Fit, Tests, f_tail, wald_test
from analysis.models.inference import ALPHA, Family
from analysis.models.linear import fit_linear
from analysis.models.logistic import fit_logistic
from analysis.models.newton import TOLERANCE
from analysis.models.permutation import (
    PERMUTATION,
    PERMUTATIONS,
    Shuffled,
    share_as_extreme,
    shuffle_people,
)
from analysis.models.robust import robust_errors
from analysis.models.sample import Flags, Floats, Sample

FEWEST_FOR_LOGISTIC = 8
"""People in the smallest group."""
FEWEST_FOR_WITHIN = 6
"""People in all."""
FEWEST_OUTCOMES = 10
"""Of the rarer kind, for each coefficient."""
SLOPES_ALPHA = 0.2
"""Slopes are taken to differ between people on weak evidence (Matuschek et al., 2017)."""


class Estimates(NamedTuple):
    """Weighted sums of the parameters, with axes (data set, sum)."""

    value: Floats
    se: Floats
    df: Floats


class Comparisons(NamedTuple):
    estimates: Estimates
    p: Floats
    margin: Callable[[], Floats]
    """Half the width of each simultaneous interval. A power analysis has no need of it."""


@dataclass(frozen=True)
class Inference:
    sample: Sample
    fit: Fit
    binary: bool
    permutations: int = 0
    """If not zero, tests between people permute them this many times."""

    def test(self, hypothesis: Floats) -> Tests:
        """Test that every row, as weights on the coefficients, sums them to zero."""
        if not self.is_testable(hypothesis):
            return Tests(*np.full((3, len(self.fit.parameters)), np.nan))
        if not self.permutes(hypothesis):
            found = wald_test(self.fit, self.errors(hypothesis), hypothesis)
            if not self.is_sparse.any():
                return found
            pooled = wald_test(self.fit, self.fit.errors, hypothesis).F
            least = np.where(self.is_sparse & (pooled < found.F), pooled, found.F)
            return Tests(least, found.df2, f_tail(least, len(hypothesis), found.df2))
        layouts, joint = self.sample.layouts, self._shuffle(hypothesis).joint
        p = share_as_extreme(joint, joint[:, :1])[:, 0]
        if len(hypothesis) < (~layouts.within).sum() - 1:
            # Other effects make rates, and so variances, unequal, which shuffling overlooks.
            p = np.fmax(p, wald_test(self.fit, self._robust, hypothesis).p)
        return Tests(joint[:, 0], np.full(len(p), float(layouts.between_df)), p)

    def compare(self, weights: Floats, family: Family, alpha: float = ALPHA) -> Comparisons:
        """Each row's own estimate and test, adjusted for the family that the rows make."""
        found = self.estimate(weights, self.errors(weights))
        if self.is_sparse.any() and self.is_within(weights):
            pooled = self.estimate(weights, self.fit.errors)
            found = found._replace(se=np.maximum(found.se, pooled.se * self.is_sparse[:, None]))
        p = family.p(found.value / found.se, found.df)
        if not self.permutes(weights):
            return Comparisons(found, p, lambda: found.se * family.critical(alpha, found.df))
        shuffled, robust = self._shuffle(weights), self.estimate(weights, self._robust)
        p = share_as_extreme(shuffled.largest, shuffled.observed)
        exact = (~self.sample.layouts.within).sum() == 2
        if not exact:
            p = np.fmax(p, family.p(robust.value / robust.se, robust.df))

        def margin() -> Floats:
            critical = np.quantile(shuffled.largest, 1 - alpha, axis=1, method="higher")
            # A handful of people have so few arrangements that these can be far too narrow.
            usual = family.critical(alpha, found.df) * (p > alpha)
            own = found.se * np.fmax(critical[:, None], usual)
            return own if exact else np.fmax(own, robust.se * family.critical(alpha, robust.df))

        return Comparisons(found, p, margin)

    def estimate(self, weights: Floats, errors: Errors) -> Estimates:
        padded = self.fit.padded(weights)
        variance = ((padded @ errors.covariance) * padded).sum(axis=2)
        df = np.column_stack([errors.reference(row[None])[0] for row in padded])
        known = variance > self.fit.no_variance[:, None] * (padded**2).sum(axis=1)
        known &= (df.round(6) >= 1) & self.is_testable(weights)
        se, df = np.sqrt(np.where(known, variance, np.nan)), np.where(known, df, np.nan)
        return Estimates(self.fit.parameters @ padded.T, se, df)

    def name(self, hypothesis: Floats) -> str:
        return PERMUTATION if self.permutes(hypothesis) else self.errors(hypothesis).name

    def is_within(self, weights: Floats) -> bool:
        within = self.sample.layouts.within
        return bool((np.abs(weights[:, : len(within)][:, within]) > 1e-12).any())

    def is_testable(self, weights: Floats) -> bool:
        layouts = self.sample.layouts
        enough = len(layouts.of_person) >= FEWEST_FOR_WITHIN or not self.is_within(weights)
        return enough and layouts.between_df > 0

    def permutes(self, weights: Floats) -> bool:
        return self.permutations > 0 and self.is_testable(weights) and not self.is_within(weights)

    def _shuffle(self, weights: Floats) -> Shuffled:
        layouts = self.sample.layouts
        centres, within = layouts.centres[layouts.of_person], layouts.within
        means = self.sample.means - self.fit.parameters[:, within] @ centres[:, within].T
        return shuffle_people(centres[:, ~within], means, weights[:, ~within], self.permutations)

    def errors(self, weights: Floats) -> Errors:
        if not self.is_within(weights) or not self.effects_differ.any():
            return self.fit.errors
        differ, robust, plain = self.effects_differ, self._robust, self.fit.errors

        def reference(rows: Floats) -> tuple[Floats, Floats]:
            df, scale = np.where(differ, robust.reference(rows), plain.reference(rows))
            return df, scale

        covariance = np.where(differ[:, None, None], robust.covariance, plain.covariance)
        return Errors(robust.name, covariance, reference)

    @cached_property
    def effects_differ(self) -> Flags:
        """Whether to allow for effects within people that differ from one person to the next.

        A factor's effect is always allowed to. A number's slope is, unless the robust variance
        gives no sign of it, where the random intercept alone is the familiar and sharper model.
        """
        layouts, plain = self.sample.layouts, self.fit.errors
        differ = np.full(len(self.fit.parameters), (layouts.within & ~layouts.numeric).any())
        if differ.all():
            return differ
        for column in np.flatnonzero(layouts.within):
            row = np.eye(self.fit.parameters.shape[1])[[column]]
            ratio = self._robust.covariance[:, column, column] / plain.covariance[:, column, column]
            # The model's variance pools these same people, so it is taken as known.
            df = self._robust.reference(row)[0]
            differ |= ~(f_tail(ratio, df, np.full_like(df, np.inf)) > SLOPES_ALPHA)
        return differ

    @cached_property
    def is_sparse(self) -> Flags:
        """A rate near 0 or 1 shows little variance of its own, so there the model's is a floor."""
        layouts, successes = self.sample.layouts, self.sample.totals.sum(axis=(1, 2))
        rarer = np.minimum(successes, layouts.sizes @ layouts.people - successes)
        few = rarer < FEWEST_OUTCOMES * len(layouts.within)
        return np.asarray(self.binary & (few | bool(self.permutations)))

    @cached_property
    def _robust(self) -> Errors:
        return robust_errors(self.fit, self.sample.layouts)


def infer(
    sample: Sample, binary: bool, permutations: int = PERMUTATIONS, tolerance: float = TOLERANCE
) -> Iterator[tuple[Flags, Inference]]:
    """Inferences, each with the data sets that it is for. A later one overrules an earlier.

    Yes-or-no outcomes that are too few or too one-sided for log odds are modelled as rates.
    """
    remaining = np.ones(len(sample.totals), dtype=bool)
    if binary and sample.layouts.smallest_group >= FEWEST_FOR_LOGISTIC:
        fit = fit_logistic(sample, tolerance)
        yield remaining, Inference(sample, fit, binary)
        remaining = ~fit.converged
    if remaining.any():
        rest = sample.select(remaining)
        yield remaining, Inference(rest, fit_linear(rest), binary, permutations * binary)
