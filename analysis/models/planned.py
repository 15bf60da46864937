"""Carry out an analysis plan: its models, contrasts and equivalence tests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analysis.models.coding import Factor
from analysis.models.contrasts import model_of, weighted_points
from analysis.models.effects import Differences, Fitted
from analysis.models.formula import Formula, parse_formula
from analysis.models.inference import ALPHA, Family, finite, listed
from analysis.models.model import Model, fit_and_describe, unfitted
from analysis.models.plan import AnalysisPlan, Contrast, Equivalence
from analysis.models.table import as_numbers, require_columns
from teaching.errors import InputError

CORRECTIONS = {
    "holm": "adjusted by Holm’s method",
    "bonferroni": "adjusted by Bonferroni’s method",
    "none": "not adjusted",
}


@dataclass(frozen=True)
class Comparison:
    """A contrast or equivalence test, in the outcome's units. If `p` is None, see `note`."""

    name: str
    outcome: str
    term: str
    compares: str
    """The weighted levels, as "live − hidden"."""
    binary: bool = False
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    """A contrast's interval is at 95%, and an equivalence test's at 90%. Neither is adjusted."""
    p: float | None = None
    p_unadjusted: float | None = None
    bounds: tuple[float, float] | None = None
    """With these, a small `p` shows that the difference lies between them."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    models: list[Model] = field(default_factory=list)
    contrasts: list[Comparison] = field(default_factory=list)
    equivalence: list[Comparison] = field(default_factory=list)
    method: str = ""
    """Sentences on the contrasts and equivalence tests. Each model has its own."""


Fits = Mapping[Formula, tuple[Model, Fitted | None]]


def carry_out(
    plan: AnalysisPlan, tables: Sequence[pd.DataFrame], barred: Mapping[str, str] | None = None
) -> Findings:
    """Whatever the plan or the data rule out is given its reason, and stops nothing else.

    `barred` says why each of some columns may not be used.
    """
    fits: dict[Formula, tuple[Model, Fitted | None]] = {}
    models = []
    for text in plan.models:
        formula = None
        try:
            formula = parse_formula(text)
            table = table_for(formula, tables, barred or {})
            # Declared columns were checked with the study, so this is no slip of spelling.
            if missing := [name for name in formula.columns if name not in table]:
                raise InputError(f"“{text}” was not fitted: the data have no {listed(missing)}.")
            fits[formula] = fit_and_describe(table, formula)
        except InputError as error:
            if formula is None:
                models.append(Model(text, text.partition("~")[0].strip(), notes=[str(error)]))
                continue
            fits[formula] = unfitted(formula, str(error)), None
        models.append(fits[formula][0])
    contrasts = _corrected([_compare(each, fits) for each in plan.contrasts], plan.correction)
    equivalence = [_compare(each, fits) for each in plan.equivalence]
    untested = {
        name: ()
        for name, found in (("contrasts", contrasts), ("equivalence", equivalence))
        if all(each.p is None for each in found)
    }
    return Findings(models, contrasts, equivalence, planned_tests(plan.model_copy(update=untested)))


def table_for(
    formula: Formula, tables: Sequence[pd.DataFrame], barred: Mapping[str, str]
) -> pd.DataFrame:
    """The first table that has every column, or else the one that lacks the fewest."""
    if name := next((each for each in formula.columns if each in barred), None):
        raise InputError(f"“{formula.text}” was not fitted: {barred[name]}")
    return min(tables, key=lambda table: sum(name not in table for name in formula.columns))


def planned_tests(plan: AnalysisPlan, done: bool = True) -> str:
    """For the Method or, if they are not yet `done`, for a preregistration."""
    were, tested = ("were", "tested") if done else ("will be", "will test")
    sentences = []
    if (count := len(plan.contrasts)) > 1:
        correction = CORRECTIONS[plan.correction]
        sentences.append(f"The p values of the {count} planned contrasts {were} {correction}.")
    if plan.equivalence:
        sentences.append(
            f"We {tested} equivalence by two one-sided tests against the stated bounds, in the "
            "outcome’s own units, which is to ask whether the 90% interval lies between them."
        )
    return " ".join(sentences)


def check_plan(
    plan: AnalysisPlan,
    columns: Collection[str],
    levels: Mapping[str, Sequence[str]],
    options: Mapping[str, Sequence[str]],
) -> None:
    """Refuse a plan that the data to come cannot meet. `options` are those of each question."""
    formulas = [parse_formula(text) for text in plan.models]
    for formula in formulas:
        require_columns(formula.columns, sorted(columns), f"“{formula.text}”")
        outcome = formula.outcome.column
        if possible := {**options, **levels}.get(outcome):
            as_numbers(pd.DataFrame({outcome: possible}), formula.outcome)
        factors = [name for name in formula.columns[1:] if name in levels]
        if "condition" in factors and len(factors) > 1:
            raise InputError(
                f"In “{formula.text}”, condition is confounded with the factors that make it up. "
                "Use the one or the others."
            )
    for contrast in (*plan.contrasts, *plan.equivalence):
        formula = model_of(contrast, formulas)
        term = formula.term(contrast.term)
        # Only the data will show the levels of an answer or a kept parameter.
        if all(variable.column in levels for variable in term):
            weighted_points(contrast, formula, {v: levels[v.column] for v in term})
        if isinstance(contrast, Equivalence) and contrast.outcome == "success":
            _require_shares(contrast)


def _require_shares(test: Equivalence) -> None:
    if max(map(abs, test.bounds)) >= sum(x for x in test.balanced().values() if x > 0):
        raise InputError(f"The bounds of “{test.name}” are shares: write 0.1 for 10 points.")


def _compare(contrast: Contrast, fits: Fits) -> Comparison:
    bounds = contrast.bounds if isinstance(contrast, Equivalence) else None
    blank = Comparison(
        contrast.name, contrast.outcome, contrast.term, contrast.written_out(), bounds=bounds
    )
    try:
        formula = model_of(contrast, list(fits))
        model, fitted = fits[formula]
        if fitted is None:
            return replace(blank, note=" ".join(model.notes))
        scales = fitted.coding.scales.items()
        levels = {v: scale.levels for v, scale in scales if isinstance(scale, Factor)}
        points, weights = weighted_points(contrast, formula, levels)
        if isinstance(contrast, Equivalence) and model.binary:
            _require_shares(contrast)
    except InputError as error:
        return replace(blank, note=str(error))
    blank = replace(blank, binary=model.binary)
    if not np.abs(weights @ fitted.coding.grid(points).mean(axis=1)).max() > 1e-9:
        return replace(blank, note="The data have no variation in what it compares.")
    found = fitted.differences(points, weights, Family(), 2 * ALPHA if bounds else ALPHA)
    blank = replace(blank, estimate=float(found.estimate[0]))
    if bounds and model.binary and not fitted.logistic:
        return replace(blank, note="The outcomes are too few or too one-sided to show equivalence.")
    if (p := finite(_two_one_sided(found, bounds) if bounds else found.p[0])) is None:
        return replace(
            blank, note="There are too few participants, or they are too alike, to test."
        )
    return replace(blank, low=finite(found.low[0]), high=finite(found.high[0]), p=p, p_unadjusted=p)


def _two_one_sided(found: Differences, bounds: tuple[float, float]) -> float:
    value, se, df = (each[0] for each in found.natural)
    return float(stdtr(df, -min(value - bounds[0], bounds[1] - value) / se))


def _corrected(contrasts: list[Comparison], correction: str) -> list[Comparison]:
    """One that could not be tested still counts, since it was planned."""
    ps = np.array([1.0 if each.p is None else each.p for each in contrasts])
    if correction == "bonferroni":
        ps *= len(ps)
    elif correction == "holm":
        order = np.argsort(ps)
        ps[order] = np.maximum.accumulate(ps[order] * np.arange(len(ps), 0, -1))
    return [
        each if each.p is None else replace(each, p=min(float(p), 1.0))
        for each, p in zip(contrasts, ps, strict=True)
    ]
