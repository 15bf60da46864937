"""The table that the paper's models take: a row for each dog, or other round."""

import pandas as pd

from analysis.models.formula import Variable
from analysis.models.inference import listed
from teaching.errors import InputError

CONDITION = Variable("condition")


def checked_dogs(dogs: pd.DataFrame, within: bool, *more: str) -> pd.DataFrame:
    """The table with its condition as a factor. Refuses one that would give a wrong fit."""
    needed = ["participant", "condition", "success"]
    if missing := [name for name in (*needed, *more) if name not in dogs]:
        raise InputError(f"The table of dogs has no column {listed(missing)}.")
    faults = {f"{name} is empty": dogs[name].isna() for name in needed}
    faults["success is not 0 or 1"] = ~dogs["success"].isin([0, 1])
    for name in more:
        number = pd.to_numeric(dogs[name], errors="coerce")
        faults[f"{name} is not a number"] = (dogs["success"] == 1) & number.isna()
    if not within:
        first = dogs.groupby("participant", observed=True)["condition"].transform("first")
        faults["the participant is in a second condition"] = dogs["condition"] != first
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"At index {rows.idxmax()} of the table of dogs, {fault}.")
    return dogs.assign(condition=pd.Categorical(dogs["condition"]))
