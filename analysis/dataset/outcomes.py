"""Read one CSV of rounds, from any source."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.dataset import consistency
from analysis.dataset.columns import PARTICIPANTS, Table
from analysis.dataset.model import UNNAMED, Dataset, StudySettings
from analysis.dataset.spreadsheet import read_headings
from analysis.dataset.tables import outcomes
from analysis.dataset.values import folded, read_table
from teaching.errors import InputError
from teaching.tasks.factors import EVERYONE, MAX_CONDITIONS
from teaching.tasks.kinds import DEFAULT_ID, Kind, built_in_kind

PERSONS = ("excluded", "is_test", "simulated")


def read_outcomes(path: Path, study: StudySettings | None, needs_condition: bool) -> Dataset:
    kind = study.design.kind if study else _kind_of(path)
    table = outcomes(kind, needs_condition)
    return dataset_of(path, read_table(path, table, with_others=True), table, study)


def dataset_of(
    path: Path, rounds: pd.DataFrame, table: Table, study: StudySettings | None
) -> Dataset:
    """Check the rows of a table of `outcomes`, and find the participants that they imply."""
    kind = study.design.kind if study else _kind_of(path)
    if rounds.empty:
        raise InputError(f"{path} has a header and no rows.")
    absent = {"condition": EVERYONE} | dict.fromkeys(PERSONS, False)
    rounds = rounds.assign(**{name: cell for name, cell in absent.items() if name not in rounds})
    names = _condition_names(path, rounds["condition"])
    rounds["condition"] = consistency.as_known(path, rounds, "condition", names)
    consistency.require_one_spelling(path, rounds, "condition")
    consistency.require_one_spelling(path, rounds, "participant")
    is_within = _is_within(rounds)
    for column in (*["condition"] * (not is_within), *PERSONS):
        consistency.require_one_each(path, rounds, column)
    consistency.require_unique(path, rounds, table)
    consistency.refuse(
        path,
        rounds,
        rounds["success"] & rounds["steps"].isna(),
        lambda row: (
            f"steps has no value. Only a {kind.nouns.round} that was not {kind.nouns.successful} "
            "can do without."
        ),
    )
    rounds = rounds.sort_values(list(table.key), ignore_index=True)
    people = _people(path, rounds, is_within)
    simulated = bool(rounds["simulated"].any())
    return Dataset(path, path.stem, people, rounds, study=study, simulated=simulated)


def _kind_of(path: Path) -> Kind:
    usual = built_in_kind(DEFAULT_ID)
    headings = read_headings(path, outcomes(usual))
    return UNNAMED if usual.keys.round not in headings and UNNAMED.keys.round in headings else usual


def _is_within(rounds: pd.DataFrame) -> bool:
    """One person in two conditions is a slip. Most people in several is a design."""
    met = rounds.drop_duplicates(["participant", "condition"])["participant"].value_counts()
    return bool((met > 1).sum() > max(1, len(met) / 2))


def _people(path: Path, rounds: pd.DataFrame, is_within: bool) -> pd.DataFrame:
    people = rounds.drop_duplicates("participant", ignore_index=True)
    if len(people) > PARTICIPANTS.max_rows:
        raise InputError(
            f"{path} has {len(people):,} participants, and the limit is {PARTICIPANTS.max_rows:,}."
        )
    people = people[["participant", "condition", *PERSONS, "row"]].assign(
        exclusion_reason=np.where(people["excluded"], "researcher", "")
    )
    return (
        people.assign(condition=pd.Categorical([EVERYONE] * len(people))) if is_within else people
    )


def _condition_names(path: Path, cells: "pd.Series[str]") -> list[str]:
    """The commonest spelling of each, sorted, so that the order of the rows does not matter."""
    counts = cells.value_counts()
    rarest_first = sorted(counts.index, key=lambda name: (counts[name], name))
    names = sorted({folded(name): name for name in rarest_first}.values(), key=str.casefold)
    if all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names):
        names.sort(key=float)
    if len(names) > MAX_CONDITIONS:
        raise InputError(
            f"{path} has {len(names):,} conditions, and the limit is {MAX_CONDITIONS}. "
            "Is the right column called condition?"
        )
    return names
