"""Take from a table what a formula names, or say why it cannot be done."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from analysis.models.coding import Coding, Factor, Number
from analysis.models.formula import Formula, Variable
from analysis.models.inference import listed
from analysis.models.sample import Floats, Indices, Sample, group_people
from teaching.errors import InputError

MAX_LEVELS = 100
MOST_POINTS = 12
_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


@dataclass(frozen=True)
class Observations:
    coding: Coding
    sample: Sample
    binary: bool
    rows: int
    merged: bool
    """Whether each person's rows were all alike, and so count once."""
    constant: bool


def complete_rows(table: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """The columns that a model needs, without the rows in which one of them is empty."""
    needed = ["participant", *formula.columns]
    require_columns(needed, list(map(str, table.columns)), f"“{formula.text}”")
    if twice := [name for name in needed if list(table.columns).count(name) > 1]:
        raise InputError(f"The table has two columns named {twice[0]}.")
    rows = table[needed]
    if rows["participant"].isna().any():
        raise InputError(f"At index {rows['participant'].isna().idxmax()}, participant is empty.")
    return rows[(rows.notna() & ~rows.isin([""])).all(axis=1)]


def require_columns(needed: list[str], present: list[str], user: str) -> None:
    for name in needed:
        if name not in present:
            close = get_close_matches(name, present, 1)
            hint = f"Did you mean {close[0]}?" if close else f"There are {listed(present)}."
            raise InputError(f"{user} needs a column {name}, and there is none. {hint}")


def observe(rows: pd.DataFrame, formula: Formula) -> Observations:
    """From the `complete_rows` of a table, of which there must be at least one."""
    person = pd.factorize(rows["participant"])[0]
    first = np.unique(person, return_index=True)[1]
    outcome = as_numbers(rows, formula.outcome)
    read = {variable: _predictor(rows, variable, first[person]) for variable in formula.predictors}
    coding = Coding(formula, {variable: scale for variable, (scale, _) in read.items()})
    values = np.column_stack([each for _, each in read.values()])
    alike = not coding.within.any() and (outcome == outcome[first[person]]).all()
    if merged := bool(alike and len(first) < len(rows)):
        person, outcome, values = person[first], outcome[first], values[first]
    cell = pd.DataFrame(values).groupby(list(range(len(read)))).ngroup().to_numpy()
    cells = dict(zip(read, values[np.unique(cell, return_index=True)[1]].T, strict=True))
    design = coding.matrix(cells)
    coding.require_estimable(cells, design)
    sample = group_people(
        person, cell.astype(np.intp), outcome, design, coding.within, coding.numeric
    )
    binary = bool(np.isin(outcome, (0, 1)).all())
    return Observations(coding, sample, binary, len(rows), merged, bool(np.ptp(outcome) == 0))


def level_names(column: "pd.Series[str]") -> list[str]:
    """The levels that have rows: in the order of a categorical column, or else sorted."""
    return [_level_name(level) for level in _levels(column).categories]


def _levels(column: "pd.Series[str]") -> "pd.Categorical[str]":
    return pd.Categorical(column).remove_unused_categories()


def _level_name(level: object) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _predictor(
    rows: pd.DataFrame, variable: Variable, own_first: Indices
) -> tuple[Factor | Number, Floats]:
    column = rows[variable.column].infer_objects()
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if not is_number and not isinstance(column.dtype, pd.CategoricalDtype):
        # Numbers with a slip among them are named as such, and never taken for levels.
        spellings = pd.Series(column.unique(), dtype=str)
        mostly = spellings.str.fullmatch(r"-?\d[\d.,]*").mean() > 0.5
        is_number = bool(mostly and pd.to_numeric(spellings, errors="coerce").isna().any())
    if variable.function == "log" or (is_number and not variable.function):
        values = as_numbers(rows, variable)
        points = np.unique(values)
        spread = float(values.std()) if len(points) > 1 else 0.0
        if len(points) > MOST_POINTS:
            points = np.unique(np.quantile(values, np.linspace(0, 1, 5)))
        within = bool((values != values[own_first]).any())
        return Number(float(values.mean()), spread, points, within), values
    names, values = level_names(column), _levels(column).codes.astype(float)
    if len(names) > MAX_LEVELS:
        raise InputError(
            f"{variable} has {len(names):,} different values, such as “{names[-1][:40]}”. As a "
            f"factor it may have {MAX_LEVELS}; as a number, all its values must be numbers."
        )
    return Factor(tuple(names), bool((values != values[own_first]).any())), values


def as_numbers(rows: pd.DataFrame, variable: Variable) -> Floats:
    column = given = rows[variable.column]
    if not pd.api.types.is_numeric_dtype(column):
        words = column.astype(str).str.strip().str.lower()
        column = pd.to_numeric(words.replace(_WORDS), errors="coerce")
    values = column.to_numpy(dtype=float, na_value=np.nan)
    faults = {"is not a number, or yes or no": ~(np.abs(values) < 1e100)}
    if variable.function == "log":
        faults["has no logarithm"] = values <= 0
    for fault, wrong in faults.items():
        if wrong.any():
            value = str(given.iloc[wrong.argmax()])[:40]
            raise InputError(f"The value “{value}” of {variable.column} {fault}.")
    return np.log(values) if variable.function == "log" else values
