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
from analysis.models.sample import Flags, Floats, Layouts, Sample

FEWEST_FOR_LOGISTIC = 8
"""People in the smallest group."""
FEWEST_FOR_ONE_OUTCOME = 30
"""With one outcome each in many groups, a Wald test can have half the power of permuting."""
FEWEST_FOR_WITHIN = 6
"""People in all."""
SLOPES_ALPHA = 0.2
"""Slopes are taken to differ between people on weak evidence (Matuschek et al., 2017)."""
ALIKE_ALPHA = 0.01
SINGULAR_SD = 1e-3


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
            if not self.has_floor(hypothesis):
                return found
            pooled = wald_test(self.fit, self.fit.errors, hypothesis).F
            least = np.where(pooled < found.F, pooled, found.F)
            return Tests(least, found.df2, f_tail(least, len(hypothesis), found.df2))
        layouts, joint = self.sample.layouts, self._shuffle(hypothesis).joint
        p = share_as_extreme(joint, joint[:, :1])[:, 0]
        if len(hypothesis) < (~layouts.within).sum() - 1:
            # Other effects make rates, and so variances, unequal, which shuffling overlooks.
            p = np.fmax(p, wald_test(self.fit, self._robust, hypothesis).p)
        return Tests(joint[:, 0], np.full(len(p), float(layouts.between_df)), p)

    def compare(self, weights: Floats, family: Family, alpha: float = ALPHA) -> Comparisons:
        """Each row's own estimate and test, adjusted for the family that the rows make."""
        found = self.estimate(weights)
        p = family.p(found.value / found.se, found.df)
        if not self.permutes(weights):
            return Comparisons(found, p, lambda: found.se * family.critical(alpha, found.df))
        shuffled, robust = self._shuffle(weights), self._estimate(weights, self._robust)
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

    def estimate(self, weights: Floats) -> Estimates:
        found = self._estimate(weights, self.errors(weights))
        se = np.sqrt(self.variance(weights, self.fit.padded(weights)).clip(0))
        return found._replace(se=np.where(np.isnan(found.se), np.nan, se))

    def variance(self, weights: Floats, gradients: Floats) -> Floats:
        """Of anything that `weights` compare, from its gradient in the parameters."""
        ways = [self.errors(weights), *[self.fit.errors] * self.has_floor(weights)]
        each = [((gradients @ way.covariance) * gradients).sum(axis=2) for way in ways]
        return np.asarray(np.max(each, axis=0))

    def has_floor(self, weights: Floats) -> bool:
        """Few people may change between yes and no, and all one way, which shows no variance."""
        return self.binary and self.is_within(weights)

    def _estimate(self, weights: Floats, errors: Errors) -> Estimates:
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
        misfit = self.effects_differ if self.is_within(weights) else self.people_are_alike
        if not misfit.any():
            return self.fit.errors
        robust, plain = self._robust, self.fit.errors

        def reference(rows: Floats) -> tuple[Floats, Floats]:
            df, scale = np.where(misfit, robust.reference(rows), plain.reference(rows))
            return df, scale

        covariance = np.where(misfit[:, None, None], robust.covariance, plain.covariance)
        return Errors(robust.name, covariance, reference)

    @cached_property
    def effects_differ(self) -> Flags:
        """Whether to allow for effects within people that differ from one person to the next.

        A factor's effect is always allowed to. A number's slope is, unless the robust variance
        gives no sign of it, where the random intercept alone is the familiar and sharper model.
        """
        layouts = self.sample.layouts
        differ = np.full(len(self.fit.parameters), (layouts.within & ~layouts.numeric).any())
        if differ.all():
            return differ
        for column in np.flatnonzero(layouts.within).tolist():
            differ |= ~(self._chance_of_more_variance(column) > SLOPES_ALPHA)
        return differ

    @cached_property
    def people_are_alike(self) -> Flags:
        """Whether people's means vary clearly less than a singular fit expects.

        So they do when everyone meets the same items, whose differences pass for noise. The
        model's errors between people are then far too large.
        """
        layouts = self.sample.layouts
        alike = self.is_singular & (layouts.repeated and layouts.between_df > 0 and not self.binary)
        return (
            alike & (self._chance_of_more_variance(0) > 1 - ALIKE_ALPHA) if alike.any() else alike
        )

    @property
    def is_singular(self) -> Flags:
        unit = 1 if self.fit.residual_sd is None else self.fit.residual_sd
        return self.fit.participant_sd < SINGULAR_SD * unit

    def _chance_of_more_variance(self, column: int) -> Floats:
        """Than a coefficient's robust variance, if the model is right."""
        robust, plain = (x.covariance[:, column, column] for x in (self._robust, self.fit.errors))
        # The model's variance pools these same people, so it is taken as known.
        df = self._robust.reference(np.eye(self.fit.parameters.shape[1])[[column]])[0]
        return f_tail(robust / plain, df, np.full_like(df, np.inf))

    @cached_property
    def _robust(self) -> Errors:
        return robust_errors(self.fit, self.sample.layouts)


def fewest_for_logistic(layouts: Layouts) -> int:
    many_groups = (~layouts.numeric).sum() > 2
    return FEWEST_FOR_ONE_OUTCOME if many_groups and not layouts.repeated else FEWEST_FOR_LOGISTIC


def infer(
    sample: Sample, binary: bool, permutations: int = PERMUTATIONS, tolerance: float = TOLERANCE
) -> Iterator[tuple[Flags, Inference]]:
    """Inferences, each with the data sets that it is for. A later one overrules an earlier.

    Yes-or-no outcomes that are too few or too one-sided for log odds are modelled as rates.
    """
    remaining = np.ones(len(sample.totals), dtype=bool)
    if binary and sample.layouts.smallest_group >= fewest_for_logistic(sample.layouts):
        fit = fit_logistic(sample, tolerance)
        yield remaining, Inference(sample, fit, binary)
        remaining = ~fit.converged
    if remaining.any():
        rest = sample.select(remaining)
        yield remaining, Inference(rest, fit_linear(rest), binary, permutations * binary)
