"""The paper's fit of success by condition: Laplace's approximation, which is lme4's default.

With few dogs a person it underestimates how much people differ, so its tests are too liberal.
"""

from functools import partial

import numpy as np
from scipy.special import expit

from analysis.models.likelihood import Likelihood
from analysis.models.logistic import starting_point
from analysis.models.newton import Peak, Surface, maximise
from analysis.models.sample import Floats, Indices, Sample

MAX_SD = 3.0
"""Past this spread most people train all their dogs or none, and the peak is a false one."""


def laplace_peak(sample: Sample) -> Peak:
    """For a design with nothing that changes within a person."""
    rows = sample.layouts.rows[:, 0]
    peak = maximise(partial(_surface, Likelihood.of(sample), rows), starting_point(sample))
    return peak._replace(converged=peak.converged & (peak.parameters[:, -1] <= MAX_SD))


def _surface(counts: Likelihood, rows: Floats, sets: Indices, parameters: Floats) -> Surface:
    dogs, successes, people = counts.repeats, counts.tallies[sets], counts.people[sets]
    sd = parameters[:, -1]
    mean, v = (parameters[:, :-1] @ rows.T)[..., None], sd[:, None, None] ** 2
    logit = _likeliest_logit(dogs, successes, mean, v)
    p = expit(logit)
    r, w = successes - dogs * p, dogs * p * (1 - p)
    w1, w2, d = w * (1 - 2 * p), w * (1 - 6 * p * (1 - p)), 1 + v * w

    def total(each: Floats) -> Floats:
        return np.asarray((people * each).sum(axis=2))

    # Derivatives in the mean and the variance. The likeliest logit moves by 1/d and by r/d.
    loglik = successes * logit - dogs * np.logaddexp(0, logit) - (v * r**2 + np.log(d)) / 2
    by_mean = total(r - v * w1 / (2 * d**2))
    by_variance = total(r**2 / 2 - w / (2 * d) - v * w1 * r / (2 * d**2)).sum(axis=1)
    mean_mean = (-w - v * w2 / (2 * d**2) + v**2 * w1**2 / d**3) / d
    skew = v * w1 * w / d**3 - w1 / (2 * d**2)
    mean_variance = r * mean_mean + skew
    variance_variance = total(r * (mean_variance + skew) + w**2 / (2 * d**2)).sum(axis=1)

    hessian = np.empty((*parameters.shape, parameters.shape[1]))
    hessian[:, :-1, :-1] = (rows.T * total(mean_mean)[:, None]) @ rows
    hessian[:, -1, :-1] = hessian[:, :-1, -1] = 2 * sd[:, None] * (total(mean_variance) @ rows)
    hessian[:, -1, -1] = 4 * sd**2 * variance_variance + 2 * by_variance
    gradient = np.column_stack([by_mean @ rows, 2 * sd * by_variance])
    return Surface(total(loglik).sum(axis=1), gradient, -hessian)


def _likeliest_logit(dogs: Floats, successes: Floats, mean: Floats, variance: Floats) -> Floats:
    """Solve logit = mean + variance * (successes - dogs * p)."""
    # The equation is convex on one side of zero and concave on the other, so Newton's method
    # started at zero approaches the root from one side and cannot cycle.
    logit = np.zeros(successes.shape)
    for _ in range(100):
        p = expit(logit)
        step = (mean + variance * (successes - dogs * p) - logit) / (
            1 + variance * dogs * p * (1 - p)
        )
        logit += step
        if np.abs(step).max() < 1e-8:
            break
    return logit
