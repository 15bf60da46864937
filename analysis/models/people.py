"""Per-person sums, which are all that a model with one random intercept needs."""

import pandas as pd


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
