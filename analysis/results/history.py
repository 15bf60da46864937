"""How the study was run: its versions and waves, its blinding, and what changed after launch."""

import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import pandas as pd

from analysis.dataset.changes import kind_of
from analysis.dataset.model import Dataset
from analysis.models.inference import listed
from analysis.wording import counted

LIBRARIES = ("pawlab", "numpy", "scipy", "pandas", "matplotlib")
STUDY_CHANGES = {
    "version": "the study file was edited",
    "target": "the target was changed",
    "retire": "a condition was retired",
    "restore": "a retired condition was restored",
    "pause": "entry was paused",
    "open": "entry was reopened",
    "keep out": "IDs were listed to be kept out",
    "let in": "listed IDs were let in again",
}


@dataclass(frozen=True)
class History:
    versions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What each wave and study version contributes."""
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What was done in the waves analysed once they had launched, and any unblinding of them."""
    notes: list[str] = field(default_factory=list)
    """What a reader must know before trusting the numbers, as sentences."""


def software_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}


def read_history(whole: Dataset, people: pd.DataFrame) -> History:
    """The history of the waves that `people` are in, which may be only some of the `whole`."""
    if whole.waves is None or whole.changes is None:
        return History()
    log = whole.changes[whole.changes["wave"].isin(["", *people["wave"].unique()])]
    log = log.assign(kind=list(map(kind_of, log["action"], log["wave"]))).drop(columns="row")
    changes = log[(log["enrolled"] > 0) | (log["action"] == "unblind")].reset_index(drop=True)
    real = whole.participants[~whole.participants["is_test"]]
    versions = _versions(people, _joined_blind(whole, real, changes))
    waves = whole.waves[whole.waves["wave"].isin(versions["wave"])]
    notes = list(_pooling(versions))
    for wave in log.loc[log["action"] == "unblind", "wave"]:
        name = f"Wave {wave}" if len(waves) > 1 else "The dashboard"
        notes += _unblinding(name, log[log["wave"] == wave], int((real["wave"] == wave).sum()))
    notes += _changes(changes)
    if (waves["entry"] != "closed").any():
        notes.append("Entry had not been closed at export, so this is an interim analysis.")
    return History(versions, changes, notes)


def run_blind(joined_blind: int, assigned: int) -> str:
    """For a table's cell.

    >>> run_blind(28, 28), run_blind(5, 28), run_blind(0, 28)
    ('yes', 'for 5 of 28', 'no')
    """
    if joined_blind in (0, assigned):
        return "yes" if joined_blind else "no"
    return f"for {joined_blind:,} of {assigned:,}"


def _joined_blind(whole: Dataset, real: pd.DataFrame, changes: pd.DataFrame) -> "pd.Series[str]":
    """A wave is blind from its first participant under a blind version until it is unblinded."""
    # A public export has no order of arrival, but its versions are listed oldest first.
    age = real["study_version"].map({name: place for place, name in enumerate(whole.studies)})
    arrivals = real.assign(order=real.get("assignment_order", age)).sort_values("order")
    blind = [name for name, study in whole.studies.items() if study.document.get("blind")]
    begun = arrivals["study_version"].isin(blind).groupby(arrivals["wave"]).cummax()
    unblinded = changes[changes["action"] == "unblind"].groupby("wave")["enrolled"].min()
    until = arrivals["wave"].map(unblinded.to_dict()).astype(float)
    ended = arrivals.groupby("wave").cumcount() >= until
    return arrivals.loc[begun & ~ended, "participant"]


def _versions(people: pd.DataFrame, joined_blind: "pd.Series[str]") -> pd.DataFrame:
    counts: dict[str, Any] = {
        "assigned": True,
        "analysed": people["exclusion_reason"] == "",
        "joined_blind": people["participant"].isin(joined_blind),
    }
    table = people.assign(**counts).groupby(["wave", "study_version"])[list(counts)].sum()
    return table.assign(blind=table["joined_blind"] == table["assigned"]).reset_index()


def _pooling(versions: pd.DataFrame) -> Iterator[str]:
    for column, what in (("study_version", "study versions"), ("wave", "waves")):
        counts = versions.groupby(column)["analysed"].sum()
        if len(counts := counts[counts > 0]) > 1:
            parts = listed(f"{name} (n = {count:,})" for name, count in counts.items())
            yield f"The results pool {len(counts)} {what}: {parts}."


def _unblinding(name: str, log: pd.DataFrame, enrolled: int) -> Iterator[str]:
    """From one wave's log, and how many enrolled in it in the end."""
    actions = list(log["action"])
    place = actions.index("unblind")
    then = int(log["enrolled"].iloc[place])
    entry = [action for action in actions[:place] if action in ("open", "pause", "close")]
    if enrolled > then:
        yield f"{name} was unblinded with {then:,} enrolled, and {enrolled - then:,} more joined."
    else:
        for_good = entry[-1:] == ["close"] and not {"open", "pause"} & set(actions[place:])
        when = "after entry closed" if for_good else "before entry closed"
        yield f"{name} was unblinded {when}, with {then:,} enrolled."
    if later := int((log["kind"].iloc[place:] == "inclusion").sum()):
        yield f"{counted(later, 'decision')} on whom to include came after that."


def _changes(changes: pd.DataFrame) -> Iterator[str]:
    # Every study ends by closing. A reopening does count.
    of_study = changes[(changes["kind"] == "study") & (changes["action"] != "close")]
    if made := Counter(of_study["action"]):
        number = "One change was" if made.total() == 1 else f"{made.total():,} changes were"
        parts = (STUDY_CHANGES.get(name, name) + _times(count) for name, count in made.items())
        yield f"{number} made to the study after launch: {listed(parts)}."
    if seen := changes.loc[changes["action"] == "resume link", "subject"].nunique():
        whose = counted(seen, "participant")
        yield f"While blind, the researchers got the link to the screens of {whose}."
    if (changes["action"] == "blind sheet").any():
        yield "While blind, the researchers downloaded a payment sheet, which shows each bonus."
    if restores := int((changes["kind"] == "backup").sum()):
        yield (
            f"The database was restored from a backup{_times(restores)}, "
            "which loses anything recorded after the backup was made."
        )


def _times(count: int) -> str:
    return {1: "", 2: " twice"}.get(count, f" {count:,} times")
