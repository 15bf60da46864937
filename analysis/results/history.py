"""How the study was run: its versions and waves, and what changed after launch."""

import platform
from importlib.metadata import version

import pandas as pd

from analysis.dataset.model import Dataset
from analysis.models.inference import listed

LIBRARIES = ("pawlab", "numpy", "scipy", "pandas", "matplotlib")


def software_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}


def version_table(dataset: Dataset, people: pd.DataFrame) -> pd.DataFrame:
    """How many participants each wave and study version contributes."""
    if not dataset.studies:
        return pd.DataFrame()
    counted = people.assign(assigned=True, analysed=people["exclusion_reason"] == "")
    table = counted.groupby(["wave", "study_version"])[["assigned", "analysed"]].sum().reset_index()
    blind = [bool(dataset.studies[name].document.get("blind")) for name in table["study_version"]]
    return table.assign(blind=blind)


def change_table(dataset: Dataset) -> pd.DataFrame:
    """What changed in the waves analysed once they had launched, and any unblinding of them."""
    if (changes := dataset.changes) is None:
        return pd.DataFrame()
    in_sample = changes["wave"].isin(["", *dataset.participants["wave"].unique()])
    matters = (changes["enrolled"] > 0) | (changes["action"] == "unblind")
    return changes[in_sample & matters].drop(columns="row").reset_index(drop=True)


def history_notes(dataset: Dataset, versions: pd.DataFrame, changes: pd.DataFrame) -> list[str]:
    """What a reader must know before trusting the numbers, as sentences."""
    if dataset.waves is None:
        return []
    notes = []
    for column, what in (("study_version", "study versions"), ("wave", "waves")):
        counts = versions.groupby(column)["analysed"].sum()
        if len(counts := counts[counts > 0]) > 1:
            parts = listed(f"{name} (n = {count:,})" for name, count in counts.items())
            notes.append(f"The results pool {len(counts)} {what}: {parts}.")
    waves = dataset.waves[dataset.waves["wave"].isin(versions["wave"])]
    actions = changes["action"]
    entry = actions.where(actions.isin(["open", "pause", "close"])).groupby(changes["wave"]).ffill()
    unblindings = changes.assign(closed=entry == "close")[actions == "unblind"]
    for row in unblindings.to_dict("records"):
        when = "after entry closed" if row["closed"] else "before entry closed"
        what = f"Wave {row['wave']}" if len(waves) > 1 else "The dashboard"
        notes.append(f"{what} was unblinded {when}, with {row['enrolled']:,} enrolled.")
    if unblindings.empty and waves["unblinded"].any():
        notes.append("The dashboard was unblinded.")
    # Every study ends by closing. A reopening does count.
    if others := int((~actions.isin(["unblind", "close"])).sum()):
        number = "One change was" if others == 1 else f"{others:,} changes were"
        notes.append(f"{number} made to the study after launch.")
    if (waves["entry"] != "closed").any():
        notes.append("Entry had not been closed at export, so this is an interim analysis.")
    return notes
