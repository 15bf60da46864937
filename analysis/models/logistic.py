"""The test of whether success differs between conditions, on arrays of head counts.

The report runs it on one data set and the power analysis on thousands, so both use the same test.
What cannot be estimated is NaN, which compares as not significant.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

from analysis.models.inference import tukey_critical_z
from analysis.models.likelihood import Counts, Flags, Floats
from analysis.models.newton import Fit, maximise

# Past this spread most people train all their dogs or none. Laplace's approximation then finds
# a false peak, and its tests reject a true null hypothesis far too often.
LAPLACE_MAX_SD = 3.0


@dataclass(frozen=True)
class ChiSquares:
    chi2: Floats
    df: NDArray[np.int64]

    @property
    def p(self) -> Floats:
        return np.asarray(chdtrc(self.df, self.chi2), dtype=float)


@dataclass(frozen=True)
class Comparison:
    """Results for each data set. Pairs are in the order of `itertools.combinations`."""

    estimate: Floats
    se: Floats
    participant_sd: Floats
    loglik: Floats
    wald: ChiSquares
    lrt: ChiSquares
    pair_estimate: Floats
    pair_se: Floats
    separated: Flags
    has_variance: Flags
    quadrature: Flags
    converged: Flags

    def significant_pairs(self, alpha: float = 0.05) -> Flags:
        """Which pairs differ after Tukey's adjustment, for each data set."""
        families = np.isfinite(self.estimate).sum(axis=1)
        critical = np.array([tukey_critical_z(alpha, int(family)) for family in families])
        return np.asarray(np.abs(self.pair_estimate / self.pair_se) > critical[:, None])


def compare_conditions(
    people: ArrayLike, dogs: ArrayLike, successes: ArrayLike, laplace: bool = True
) -> Comparison:
    """Fit success ~ condition + (1 | participant) and its null model to many data sets.

    `people[s, c, o]` is how many people of data set `s` and condition `c` had outcome `o`, that
    is, trained `successes[o]` of `dogs[o]` dogs. `dogs` may be one number. Without `laplace`,
    every likelihood is integrated numerically, which is slower and more accurate.
    """
    counts = prepare(people, dogs, successes)
    heads = counts.people.sum(axis=2)
    conditions = heads.shape[1]
    estimable = _has_both_outcomes(counts)

    # A condition with one kind of outcome has an infinite logit, where it adds nothing to the
    # log-likelihood. It leaves the full fit, and stays in the null model.
    kept = replace(counts, people=counts.people * estimable[:, :, None])
    full, quadrature = fit(kept, np.eye(conditions), laplace)
    null = maximise(replace(counts, quadrature=quadrature), np.ones((conditions, 1)))

    fitted = estimable & full.converged[:, None]
    estimate = np.where(fitted, full.coefficients, np.nan)
    variances = np.diagonal(full.covariance, axis1=1, axis2=2)
    # With one person in each condition, a condition cannot be told from its person.
    replicated = (heads * estimable > 1).any(axis=1)
    variances = np.where(fitted & replicated[:, None], variances, np.nan)
    a, b = np.triu_indices(conditions, 1)

    lrt_df = (heads > 0).sum(axis=1) - 1
    varies = _has_both_outcomes(replace(counts, people=counts.people.sum(1, keepdims=True)))[:, 0]
    converged = full.converged & (null.converged | ~varies)
    testable = converged & varies & (lrt_df > 0) & (heads > 1).any(axis=1)
    lrt = np.where(testable, np.maximum(2 * (full.loglik - null.loglik), 0), np.nan)
    return Comparison(
        estimate=estimate,
        se=np.sqrt(variances),
        participant_sd=np.where(
            counts.has_variance & replicated & full.converged, np.sqrt(full.variance), np.nan
        ),
        loglik=np.where(full.converged, full.loglik, np.nan),
        wald=_wald(full, np.isfinite(variances)),
        lrt=ChiSquares(lrt, lrt_df),
        pair_estimate=estimate[:, a] - estimate[:, b],
        pair_se=np.sqrt(variances[:, a] + variances[:, b] - 2 * full.covariance[:, a, b]),
        separated=(heads > 0) & ~estimable,
        has_variance=counts.has_variance,
        quadrature=quadrature,
        converged=converged,
    )


def prepare(people: ArrayLike, dogs: ArrayLike, successes: ArrayLike) -> Counts:
    """The counts to fit, with whether each data set can estimate a variance between people.

    That takes someone who trained some dogs and failed with others. Without such a person a
    participant's dogs are one observation, and the model is an ordinary logistic regression.
    """
    heads = np.asarray(people, dtype=float)
    trained = np.asarray(successes, dtype=float)
    taught = np.broadcast_to(np.asarray(dogs, dtype=float), trained.shape)
    has_variance = (heads * ((trained > 0) & (trained < taught))).sum(axis=(1, 2)) > 0
    as_given = has_variance[:, None, None]
    taught, trained = np.where(as_given, taught, 1), np.where(as_given, trained, trained > 0)
    return Counts(heads, taught, trained, has_variance, quadrature=np.zeros_like(has_variance))


def fit(counts: Counts, design: Floats, laplace: bool = True) -> tuple[Fit, Flags]:
    """Fit by Laplace's approximation where that holds, and say where it took quadrature."""
    found = maximise(counts, design)
    quadrature = found.variance > LAPLACE_MAX_SD**2 if laplace else counts.has_variance
    if quadrature.any():
        found = maximise(replace(counts, quadrature=quadrature), design)
    return found, quadrature


def _has_both_outcomes(counts: Counts) -> Flags:
    """Whether each condition has a trained dog and a failed one."""
    trained = (counts.people * counts.successes).sum(axis=2)
    return np.asarray((trained > 0) & (trained < (counts.people * counts.dogs).sum(axis=2)))


def _wald(full: Fit, usable: Flags) -> ChiSquares:
    """How far the usable estimates lie from their best common value."""
    both = usable[:, :, None] & usable[:, None, :]
    precision = np.linalg.pinv(full.covariance * both, hermitian=True)
    weights = precision.sum(axis=2)
    df = usable.sum(axis=1) - 1
    common = (weights * full.coefficients).sum(axis=1) / np.where(df > 0, weights.sum(axis=1), 1)
    distance = full.coefficients - common[:, None]
    chi2 = np.einsum("si,sij,sj->s", distance, precision, distance)
    return ChiSquares(np.where(df > 0, np.maximum(chi2, 0), np.nan), df)
