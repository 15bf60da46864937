"""The logistic model with a random intercept for each participant."""

import numpy as np
from scipy.special import chdtri, fdtrc

from analysis.models.fit import Contributions, Errors, Fit
from analysis.models.likelihood import Likelihood
from analysis.models.newton import TOLERANCE, Peak, maximise
from analysis.models.sample import Floats, Layouts, Sample

WALD, WALD_F = "Wald", "Wald F"
FEW_ROUNDS, ENOUGH_DF = 3, 30
HIGHEST_LEVEL = 0.054


def fit_logistic(sample: Sample, tolerance: float = TOLERANCE) -> Fit:
    """Where nobody has two outcomes, this is an ordinary logistic regression."""
    layouts, likelihood = sample.layouts, Likelihood.of(sample)
    peak = _climb(sample, likelihood, tolerance)

    def contributions() -> Contributions:
        sets = np.arange(len(peak.parameters))
        found = likelihood.moments(sets, peak.parameters)
        scores = (found.scores @ likelihood.basis)[
            sets[:, None], layouts.of_person, likelihood.slots
        ]
        information = likelihood.basis.swapaxes(1, 2) @ found.information @ likelihood.basis
        each = information[..., :-1, :-1] / layouts.people[:, None, None]
        return Contributions(scores + likelihood.observed, each, peak.covariance)

    return Fit(
        parameters=peak.parameters,
        errors=_chi_square_errors(peak) if _suits_chi_square(layouts) else _f_errors(peak, layouts),
        participant_sd=peak.parameters[:, -1],
        converged=peak.converged,
        contributions=contributions,
        no_variance=np.full(len(peak.loglik), 1e-12),
        loglik=peak.loglik,
    )


def integrated_peak(sample: Sample) -> Peak:
    return _climb(sample, Likelihood.of(sample), TOLERANCE)


def _climb(sample: Sample, likelihood: Likelihood, tolerance: float) -> Peak:
    peak = maximise(likelihood.surface, starting_point(sample), tolerance)
    if not sample.layouts.repeated:
        peak.covariance[:, -1, :] = peak.covariance[:, :, -1] = 0
    return peak


def starting_point(sample: Sample) -> Floats:
    """The SD from people's own log odds, and coefficients from the rates that it would give."""
    layouts = sample.layouts
    sizes = layouts.sizes[layouts.of_person]
    own = (sample.means * sizes + 0.5) / (sizes + 1)
    logits, between = np.log(own / (1 - own)), layouts.centres[:, ~layouts.within]
    spread = np.linalg.qr(between[layouts.of_person])[0]
    variance = ((logits - logits @ spread @ spread.T) ** 2).mean(axis=1)
    # At zero the likelihood has no slope in the SD, so a fit that starts there stays there.
    sd = np.sqrt(np.maximum(variance, 0.25)) * layouts.repeated

    rate = ((sample.totals.sum(axis=(1, 2)) + 0.5) / (sizes.sum() + 1))[:, None]
    counts = layouts.repeats * layouts.people[:, None]
    products = np.tensordot(layouts.rows * counts[..., None], layouts.rows, ((0, 1), (0, 1)))
    linear = sample.by_column(sample.totals).sum(axis=1) @ np.linalg.inv(products)
    linear[:, :1] -= rate
    coefficients = np.clip(linear / (rate * (1 - rate)), -3, 3)
    coefficients[:, :1] += np.log(rate / (1 - rate))
    # Averaging over people flattens the logistic curve by about this factor.
    return np.column_stack([coefficients * np.sqrt(1 + 0.346 * sd[:, None] ** 2), sd])


def _chi_square_errors(peak: Peak) -> Errors:
    ones = np.ones(len(peak.loglik))
    return Errors(WALD, peak.covariance, lambda _: (np.inf * ones, ones))


def _f_errors(peak: Peak, layouts: Layouts) -> Errors:
    """Allow for a variance that few people estimate, as a t test does."""
    ones, df = np.ones(len(peak.loglik)), layouts.between_df
    covariance = peak.covariance * len(layouts.of_person) / df
    return Errors(WALD_F, covariance, lambda _: (df * ones, ones))


def _suits_chi_square(layouts: Layouts) -> bool:
    """With many rounds each, people's log odds are as good as measured, and chi-square is as
    liberal as a z test on a small sample. With few, the Wald test's own caution outweighs that.
    With one, a small table's few possible values can lift the level to 6.5%.
    """
    if 1 < layouts.sizes.max() <= FEW_ROUNDS and layouts.between_df >= ENOUGH_DF:
        return True
    people, df2 = len(layouts.of_person), layouts.between_df
    df1 = max(people - df2 - 1, 1)
    return bool(fdtrc(df1, df2, chdtri(df1, 0.05) / df1 * df2 / people) <= HIGHEST_LEVEL)
