"""Per-person sums, which are all that a model with one random intercept needs."""

import pandas as pd

from analysis.models.inference import listed
from teaching.errors import InputError


def require_dogs(dogs: pd.DataFrame, *more: str) -> None:
    """Refuse a table that would give a wrong fit and no error."""
    needed = ["participant", "condition", "success"]
    if missing := [name for name in (*needed, *more) if name not in dogs]:
        raise InputError(f"The table of dogs has no column {listed(missing)}.")
    faults = {f"{name} is empty": dogs[name].isna() for name in needed}
    faults["success is not 0 or 1"] = ~dogs["success"].isin([0, 1])
    for name in more:
        number = pd.to_numeric(dogs[name], errors="coerce")
        faults[f"{name} is not a number"] = (dogs["success"] == 1) & number.isna()
    first = dogs.groupby("participant", observed=True)["condition"].transform("first")
    faults["the participant is in a second condition"] = dogs["condition"] != first
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"At index {rows.idxmax()} of the table of dogs, {fault}.")


def condition_names(table: pd.DataFrame) -> list[str]:
    """The conditions that have rows: in the order of a categorical column, or else sorted."""
    present = pd.Categorical(table["condition"]).remove_unused_categories()
    return [str(name) for name in present.categories]


def by_person(dogs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row a person: `code` (the condition's place in `condition_names`), `n`, `total`, `var`."""
    codes = pd.Categorical(dogs["condition"]).remove_unused_categories().codes
    values = pd.Series(dogs[column].to_numpy(dtype=float))
    people = values.groupby([codes, pd.factorize(dogs["participant"])[0]]).agg(
        n="count", total="sum", var="var"
    )
    return people.rename_axis(["code", "person"]).reset_index().fillna({"var": 0.0})
