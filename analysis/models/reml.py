"""A linear model with a mean for each condition and one random intercept: REML and Kenward-Roger.

A person's n values split into their mean, with variance (residual + n * between) / n, and n - 1
contrasts with the residual variance alone. Every matrix in Kenward and Roger's (1997) formulas is
then diagonal, so the cost grows with the number of people and not with its square.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.models.likelihood import Floats


@dataclass(frozen=True)
class People:
    """Each person's condition, count and mean, and the squares summed within all people."""

    code: NDArray[np.intp]
    n: Floats
    mean: Floats
    within: float

    def total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.code, values), dtype=float)


@dataclass(frozen=True)
class LinearFit:
    means: Floats
    participant_var: float
    residual_var: float
    # The means' variances, as they are and as Kenward and Roger adjust them.
    variances: Floats
    adjusted: Floats
    # How `variances` change with each variance component, and the components' own covariance.
    slopes: Floats
    component_covariance: Floats

    def contrast(self, weights: Floats) -> tuple[float, float, float]:
        """The estimate, standard error and degrees of freedom of a weighted sum of means."""
        se = math.sqrt(weights**2 @ self.adjusted)
        return float(weights @ self.means), se, self._df_and_scale(weights[None, :])[0]

    def equal_means(self) -> tuple[float, float]:
        """F for the hypothesis that all means are equal, and its denominator df."""
        differences = np.diff(np.eye(len(self.means)), axis=0)
        gaps = differences @ self.means
        wald = gaps @ np.linalg.solve((differences * self.adjusted) @ differences.T, gaps)
        df, scale = self._df_and_scale(differences)
        return float(scale * wald / len(gaps)), df

    def _df_and_scale(self, contrasts: Floats) -> tuple[float, float]:
        q = len(contrasts)
        theta = contrasts.T @ np.linalg.solve((contrasts * self.variances) @ contrasts.T, contrasts)
        terms = theta[None, :, :] * self.slopes[:, None, :]
        a1 = np.einsum("rs,rii,sjj->", self.component_covariance, terms, terms)
        a2 = np.einsum("rs,rij,sji->", self.component_covariance, terms, terms)
        if math.isclose(a1, q * a2):
            # One contrast, or a balanced design: the test is exact, and the general form is 0/0.
            return float(2 * q / a2), 1.0
        b = (a1 + 6 * a2) / (2 * q)
        g = ((q + 1) * a1 - (q + 4) * a2) / ((q + 2) * a2)
        c1, c2, c3 = np.array([g, q - g, q + 2 - g]) / (3 * q + 2 * (1 - g))
        rho = ((1 - a2 / q) / (1 - c2 * b)) ** 2 * (1 + c1 * b) / (1 - c3 * b) / q
        df = 4 + (q + 2) / (q * rho - 1)
        return float(df), float(df * (1 - a2 / q) / (df - 2))


def fit_reml(people: People) -> LinearFit:
    """Fit by REML. Where nobody has two values, this is an ordinary analysis of variance."""
    repeated = people.n.max() > 1
    ratio = _best_ratio(people) if repeated else 0.0
    _, means, residual = _profile(people, ratio)

    spread = residual * (1 + people.n * ratio)
    # How `spread` changes with the residual variance and with the variance between people.
    loads = np.array([np.ones_like(spread), people.n][: 2 if repeated else 1])
    phi = 1 / people.total(people.n / spread)
    p = np.array([people.total(people.n * load / spread**2) for load in loads])
    q = np.array([[people.total(people.n * r * s / spread**3) for s in loads] for r in loads])
    p_phi_p = p[:, None, :] * phi * p[None, :, :]
    information = (loads / spread**2) @ loads.T + ((p_phi_p - 2 * q) * phi).sum(axis=2)
    information[0, 0] += (people.n - 1).sum() / residual**2
    covariance = 2 * np.linalg.inv(information)
    adjusted = phi + 2 * phi**2 * np.einsum("rs,rsc->c", covariance, q - p_phi_p)
    return LinearFit(means, ratio * residual, residual, phi, adjusted, phi**2 * p, covariance)


def _profile(people: People, ratio: float) -> tuple[float, Floats, float]:
    """The REML criterion, means and residual variance at a ratio of the two variances."""
    weights = people.n / (1 + people.n * ratio)
    precision = people.total(weights)
    means = people.total(weights * people.mean) / precision
    df = people.n.sum() - len(means)
    residual = (people.within + weights @ (people.mean - means[people.code]) ** 2) / df
    criterion = df * math.log(residual) + np.log1p(people.n * ratio).sum() + np.log(precision).sum()
    return float(criterion), means, float(residual)


def _best_ratio(people: People) -> float:
    # Unbalanced data can have two minima, so a wide grid chooses where to look, and then narrows.
    grid = np.concatenate([[0], np.geomspace(1e-3, 1e9, 49)])
    for _ in range(12):
        criteria = [_profile(people, ratio)[0] for ratio in grid]
        best = int(np.argmin(criteria))
        ratio = float(grid[best])
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 9)
    return ratio if min(criteria) < _profile(people, 0)[0] - 1e-9 else 0.0
