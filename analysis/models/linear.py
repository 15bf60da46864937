"""The linear model with a random intercept for each participant: REML and Kenward-Roger.

A person's n values split into their mean, with variance (residual + n * between) / n, and n - 1
contrasts with the residual variance alone. The data so fall into a few strata of equal variance,
and Kenward and Roger's (1997) formulas need only each stratum's sums of products.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.models.fit import Contributions, Errors, Fit
from analysis.models.sample import Floats, Sample

KENWARD_ROGER, ANOVA = "Kenward-Roger", "ANOVA"
RIDGE = 1e-10
"""This share of the outcome's variation is added to each stratum, so that none is without."""


@dataclass(frozen=True)
class Strata:
    """The contrasts within people, and then the means of the people with each number of values."""

    loads: Floats
    """How many times the variance between people enters each stratum's own."""
    counts: Floats
    products: Floats
    """Of the columns and, last, the outcome. Axes (data set, stratum, column, column)."""

    def profile(self, ratios: Floats) -> tuple[Floats, Floats]:
        """The REML criterion and residual variance, at each data set's ratios of the variances."""
        spreads = 1 + ratios[..., None] * self.loads
        sets, strata, size, _ = self.products.shape
        total = (1 / spreads) @ self.products.reshape(sets, strata, -1)
        roots = np.linalg.cholesky(total.reshape(sets, -1, size, size))
        pivots = np.diagonal(roots, axis1=2, axis2=3) ** 2
        df = max(self.counts.sum() - size + 1, 1)
        logs = np.log(pivots)
        criterion = df * logs[..., -1] + logs[..., :-1].sum(axis=2) + np.log(spreads) @ self.counts
        return criterion, pivots[..., -1] / df


def fit_linear(sample: Sample) -> Fit:
    """Where nobody has two values, this is an ordinary analysis of variance."""
    layouts = sample.layouts
    origin = sample.means.mean(axis=1)
    strata, variation = _strata(sample, origin)
    ratio = _best_ratio(strata) if layouts.repeated else np.zeros(len(origin))
    residual = strata.profile(ratio[:, None])[1][:, 0]
    spreads = residual[:, None] * (1 + ratio[:, None] * strata.loads)
    total = np.einsum("sg,sgij->sij", 1 / spreads, strata.products)
    phi = np.linalg.inv(total[:, :-1, :-1])
    coefficients = np.einsum("sij,sj->si", phi, total[:, :-1, -1])
    coefficients[:, 0] += origin
    return Fit(
        parameters=coefficients,
        errors=_kenward_roger(strata, spreads, phi, layouts.repeated),
        participant_sd=np.sqrt(ratio * residual),
        converged=np.ones(len(origin), dtype=bool),
        contributions=partial(_contributions, sample, coefficients, phi, ratio, residual),
        no_variance=1e3 * RIDGE * variation / strata.counts.sum(),
        residual_sd=np.sqrt(residual),
    )


def _strata(sample: Sample, origin: Floats) -> tuple[Strata, Floats]:
    layouts, person = sample.layouts, sample.layouts.of_person
    repeats, sizes = layouts.repeats[person], layouts.sizes[person]
    loads = np.concatenate([[0], np.unique(sizes)])
    members = sizes == loads[:, None]
    counts = members.sum(axis=1).astype(float)
    counts[0] = (sizes - 1).sum()
    size = layouts.rows.shape[2] + 1
    products = np.zeros((len(origin), len(loads), size, size))

    centred = layouts.rows - layouts.centres[:, None]
    weighted = centred * (layouts.repeats * layouts.people[:, None])[..., None]
    departures = sample.totals - repeats * sample.means[..., None]
    products[:, 0, :-1, :-1] = np.tensordot(weighted, centred, ((0, 1), (0, 1)))
    products[:, 0, -1, :-1] = sample.by_column(departures).sum(axis=1) * layouts.within
    products[:, 0, -1, -1] = sample.scatter + (departures**2 / np.maximum(repeats, 1)).sum((1, 2))
    for stratum, load in enumerate(loads[1:], 1):
        centres = layouts.centres[person[members[stratum]]]
        means = sample.means[:, members[stratum]] - origin[:, None]
        products[:, stratum, :-1, :-1] = load * centres.T @ centres
        products[:, stratum, -1, :-1] = load * means @ centres
        products[:, stratum, -1, -1] = load * (means**2).sum(axis=1)
    products[:, :, :-1, -1] = products[:, :, -1, :-1]
    variation = products[:, :, -1, -1].sum(axis=1)
    variation[variation <= 1e-24 * sizes.sum() * origin**2] = 1
    products[:, :, -1, -1] += RIDGE * variation[:, None] * counts / counts.sum()
    return Strata(loads, counts, products), variation


def _best_ratio(strata: Strata) -> Floats:
    # Unbalanced data can have two minima, so a wide grid chooses where to look, and then narrows.
    sets = np.arange(len(strata.products))
    grid = np.tile(np.concatenate([[0], np.geomspace(1e-3, 1e11, 43)]), (len(sets), 1))
    for _ in range(12):
        criteria = strata.profile(grid)[0]
        best = criteria.argmin(axis=1)
        ratio = grid[sets, best]
        low, high = (grid[sets, np.clip(best + side, 0, grid.shape[1] - 1)] for side in (-1, 1))
        grid = np.linspace(low, high, 9, axis=1)
    at_zero = strata.profile(np.zeros((len(sets), 1)))[0][:, 0]
    return np.where(criteria.min(axis=1) < at_zero - 1e-9, ratio, 0.0)


def _kenward_roger(strata: Strata, spreads: Floats, phi: Floats, repeated: bool) -> Errors:
    # How each stratum's variance changes with the residual variance and that between people.
    loads = np.array([np.ones_like(strata.loads), strata.loads][: 1 + repeated])
    relative, columns = loads / spreads[:, None], strata.products[:, :, :-1, :-1]
    both = relative[:, :, None] * relative[:, None]
    p = np.einsum("srg,sgij->srij", relative / spreads[:, None], columns)
    q = np.einsum("srtg,sgij->srtij", both / spreads[:, None, None], columns)
    p_phi_p = (p @ phi[:, None])[:, :, None] @ p[:, None]
    information = both @ strata.counts + np.einsum("srtij,sji->srt", p_phi_p - 2 * q, phi)
    # The two variances may differ by many orders of size, so invert as correlations.
    scale = np.sqrt(np.einsum("srr->sr", both @ strata.counts))
    outer = scale[:, :, None] * scale[:, None]
    components = 2 * np.linalg.pinv(information / outer, hermitian=True) / outer
    adjusted = phi + 2 * phi @ np.einsum("srt,srtij->sij", components, q - p_phi_p) @ phi
    slopes = phi[:, None] @ p @ phi[:, None]
    reference = partial(_df_and_scale, phi, slopes, components)
    return Errors(KENWARD_ROGER if repeated else ANOVA, adjusted, reference)


@np.errstate(divide="ignore", invalid="ignore")
def _df_and_scale(
    phi: Floats, slopes: Floats, components: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    q = len(weights)
    terms = np.linalg.solve((weights @ phi @ weights.T)[:, None], weights @ slopes @ weights.T)
    a1 = np.einsum("srt,srii,stjj->s", components, terms, terms)
    a2 = np.einsum("srt,srij,stji->s", components, terms, terms)
    b = (a1 + 6 * a2) / (2 * q)
    g = ((q + 1) * a1 - (q + 4) * a2) / ((q + 2) * a2)
    c1, c2, c3 = np.array([g, q - g, q + 2 - g]) / (3 * q + 2 * (1 - g))
    rho = ((1 - a2 / q) / (1 - c2 * b)) ** 2 * (1 + c1 * b) / (1 - c3 * b) / q
    df = 4 + (q + 2) / (q * rho - 1)
    # With one contrast, or a balanced design, the test is exact, and the general form is 0/0.
    exact = np.isclose(a1, q * a2, rtol=1e-9, atol=0)
    return np.where(exact, 2 * q / a2, df), np.where(exact, 1, df * (1 - a2 / q) / (df - 2))


def _contributions(
    sample: Sample, coefficients: Floats, phi: Floats, ratio: Floats, residual: Floats
) -> Contributions:
    layouts, person = sample.layouts, sample.layouts.of_person
    fitted = np.tensordot(coefficients, layouts.rows, (1, 2)) * layouts.repeats
    errors = sample.totals - fitted[:, person]
    sums = layouts.centres * layouts.sizes[:, None]
    shrinkage = ratio[:, None] / (1 + ratio[:, None] * layouts.sizes)
    shared = (shrinkage[:, person] * errors.sum(axis=2))[..., None] * sums[person]
    products = (layouts.rows * layouts.repeats[..., None]).swapaxes(1, 2) @ layouts.rows
    information = products - shrinkage[..., None, None] * (sums[:, :, None] * sums[:, None])
    return Contributions(
        (sample.by_column(errors) - shared) / residual[:, None, None],
        information / residual[:, None, None, None],
        phi,
    )
