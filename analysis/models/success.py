"""The paper's model of success: the formula success ~ condition, with its log odds."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.models.dogs import CONDITION, checked_dogs
from analysis.models.effects import Fitted, pair_weights, pairs_family
from analysis.models.explanation import method, why_rates
from analysis.models.formula import Formula
from analysis.models.inference import finite, quoted
from analysis.models.laplace import laplace_peak
from analysis.models.logistic import WALD, integrated_peak
from analysis.models.methods import FEWEST_FOR_LOGISTIC, SINGULAR_SD
from analysis.models.model import Term, fit_observations, term_test
from analysis.models.newton import Peak
from analysis.models.sample import Sample
from analysis.models.table import Observations, level_names, observe

FORMULA = Formula.one_way("success", CONDITION)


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
    """`a` minus `b`: in log odds where both have them, and as a `difference` of rates.

    `p` and the difference's interval are adjusted for all the pairs.
    """

    a: str
    b: str
    estimate: float | None
    se: float | None
    z: float | None
    p: float
    difference: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class SuccessModel:
    """What cannot be estimated is None, and `notes` says why."""

    test: Term | None = None
    """The test to report. It holds its level at this sample's size."""
    conditions: list[Logit] = field(default_factory=list)
    participant_sd: float | None = None
    loglik: float | None = None
    wald: ChiSquare | None = None
    lrt: ChiSquare | None = None
    wald_quadrature: ChiSquare | None = None
    pairwise: list[LogitPair] = field(default_factory=list)
    separated: list[str] = field(default_factory=list)
    singular: bool = False
    mixed: bool = False
    quadrature: bool = False
    laplace: "SuccessModel | None" = None
    """The paper's method, whose tests reject a true null hypothesis too often."""
    method: str = ""
    notes: list[str] = field(default_factory=list)


def fit_success(
    dogs: pd.DataFrame, *, within: bool = False, noun: str = "dog", successful: str = "trained"
) -> SuccessModel:
    """Fit success ~ condition + (1 | participant) to a table with a row for each dog.

    `within` lets a person be in several conditions. `noun` and `successful` word the notes.
    """
    dogs = checked_dogs(dogs, within)
    if dogs.empty:
        return SuccessModel(notes=["There is nobody to analyse, so nothing can be estimated."])
    seen, names = observe(dogs, FORMULA), level_names(dogs["condition"])
    by_condition = dogs["success"].astype(float).groupby(dogs["condition"], observed=True)
    rates = dict(zip(names, by_condition.mean(), strict=True))
    separated = [name for name in names if rates[name] in (0, 1)]
    empty = SuccessModel(
        conditions=[Logit(name, None, None) for name in names], separated=separated
    )
    if seen.constant:
        which = "Every" if rates[names[0]] else "No"
        note = f"{which} {noun} was {successful}, so success has no variation to model or test."
        return replace(empty, notes=[note])

    # A condition with one kind of outcome has an infinite logit, where it adds nothing to the
    # log-likelihood. It leaves the full fit, and stays in the null model.
    rest = dogs[~by_condition.transform("mean").isin([0, 1])]
    kept = seen if not separated else observe(rest, FORMULA) if len(rest) else None
    model = (kept and _log_odds(empty, seen, kept, integrated_peak)) or empty
    if kept and kept.sample.layouts.repeated and not seen.coding.within.any():
        model = replace(model, laplace=_log_odds(empty, seen, kept, laplace_peak))
    fitted = fit_observations(seen)
    model = _tested(replace(model, quadrature=model.mixed), fitted, names)
    return replace(model, notes=_notes(model, fitted, seen, rates, noun, successful))


def _log_odds(
    empty: SuccessModel, seen: Observations, kept: Observations, climb: Callable[[Sample], Peak]
) -> SuccessModel | None:
    """The textbook analysis, with tests only where each condition has enough people for them."""
    peak, layouts = climb(kept.sample), kept.sample.layouts
    if not peak.converged[0]:
        return None
    names = [each.condition for each in empty.conditions if each.condition not in empty.separated]
    rows = kept.coding.grid({CONDITION: np.arange(len(names), dtype=float)})[:, 0]
    replicated = layouts.between_df > 0
    logits, covariance = (
        rows @ peak.parameters[0, :-1],
        rows @ peak.covariance[0, :-1, :-1] @ rows.T,
    )
    errors = np.sqrt(np.diag(covariance)) * (1 if replicated else np.nan)
    own = {
        n: Logit(n, float(b), finite(se)) for n, b, se in zip(names, logits, errors, strict=True)
    }
    sd = float(peak.parameters[0, -1]) if layouts.repeated and replicated else None
    model = replace(
        empty,
        conditions=[own.get(each.condition, each) for each in empty.conditions],
        participant_sd=sd,
        loglik=float(peak.loglik[0]),
        singular=sd is not None and sd < SINGULAR_SD,
        mixed=layouts.repeated,
    )
    if seen.sample.layouts.smallest_group < FEWEST_FOR_LOGISTIC or seen.coding.within.any():
        return model
    if len(names) > 1:
        weights = pair_weights(len(names))
        gaps, ses = weights @ logits, np.sqrt(((weights @ covariance) * weights).sum(axis=1))
        ps = pairs_family([len(names)]).p(gaps / ses, np.array(np.inf))
        numbers = np.column_stack([gaps, ses, gaps / ses, ps]).tolist()
        pairs = [LogitPair(*ab, *x) for ab, x in zip(combinations(names, 2), numbers, strict=True)]
        effects = peak.parameters[0, 1:-1]
        wald = effects @ np.linalg.solve(peak.covariance[0, 1:-1, 1:-1], effects)
        model = replace(model, pairwise=pairs, wald=_chi_square(float(wald), len(effects)))
    if len(empty.conditions) > 1 and layouts.repeated == seen.sample.layouts.repeated:
        model = replace(model, lrt=likelihood_ratio(peak.loglik[0], seen.sample, climb))
    return model


def likelihood_ratio(
    loglik: float, sample: Sample, climb: Callable[[Sample], Peak] = integrated_peak
) -> ChiSquare | None:
    """Against the model with only an intercept."""
    full = sample.layouts
    flat = replace(full, rows=full.rows[..., :1], within=full.within[:1], numeric=full.numeric[:1])
    null = climb(replace(sample, layouts=flat))
    df = len(full.within) - 1
    return _chi_square(max(2 * (loglik - null.loglik[0]), 0), df) if null.converged[0] else None


def _chi_square(chi2: float, df: int) -> ChiSquare:
    return ChiSquare(float(chi2), df, float(chdtrc(df, chi2)))


def _tested(model: SuccessModel, fitted: Fitted, names: list[str]) -> SuccessModel:
    """Put the tests that suit this sample in the place of the textbook's."""
    test = term_test(fitted, (CONDITION,))
    if test.p is None:
        return replace(model, wald=None, lrt=None, pairwise=[])
    points = {CONDITION: np.arange(len(names), dtype=float)}
    found = fitted.differences(points, pair_weights(len(names)), pairs_family([len(names)]))
    odds = {(each.a, each.b): (each.estimate, each.se, each.z) for each in model.pairwise}
    if fitted.logistic:
        value, se, _ = found.model
        numbers = (tuple(map(finite, each)) for each in zip(value, se, value / se, strict=True))
        odds = dict(zip(combinations(names, 2), numbers, strict=True))  # type: ignore[arg-type]
    pairs = [
        LogitPair(*pair, *odds.get(pair, (None, None, None)), float(p), *map(finite, rates))
        for pair, *rates, p in zip(combinations(names, 2), *found[:4], strict=True)
        if np.isfinite(p)
    ]
    wald, lrt = model.wald, model.lrt
    if fitted.logistic and test.test != WALD:
        wald, lrt = wald and replace(wald, p=test.p), None
    return replace(
        model,
        test=test,
        wald=wald,
        wald_quadrature=wald,
        lrt=lrt,
        pairwise=pairs,
        method=method(fitted),
    )


def _notes(
    model: SuccessModel,
    fitted: Fitted,
    seen: Observations,
    rates: dict[str, float],
    noun: str,
    successful: str,
) -> list[str]:
    if seen.sample.layouts.between_df <= 0 and len(rates) > 1:
        return [
            "With one participant a condition, a condition cannot be told apart from its "
            "participant, so there are no standard errors or tests."
        ]
    notes = []
    if model.separated:
        causes = [
            f"{which} {noun} was {successful} in {quoted(names)}"
            for which, rate in (("no", 0), ("every", 1))
            if (names := [name for name in rates if rates[name] == rate])
        ]
        notes.append(
            f"Because {' and '.join(causes)}, the log odds there have no finite estimate "
            f"(separation){', so the rates themselves are compared' * bool(model.test)}."
        )
    if len(rates) == 1:
        notes.append("There is only one condition, so there are no conditions to compare.")
    elif not model.test:
        notes.append("Too few participants, or too alike, remain for a test of the conditions.")
    elif not fitted.logistic and not model.separated:
        notes.append(why_rates(fitted))
    if not seen.sample.layouts.repeated:
        why = "always succeeded or always failed" if seen.merged else f"had one {noun}"
        notes.append(
            f"Every participant {why}, so the variance between participants cannot be estimated, "
            "and each counts once."
        )
    elif model.singular and fitted.logistic:
        notes.append(
            "The variance of success between participants was estimated as zero (a singular fit), "
            "so the estimates equal those of an ordinary logistic regression."
        )
    return notes
