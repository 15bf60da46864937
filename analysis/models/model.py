"""Fit a formula to a table. Every model has a random intercept for each participant."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from analysis.models.effects import Effect, Fitted
from analysis.models.explanation import adjustment, limits, method
from analysis.models.formula import Crossing, Formula, parse_formula, term_name
from analysis.models.inference import finite
from analysis.models.methods import infer
from analysis.models.table import Observations, complete_rows, observe

PERFECT_F = 1e9
"""Past this there was no error left to divide by."""


@dataclass(frozen=True)
class Term:
    """A term's test, which has `chi2` or `F`. Where there is no test, `p` is None."""

    term: str
    test: str | None = None
    chi2: float | None = None
    F: float | None = None
    df1: int | None = None
    df2: float | None = None
    p: float | None = None

    def to_json(self) -> dict[str, Any]:
        if self.chi2 is None:
            return {key: value for key, value in vars(self).items() if key != "chi2"}
        return {
            "term": self.term,
            "test": self.test,
            "chi2": self.chi2,
            "df": self.df1,
            "p": self.p,
        }


@dataclass(frozen=True, eq=False)
class Model:
    """What cannot be estimated is None, or NaN in a table, and `notes` says why."""

    formula: str
    outcome: str
    binary: bool = False
    """Whether the outcome is yes or no, so that means and effects are shares."""
    people: int = 0
    rows: int = 0
    tests: list[Term] = field(default_factory=list)
    means: dict[str, pd.DataFrame] = field(default_factory=dict)
    """For each term, a column for each of its variables, then `estimate`, `low` and `high`."""
    effects: list[Effect] = field(default_factory=list)
    participant_sd: float | None = None
    residual_sd: float | None = None
    loglik: float | None = None
    method: str = ""
    """Sentences for a paper's Method."""
    notes: list[str] = field(default_factory=list)
    data: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The rows and columns that it was fitted to."""

    @property
    def terms(self) -> pd.DataFrame:
        table = pd.DataFrame(map(asdict, self.tests), columns=list(asdict(Term(""))))
        return table.astype(dict.fromkeys(["chi2", "F", "df1", "df2", "p"], float))

    def to_json(self) -> dict[str, Any]:
        apart = ("formula", "tests", "data")
        plain = {key: value for key, value in vars(self).items() if key not in apart}
        return {
            "model": self.formula,
            "terms": [term.to_json() for term in self.tests],
            **plain,
            "effects": list(map(asdict, self.effects)),
            "means": {
                term: table.astype(object).where(table.notna(), None).to_dict("records")
                for term, table in self.means.items()
            },
        }


def fit_model(table: pd.DataFrame, formula: str) -> Model:
    """Fit a formula, such as "success ~ scanner * learner + dog", to a table with `participant`.

    An outcome of 0 and 1, or yes and no, gets a logistic model, and any other a linear one.
    """
    return fit_and_describe(table, parse_formula(formula))[0]


def fit_and_describe(table: pd.DataFrame, formula: Formula) -> tuple[Model, Fitted | None]:
    rows = complete_rows(table, formula)
    if rows.empty:
        return unfitted(formula, "No row has a value in every column of the model."), None
    seen = observe(rows, formula)
    if seen.constant:
        return unfitted(formula, "The outcome never varies, so there is nothing to model."), None
    fitted = fit_observations(seen)
    fit, layouts = fitted.inference.fit, seen.sample.layouts
    tests = [term_test(fitted, term) for term in formula.terms]
    untested = [test.term for test in tests if test.p is None]
    known = layouts.between_df > 0
    described = f"{method(fitted, untested)} {adjustment(fitted)}"
    model = Model(
        formula=formula.text,
        outcome=str(formula.outcome),
        binary=seen.binary,
        people=len(layouts.of_person),
        rows=seen.rows,
        tests=tests,
        means={term_name(term): fitted.means(term) for term in formula.terms},
        effects=[effect for term in formula.terms for effect in fitted.effects(term)],
        participant_sd=float(fit.participant_sd[0]) if known and layouts.repeated else None,
        residual_sd=float(fit.residual_sd[0]) if known and fit.residual_sd is not None else None,
        loglik=None if fit.loglik is None else float(fit.loglik[0]),
        method=described.strip() if len(untested) < len(tests) else "",
        notes=limits(fitted, seen, len(table), untested),
        data=rows,
    )
    return model, fitted


def unfitted(formula: Formula, reason: str) -> Model:
    tests = [Term(term_name(term)) for term in formula.terms]
    return Model(formula.text, str(formula.outcome), tests=tests, notes=[reason])


def fit_observations(seen: Observations) -> Fitted:
    *_, (_, inference) = infer(seen.sample, seen.binary)
    return Fitted(seen.coding, inference)


def term_test(fitted: Fitted, term: Crossing) -> Term:
    name, hypothesis = term_name(term), fitted.coding.hypothesis(term)
    if not (df1 := len(hypothesis)):
        return Term(name)
    statistic, df2, p = (float(each[0]) for each in fitted.inference.test(hypothesis))
    if np.isnan(p):
        return Term(name)
    test = fitted.inference.name(hypothesis)
    if np.isinf(df2):
        return Term(name, test, chi2=statistic * df1, df1=df1, p=p)
    return Term(name, test, None, statistic if statistic < PERFECT_F else None, df1, finite(df2), p)
