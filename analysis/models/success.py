"""The logistic mixed model of success, and its trend over the discount factor."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.models.inference import finite, quoted, tukey_p
from analysis.models.likelihood import Floats
from analysis.models.logistic import ChiSquares, Comparison, compare_conditions, fit, prepare
from analysis.models.newton import maximise
from analysis.models.people import by_person, condition_names, require_dogs

SINGULAR_SD = 1e-4
QUADRATURE_NOTE = (
    "Participants differed very widely in their success. Laplace's approximation fails on such "
    "data, so the likelihood was integrated numerically."
)


@dataclass(frozen=True)
class ChiSquare:
    chi2: float
    df: int
    p: float


@dataclass(frozen=True)
class Logit:
    condition: str
    estimate: float | None
    se: float | None


@dataclass(frozen=True)
class LogitPair:
    """`a` minus `b` in log odds, with Tukey's adjusted p."""

    a: str
    b: str
    estimate: float
    se: float
    z: float
    p: float


@dataclass(frozen=True)
class SuccessModel:
    """What cannot be estimated is None, and `notes` says why."""

    conditions: list[Logit] = field(default_factory=list)
    participant_sd: float | None = None
    loglik: float | None = None
    wald: ChiSquare | None = None
    lrt: ChiSquare | None = None
    wald_quadrature: ChiSquare | None = None
    """The Wald test without Laplace's approximation, which rejects a little too often."""
    pairwise: list[LogitPair] = field(default_factory=list)
    separated: list[str] = field(default_factory=list)
    singular: bool = False
    mixed: bool = False
    quadrature: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trend:
    """The change in the log odds of success as the discount factor goes from 0 to 1."""

    conditions: list[str] = field(default_factory=list)
    slope: float | None = None
    se: float | None = None
    z: float | None = None
    p: float | None = None
    lrt: ChiSquare | None = None
    notes: list[str] = field(default_factory=list)


def fit_success(dogs: pd.DataFrame) -> SuccessModel:
    """Fit success ~ condition + (1 | participant) to a table with a row for each dog."""
    require_dogs(dogs)
    if dogs.empty:
        return SuccessModel(notes=["There are no dogs to analyse, so nothing can be estimated."])
    names = condition_names(dogs)
    people, taught, trained = head_counts(dogs)
    found = compare_conditions(people, taught, trained)
    estimated = int(np.isfinite(found.estimate).sum())
    pairs = zip(combinations(names, 2), found.pair_estimate[0], found.pair_se[0], strict=True)
    return SuccessModel(
        conditions=[
            Logit(name, finite(estimate), finite(se))
            for name, estimate, se in zip(names, found.estimate[0], found.se[0], strict=True)
        ],
        participant_sd=finite(found.participant_sd[0]),
        loglik=finite(found.loglik[0]) if estimated else None,
        wald=_chi_square(found.wald),
        lrt=_chi_square(found.lrt),
        wald_quadrature=_chi_square(
            compare_conditions(people, taught, trained, laplace=False).wald
        ),
        pairwise=[
            LogitPair(a, b, float(gap), float(se), float(gap / se), tukey_p(gap / se, estimated))
            for (a, b), gap, se in pairs
            if np.isfinite(se)
        ],
        separated=[name for name, flag in zip(names, found.separated[0], strict=True) if flag],
        singular=bool(found.participant_sd[0] < SINGULAR_SD),
        mixed=bool(found.has_variance[0]),
        quadrature=bool(found.quadrature[0]),
        notes=_notes(found, names, people[0], taught, trained),
    )


def fit_trend(dogs: pd.DataFrame, gammas: Mapping[str, float]) -> Trend:
    """Fit success ~ gamma + (1 | participant) to the conditions that `gammas` names."""
    require_dogs(dogs)
    dogs = dogs[dogs["condition"].isin(list(gammas))]
    names = condition_names(dogs)
    gamma = np.array([gammas[name] for name in names], dtype=float)
    if len(set(gamma)) < 3:
        return Trend(names, notes=["A trend needs data at three or more discount factors."])
    counts = prepare(*head_counts(dogs))
    if counts.people.sum() <= len(names):
        return Trend(names, notes=["With one participant a condition, no trend can be tested."])
    trained = gamma[(counts.people * counts.successes).sum(axis=2)[0] > 0]
    failed = gamma[(counts.people * (counts.dogs - counts.successes)).sum(axis=2)[0] > 0]
    if not (_reaches_above(trained, failed) and _reaches_above(failed, trained)):
        note = "Trained and failed dogs do not overlap in γ, so the trend has no finite estimate."
        return Trend(names, notes=[note])
    design = np.column_stack([np.ones_like(gamma), gamma])
    line, quadrature = fit(counts, design)
    flat = maximise(replace(counts, quadrature=quadrature), design[:, :1])
    if not (line.converged[0] and flat.converged[0]):
        return Trend(names, notes=["The trend's fit did not converge, so it is not reported."])
    slope, se = float(line.coefficients[0, 1]), float(np.sqrt(line.covariance[0, 1, 1]))
    lrt = ChiSquares(np.maximum(2 * (line.loglik - flat.loglik), 0), np.array([1]))
    p = float(chdtrc(1, (slope / se) ** 2))
    notes = [QUADRATURE_NOTE] if quadrature[0] else []
    return Trend(names, slope, se, slope / se, p, _chi_square(lrt), notes)


def _reaches_above(some: Floats, others: Floats) -> bool:
    return bool(some.max(initial=-np.inf) > others.min(initial=np.inf))


def head_counts(dogs: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    """A table of dogs as the three arguments of `compare_conditions`."""
    people = by_person(dogs, "success")
    outcomes, outcome = np.unique(people[["n", "total"]].to_numpy(), axis=0, return_inverse=True)
    heads = np.zeros((1, people["code"].max() + 1, len(outcomes)))
    np.add.at(heads[0], (people["code"].to_numpy(), outcome.ravel()), 1)
    return heads, outcomes[:, 0], outcomes[:, 1]


def _chi_square(test: ChiSquares) -> ChiSquare | None:
    if np.isnan(test.chi2[0]):
        return None
    return ChiSquare(float(test.chi2[0]), int(test.df[0]), float(test.p[0]))


def _notes(
    found: Comparison, names: list[str], people: Floats, taught: Floats, trained: Floats
) -> list[str]:
    successes = people @ trained
    if successes.sum() in (0, (people @ taught).sum()):
        which = "No" if successes.sum() == 0 else "Every"
        return [f"{which} dog was trained, so there is no variation in success to model or test."]
    notes = []
    if not found.converged[0]:
        notes.append("The fit did not converge, so what depends on it is not reported.")
    if len(names) == 1:
        notes.append("There is only one condition, so there are no conditions to compare.")
    if people.sum() == len(names):
        return [
            *notes,
            "With one participant a condition, a condition cannot be told apart from its "
            "participant, so there are no standard errors or tests.",
        ]
    notes += _separation_notes(found, names, successes)
    if not found.has_variance[0]:
        why = "taught one dog" if taught.max() == 1 else "trained either all of their dogs or none"
        notes.append(
            f"Every participant {why}, so the variance between participants cannot be estimated. "
            "Each participant counts once, in an ordinary logistic regression."
        )
    elif found.participant_sd[0] < SINGULAR_SD:
        notes.append(
            "The variance of success between participants was estimated as zero (a singular fit), "
            "so the estimates equal those of an ordinary logistic regression."
        )
    if found.quadrature[0]:
        notes.append(QUADRATURE_NOTE)
    return notes


def _separation_notes(found: Comparison, names: list[str], successes: Floats) -> list[str]:
    separated = found.separated[0]
    if not separated.any():
        return []
    causes = [
        f"{which} dog was trained in {quoted(np.array(names)[flags])}"
        for which, flags in (("no", successes == 0), ("every", separated & (successes > 0)))
        if flags.any()
    ]
    rest = (
        "The Wald test and the pairwise comparisons cover the other conditions only"
        if np.isfinite(found.wald.chi2[0])
        else "Too little remains for a Wald test or pairwise comparisons"
    )
    return [
        f"Because {' and '.join(causes)}, the log odds there have no finite estimate "
        f"(separation). {rest}; the likelihood-ratio test covers every condition."
    ]
