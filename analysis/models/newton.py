"""Maximum likelihood for many logistic mixed models at once."""

from dataclasses import dataclass

import numpy as np

from analysis.models.likelihood import Counts, Flags, Floats, evaluate

MAX_ITERATIONS = 60
MAX_HALVINGS = 15
# Newton's method stops when it expects to gain less log-likelihood than this.
TOLERANCE = 1e-13
ROUNDING = 1e-10


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats
    variance: Floats
    loglik: Floats
    converged: Flags


def maximise(counts: Counts, design: Floats) -> Fit:
    """Fit logit = design @ coefficients + a person's intercept, by projected Newton steps.

    `design` has a row for each condition.
    """
    parameters = np.column_stack(
        [_starting_coefficients(counts, design), 0.5 * counts.has_variance]
    )
    loglik, gradient, information = evaluate(counts, design, parameters)
    for _ in range(MAX_ITERATIONS):
        pinned = ~counts.has_variance | ((parameters[:, -1] == 0) & (gradient[:, -1] <= 0))
        gradient[pinned, -1] = information[pinned, -1, :] = information[pinned, :, -1] = 0
        inverse = _positive_inverse(information)
        step = np.einsum("sij,sj->si", inverse, gradient)
        converged = (step * gradient).sum(axis=1) < TOLERANCE
        if converged.all():
            break
        rows = np.flatnonzero(~converged)
        step = _bounded(step, parameters, gradient, information)
        for _ in range(MAX_HALVINGS):
            trial = parameters[rows] + step[rows]
            trial[:, -1] = np.maximum(trial[:, -1], 0)
            found = evaluate(counts.select(rows), design, trial)
            better = found[0] >= loglik[rows] - ROUNDING
            parameters[rows[better]] = trial[better]
            for kept, new in zip((loglik, gradient, information), found, strict=True):
                kept[rows[better]] = new[better]
            rows = rows[~better]
            if rows.size == 0:
                break
            step[rows] /= 2
    # As in lme4, the errors come from the whole Hessian, so they allow for the unknown variance.
    return Fit(parameters[:, :-1], inverse[:, :-1, :-1], parameters[:, -1], loglik, converged)


def _starting_coefficients(counts: Counts, design: Floats) -> Floats:
    successes = (counts.people * counts.successes).sum(axis=2)
    failures = (counts.people * counts.dogs).sum(axis=2) - successes
    start: Floats = np.log((successes + 0.5) / (failures + 0.5)) @ np.linalg.pinv(design).T
    return start


def _positive_inverse(matrices: Floats) -> Floats:
    """Invert with every curvature made positive, so that a step always leads uphill.

    A flat direction, such as a condition with nobody in it, gets no step.
    """
    values, vectors = np.linalg.eigh(matrices)
    size = np.abs(values)
    scale = np.divide(1, size, out=np.zeros_like(size), where=size > 1e-11)
    inverse: Floats = np.einsum("sik,sk,sjk->sij", vectors, scale, vectors)
    return inverse


def _bounded(step: Floats, parameters: Floats, gradient: Floats, information: Floats) -> Floats:
    """Keep the variance from going negative, and a step from leaping past the nearest peak."""
    variance = parameters[:, -1]
    if (crossing := variance + step[:, -1] < 0).any():
        # Stop at zero variance, and move the coefficients to their best values there.
        step[crossing, -1] = -variance[crossing]
        pull = gradient[crossing, :-1] + information[crossing, :-1, -1] * variance[crossing, None]
        inverse = _positive_inverse(information[crossing, :-1, :-1])
        step[crossing, :-1] = np.einsum("sij,sj->si", inverse, pull)
    reach = np.maximum(np.abs(step[:, :-1]).max(axis=1) / 2, step[:, -1] / (1 + variance))
    shortened: Floats = step / np.maximum(reach, 1)[:, None]
    return shortened
