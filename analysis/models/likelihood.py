"""The likelihood of a logistic model with one random intercept, and its derivatives.

People with the same condition, dogs and successes add the same term to the likelihood, so a data
set is a small table of head counts, and many data sets are handled at once. Arrays have the axes
(data set, condition, outcome), where an outcome is a number of dogs and of successes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Counts:
    """How many people had each outcome. `dogs` and `successes` broadcast against `people`."""

    people: Floats
    dogs: Floats
    successes: Floats
    # For each data set: whether people's intercepts vary, and whether to integrate over them
    # numerically where Laplace's approximation would otherwise do.
    has_variance: Flags
    quadrature: Flags

    def select(self, rows: NDArray[np.intp]) -> "Counts":
        return Counts(*(array[rows] for array in vars(self).values()))


class Terms(NamedTuple):
    """One person's log-likelihood, and its derivatives in the mean logit and the variance."""

    loglik: Floats
    by_mean: Floats
    by_variance: Floats
    mean_mean: Floats
    mean_variance: Floats
    variance_variance: Floats


def evaluate(counts: Counts, design: Floats, parameters: Floats) -> tuple[Floats, Floats, Floats]:
    """The log-likelihood, its gradient and minus its Hessian. The variance is the last entry."""
    mean = (parameters[:, :-1] @ design.T)[:, :, None]
    inputs = np.broadcast_arrays(counts.dogs, counts.successes, mean, parameters[:, -1, None, None])
    terms = np.zeros((len(Terms._fields), *counts.people.shape))
    for method, chosen in ((_laplace, ~counts.quadrature), (_quadrature, counts.quadrature)):
        if (cells := (counts.people > 0) & chosen[:, None, None]).any():
            terms[:, cells] = method(*(array[cells] for array in inputs))
    total = Terms(*(terms * counts.people).sum(axis=3))

    gradient = np.column_stack([total.by_mean @ design, total.by_variance.sum(axis=1)])
    hessian = np.empty((*parameters.shape, parameters.shape[1]))
    hessian[:, :-1, :-1] = np.einsum("sc,ci,cj->sij", total.mean_mean, design, design)
    hessian[:, -1, :-1] = hessian[:, :-1, -1] = total.mean_variance @ design
    hessian[:, -1, -1] = total.variance_variance.sum(axis=1)
    return total.loglik.sum(axis=1), gradient, -hessian


def _binomial(dogs: Floats, successes: Floats, logit: Floats) -> tuple[Floats, ...]:
    """The log-likelihood at a logit, the residual, and the variance with its two derivatives."""
    p = expit(logit)
    w = dogs * p * (1 - p)
    loglik = successes * logit - dogs * np.logaddexp(0, logit)
    return loglik, successes - dogs * p, w, w * (1 - 2 * p), w * (1 - 6 * p * (1 - p))


def _laplace(dogs: Floats, successes: Floats, mean: Floats, v: Floats) -> Terms:
    loglik, r, w, w1, w2 = _binomial(dogs, successes, _likeliest_logit(dogs, successes, mean, v))
    # The likeliest logit moves by 1/d with the mean and by r/d with the variance.
    d = 1 + v * w
    mean_mean = (-w - v * w2 / (2 * d**2) + v**2 * w1**2 / d**3) / d
    skew = v * w1 * w / d**3 - w1 / (2 * d**2)
    mean_variance = r * mean_mean + skew
    return Terms(
        loglik=loglik - (v * r**2 + np.log(d)) / 2,
        by_mean=r - v * w1 / (2 * d**2),
        by_variance=r**2 / 2 - w / (2 * d) - v * w1 * r / (2 * d**2),
        mean_mean=mean_mean,
        mean_variance=mean_variance,
        variance_variance=r * (mean_variance + skew) + w**2 / (2 * d**2),
    )


def _likeliest_logit(dogs: Floats, successes: Floats, mean: Floats, variance: Floats) -> Floats:
    """Solve logit = mean + variance * (successes - dogs * p)."""
    # The equation is convex on one side of zero and concave on the other, so Newton's method
    # started at zero approaches the root from one side and cannot cycle.
    logit = np.zeros(mean.shape)
    for _ in range(100):
        p = expit(logit)
        step = (mean + variance * (successes - dogs * p) - logit) / (
            1 + variance * dogs * p * (1 - p)
        )
        logit += step
        if np.abs(step).max() < 1e-8:
            break
    return logit


def _quadrature(dogs: Floats, successes: Floats, mean: Floats, variance: Floats) -> Terms:
    # Even spacing suits the sharp edge that a wide spread of logits gives the integrand.
    nodes = np.linspace(-7, 7, 29 + int(min(14 * np.sqrt(variance.max() * dogs.max()), 4000)))
    logits = mean[:, None] + np.sqrt(variance)[:, None] * nodes
    loglik, r, w, w1, w2 = _binomial(dogs[:, None], successes[:, None], logits)
    peak = loglik.max(axis=1, keepdims=True)
    weights = np.exp(loglik - peak) * softmax(-(nodes**2) / 2)
    mass = weights.sum(axis=1)
    # Under a normal, a derivative in the variance is half the second derivative in the mean.
    m1, m2, m3, m4 = (
        (weights * derivative).sum(axis=1) / mass
        for derivative in (
            r,
            r**2 - w,
            r * (r**2 - 3 * w) - w1,
            r**2 * (r**2 - 6 * w) + 3 * w**2 - 4 * r * w1 - w2,
        )
    )
    return Terms(
        peak[:, 0] + np.log(mass), m1, m2 / 2, m2 - m1**2, (m3 - m1 * m2) / 2, (m4 - m2**2) / 4
    )
