"""What must hold between rows and between tables. Each fault is named with its row."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.dataset.columns import Table
from analysis.dataset.model import StudySettings
from analysis.dataset.values import folded
from teaching.errors import InputError


def refuse(path: Path, rows: pd.DataFrame, faulty: ArrayLike, say: Callable[[Any], str]) -> None:
    """Raise for the first faulty row in the file, if there is one."""
    found = rows[pd.Series(faulty, index=rows.index, dtype=bool)]
    if len(found):
        first = next(found.nsmallest(1, "row").itertuples())
        others = f" ({len(found) - 1:,} more like it.)" * (len(found) > 1)
        raise InputError(f"{path}, row {first.row}: {say(first)}{others}")


def require_unique(path: Path, rows: pd.DataFrame, table: Table) -> None:
    key = list(table.key)

    def say(again: Any) -> str:
        values = [getattr(again, name) for name in key]
        earlier = rows["row"][(rows[key] == values).all(axis=1)].min()
        what = ", ".join(f"{name} {value}" for name, value in zip(key, values, strict=True))
        return f"{what} is already in row {earlier}. Remove the duplicate."

    refuse(path, rows, rows.duplicated(key), say)


def require_one_each(path: Path, rows: pd.DataFrame, column: str) -> None:
    """A person has one value of this column, such as one condition."""
    firsts = rows.drop_duplicates("participant").set_index("participant")

    def say(other: Any) -> str:
        first = firsts.loc[other.participant]
        return (
            f"participant {other.participant} has {column} {getattr(other, column)} here and "
            f"{first[column]} in row {first['row']}. A person has only one: correct the wrong "
            "row, or if these are two people, give each their own ID."
        )

    refuse(path, rows, rows[column] != rows["participant"].map(firsts[column]), say)


def require_one_spelling(path: Path, rows: pd.DataFrame, column: str) -> None:
    """Names that differ only in case or a final full stop could be one or two, so ask."""
    firsts = rows.drop_duplicates(column)
    plain = firsts[column].map(folded).str.rstrip(".")

    def say(later: Any) -> str:
        name = getattr(later, column)
        earlier = firsts[plain == folded(name).rstrip(".")].iloc[0]
        return (
            f"{column} {name!r} is nearly {earlier[column]!r} of row {earlier['row']}. "
            "Spell them alike if they are the same, or rename one."
        )

    refuse(path, firsts, plain.duplicated(), say)


def as_known(path: Path, rows: pd.DataFrame, column: str, names: Iterable[str]) -> pd.Categorical:
    """The column in the spelling and order of `names`, whatever its letter case."""
    names = list(dict.fromkeys(names))
    known = {folded(name): name for name in names} | {name: name for name in names}
    found = rows[column].map({s: known.get(s, known.get(folded(s))) for s in rows[column].unique()})
    refuse(
        path,
        rows,
        found.isna(),
        lambda row: f"{column} {getattr(row, column)!r} is not one of {', '.join(names)}.",
    )
    return pd.Categorical(found, categories=names)


def require_known_studies(
    path: Path, people: pd.DataFrame, studies: Mapping[str, StudySettings]
) -> None:
    cells = {(v, cell.name) for v, study in studies.items() for cell in study.design.cells}
    refuse(
        path,
        people,
        [
            pair not in cells
            for pair in zip(people["study_version"], people["condition"], strict=True)
        ],
        lambda row: (
            f"the export has no study version {row.study_version} with condition {row.condition}."
        ),
    )
    if "block_order" in people:
        orders = {(v, name or "") for v, study in studies.items() for name in study.design.orders}
        pairs = zip(people["study_version"], people["block_order"], strict=True)
        refuse(
            path,
            people,
            [pair not in orders for pair in pairs],
            lambda row: f"study version {row.study_version} has no order {row.block_order!r}.",
        )


def require_known_people(
    path: Path, rows: pd.DataFrame, people: pd.DataFrame, studies: Mapping[str, StudySettings]
) -> None:
    """Each row is a known person's, and has their condition or one that they were to meet."""
    assigned = people.set_index("participant")["condition"]
    places = assigned.index.get_indexer(pd.Index(rows["participant"]))
    refuse(
        path,
        rows,
        places < 0,
        lambda row: f"participant {row.participant} is not in the participants table.",
    )
    names = rows["condition"].cat.categories
    allowed = np.zeros((len(people), len(names)), dtype=bool)
    groups: Any = people.groupby(["study_version", "condition"], observed=True).indices
    for (version, cell), who in groups.items():
        met = {cell, *(each.condition for each in studies[version].design.schedule(cell))}
        allowed[who] = names.isin(met)
    refuse(
        path,
        rows,
        ~allowed[places, rows["condition"].cat.codes.to_numpy()],
        lambda row: (
            f"participant {row.participant} has condition {row.condition} here and "
            f"{assigned[row.participant]} in the participants table. Correct one of them."
        ),
    )
