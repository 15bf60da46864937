"""Maximum likelihood for many data sets at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.models.sample import Flags, Floats, Indices

MAX_ITERATIONS = 60
MAX_HALVINGS = 15
LONGEST_STEP = 2.0
TOLERANCE = 1e-10
"""Newton's method stops when it expects to gain less log-likelihood than this."""
SHORT_STEP = 0.05
ROUNDING = 1e-7
FLAT = 1e-4
"""With less curvature than this, a coefficient is on its way to infinity."""
MAX_SD = 12.0
"""Past this spread of log odds nearly everyone always succeeds or always fails."""


class Surface(NamedTuple):
    """The log-likelihood at a point, its gradient, and minus its Hessian."""

    loglik: Floats
    gradient: Floats
    information: Floats


class Peak(NamedTuple):
    parameters: Floats
    covariance: Floats
    loglik: Floats
    converged: Flags


def maximise(
    evaluate: Callable[[Indices, Floats], Surface], start: Floats, tolerance: float = TOLERANCE
) -> Peak:
    """Climb from `start`. `evaluate` takes some of the data sets, and parameters for each.

    The last parameter is the participant SD. The likelihood is even in it, so it needs no bound.
    """
    parameters, active = start.copy(), np.arange(len(start))
    surface = evaluate(active, parameters)
    covariance = np.zeros_like(surface.information)
    converged = np.zeros(len(start), dtype=bool)
    for _ in range(MAX_ITERATIONS):
        # As in lme4, errors come from the whole Hessian, so they allow for the unknown SD.
        covariance[active] = inverse = _positive_inverse(surface.information[active])
        step = np.einsum("sij,sj->si", inverse, surface.gradient[active])
        gain = (step * surface.gradient[active]).sum(axis=1)
        flat = np.diagonal(inverse, axis1=1, axis2=2)[:, :-1].max(axis=1) > 1 / FLAT
        # The surface may be flat in passing, so a fit is lost only if it has also slowed.
        lost = (flat & (gain < FLAT)) | (parameters[active, -1] > MAX_SD)
        arrived = (gain < tolerance) & (np.abs(step).max(axis=1) < SHORT_STEP)
        parameters[active[arrived], :-1] += step[arrived, :-1]
        converged[active] = arrived & ~lost
        active, step = active[~arrived & ~lost], step[~arrived & ~lost]
        if active.size == 0:
            break
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / LONGEST_STEP, 1)
        _advance(evaluate, parameters, surface, active, step)
    return Peak(parameters, covariance, surface.loglik, converged)


def _advance(
    evaluate: Callable[[Indices, Floats], Surface],
    parameters: Floats,
    surface: Surface,
    sets: Indices,
    step: Floats,
) -> None:
    """Move `parameters` and `surface` in place, halving each step until it leads uphill."""
    for _ in range(MAX_HALVINGS):
        trial = parameters[sets] + step
        trial[:, -1] = np.abs(trial[:, -1])
        found = evaluate(sets, trial)
        better = found.loglik >= surface.loglik[sets] - ROUNDING
        for kept, new in zip((parameters, *surface), (trial, *found), strict=True):
            kept[sets[better]] = new[better]
        sets, step = sets[~better], step[~better] / 2
        if sets.size == 0:
            return


def _positive_inverse(matrices: Floats) -> Floats:
    """Invert with every curvature made positive, so that a step always leads uphill."""
    values, vectors = np.linalg.eigh(matrices)
    scaled = vectors / np.maximum(np.abs(values), 1e-9)[:, None, :]
    return np.asarray(scaled @ vectors.swapaxes(1, 2))
