"""What the logistic and the linear fit have in common, and the Wald test on either."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from analysis.models.sample import Flags, Floats


@dataclass(frozen=True)
class Errors:
    """One way to judge the uncertainty of a fit's parameters."""

    name: str
    covariance: Floats
    reference: Callable[[Floats], tuple[Floats, Floats]]
    """For a hypothesis, F's denominator df (infinite for chi-square) and a factor to scale F by."""


class Contributions(NamedTuple):
    """What each person adds to a fit, which is all that cluster-robust errors need."""

    scores: Floats
    """Axes (data set, person, parameter)."""
    information: Floats
    """About the coefficients, from one person of each layout."""
    inverse: Floats
    """Of the information about all the parameters, from everyone."""


@dataclass(frozen=True)
class Fit:
    parameters: Floats
    """A coefficient for each column, and then, in a logistic fit, the participant SD."""
    errors: Errors
    participant_sd: Floats
    converged: Flags
    contributions: Callable[[], Contributions]
    no_variance: Floats
    """A variance below this is what rounding left of zero."""
    loglik: Floats | None = None
    residual_sd: Floats | None = None

    def padded(self, weights: Floats) -> Floats:
        """Weights on the coefficients, as weights on all the parameters."""
        return np.pad(weights, ((0, 0), (0, self.parameters.shape[1] - weights.shape[1])))


class Tests(NamedTuple):
    """One hypothesis in each data set. With infinite `df2`, chi-square is `F` times `df1`."""

    F: Floats
    df2: Floats
    p: Floats


def wald_test(fit: Fit, errors: Errors, hypothesis: Floats) -> Tests:
    """Test that every row of `hypothesis`, as weights on the coefficients, sums them to zero."""
    weights = fit.padded(np.linalg.qr(hypothesis.T)[0].T)
    variances, axes = np.linalg.eigh(weights @ errors.covariance @ weights.T)
    variances[variances <= fit.no_variance[:, None]] = np.nan
    distances = np.einsum("sq,sqk->sk", fit.parameters @ weights.T, axes)
    df2, scale = errors.reference(weights)
    statistic = scale * (distances**2 / variances).mean(axis=1)
    # Approximate df match moments, which a handful of people may not supply.
    statistic[~((df2.round(6) >= 1) & (scale > 0))] = np.nan
    return Tests(statistic, df2, f_tail(statistic, len(weights), df2))


def f_tail(statistic: Floats, df1: Floats | int, df2: Floats) -> Floats:
    limit = chdtrc(df1, statistic * df1)
    return np.asarray(np.where(np.isinf(df2), limit, fdtrc(df1, df2, statistic)))
