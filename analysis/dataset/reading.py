"""Read an export, or one CSV of dogs, into checked tables."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.dataset import columns, consistency
from analysis.dataset.columns import OUTCOMES, PARTICIPANTS, Table
from analysis.dataset.consistency import refuse
from analysis.dataset.manifest import MANIFEST, read_manifest, study_file
from analysis.dataset.model import Dataset, StudySettings, actions_of
from analysis.dataset.public import withheld_options
from analysis.dataset.spreadsheet import read_cells
from analysis.dataset.values import folded, read_column
from teaching.errors import InputError

MAX_CONDITIONS = 50


def read_dataset(path: Path | str, *, allow_damage: bool = False) -> Dataset:
    """Read an export's folder, or a CSV with participant, condition, dog, success and steps.

    An export with other row counts or settings than it was written with is refused, unless
    `allow_damage` is set.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Name an export's folder, or a CSV file.")
    if path.is_file() and path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive. Unzip it, and name the folder.")
    if path.name in ("data", MANIFEST, "dataset_description.json") and (
        (path.parent / MANIFEST).is_file() and not (path / MANIFEST).is_file()
    ):
        path = path.parent
    return _read_export(path, allow_damage) if path.is_dir() else _read_outcomes(path)


def _read_table(path: Path, table: Table) -> pd.DataFrame:
    parts = defaultdict(list)
    for cells in read_cells(path, table):
        for column in table.columns:
            if column.name in cells:
                parts[column.name].append(read_column(path, column, cells[column.name]))
        parts["row"].append(cells.index.to_numpy())
    values = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    worded = {name: str for name, found in values.items() if found.dtype == object}
    return pd.DataFrame(values, copy=False).astype(worded)


def _in_order(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    return rows.sort_values(list(table.key), ignore_index=True)


def _read_outcomes(path: Path) -> Dataset:
    dogs = _read_table(path, OUTCOMES)
    if dogs.empty:
        raise InputError(f"{path} has a header and no rows.")
    names = _condition_names(path, dogs["condition"])
    dogs["condition"] = consistency.as_known(path, dogs, "condition", names)
    consistency.require_one_spelling(path, dogs, "condition")
    consistency.require_one_spelling(path, dogs, "participant")
    flags = [column.name for column in OUTCOMES.columns if column.optional]
    dogs = dogs.assign(**{flag: False for flag in flags if flag not in dogs})
    for column in ("condition", *flags):
        consistency.require_one_each(path, dogs, column)
    consistency.require_unique(path, dogs, OUTCOMES)
    refuse(
        path,
        dogs,
        dogs["success"] & dogs["steps"].isna(),
        lambda row: "steps has no value. Only a dog that was not trained can do without.",
    )
    dogs = _in_order(dogs, OUTCOMES)
    people = dogs.drop_duplicates("participant", ignore_index=True)
    if len(people) > PARTICIPANTS.max_rows:
        raise InputError(
            f"{path} has {len(people):,} participants, and the limit is {PARTICIPANTS.max_rows:,}."
        )
    people = people[["participant", "condition", *flags, "row"]].assign(
        exclusion_reason=np.where(people["excluded"], "researcher", "")
    )
    return Dataset(path, path.stem, people, dogs, simulated=bool(dogs["simulated"].any()))


def _condition_names(path: Path, cells: "pd.Series[str]") -> list[str]:
    """The commonest spelling of each, sorted, so that the order of the rows does not matter."""
    counts = cells.value_counts()
    rarest_first = sorted(counts.index, key=lambda name: (counts[name], name))
    names = sorted({folded(name): name for name in rarest_first}.values(), key=str.casefold)
    if len(names) > MAX_CONDITIONS:
        raise InputError(
            f"{path} has {len(names):,} conditions, and the limit is {MAX_CONDITIONS}. "
            "Is the right column called condition?"
        )
    return names


def _read_export(folder: Path, allow_damage: bool) -> Dataset:
    manifest = read_manifest(folder)
    studies = {version: _read_study(folder, version) for version in manifest.study_versions}
    tables = columns.tables(actions_of(studies.values()), manifest.public)
    found: dict[str, pd.DataFrame] = {}
    damage = []

    def damaged(fault: str, advice: str = "") -> None:
        damage.append(fault)
        if not allow_damage:
            raise InputError(f"{fault} Restore the file, or export again.{advice}")

    for version, study in studies.items():
        if study.content_hash != manifest.study_versions[version]:
            damaged(f"{folder / study_file(version)} has been edited since the export.")
    # Participants refer to waves, and the other tables to participants.
    for table in sorted(tables.values(), key=lambda table: table.name != "waves"):
        path = folder / table.file
        rows = _read_table(path, table)
        _resolve_names(path, table, rows, studies, found)
        consistency.require_unique(path, rows, table)
        found[table.name] = _in_order(rows, table)
        if len(rows) != (exported := manifest.row_counts.get(table.name, 0)):
            damaged(
                f"{path} has {len(rows):,} rows, and was exported with {exported:,}.",
                " To leave someone out, keep their rows and set excluded to 1 in participants.",
            )
    _settle_exclusions(folder / tables["participants"].file, found["participants"])
    _share_exclusions(folder / tables["dogs"].file, found["dogs"], found["participants"])
    return Dataset(
        folder,
        manifest.name,
        **found,
        studies=studies,
        simulated=manifest.simulated or bool(found["participants"]["simulated"].any()),
        public=manifest.public,
        software=manifest.software,
        damage=tuple(damage),
        withheld=withheld_options(studies.values(), found["survey"]) if manifest.public else {},
    )


def _resolve_names(
    path: Path,
    table: Table,
    rows: pd.DataFrame,
    studies: dict[str, StudySettings],
    earlier: dict[str, pd.DataFrame],
) -> None:
    """Spell each name as the study and the earlier tables do, and refuse one that they lack."""
    if "participant" not in rows:
        return
    conditions = (name for study in studies.values() for name in study.conditions)
    rows["condition"] = consistency.as_known(path, rows, "condition", conditions)
    if table.name == "participants":
        rows["wave"] = consistency.as_known(path, rows, "wave", earlier["waves"]["wave"]).astype(
            str
        )
        consistency.require_one_each(path, rows, "condition")
        consistency.require_known_studies(path, rows, studies)
        return
    consistency.require_known_people(path, rows, earlier["participants"])
    if "question" in rows:
        asked = (name for study in studies.values() for name in getattr(study, table.name))
        rows["question"] = consistency.as_known(path, rows, "question", asked).astype(str)


def _read_study(folder: Path, version: str) -> StudySettings:
    path = folder / study_file(version)
    try:
        return StudySettings.parse(version, path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is missing or damaged. Restore it, or export again.") from error


def _settle_exclusions(path: Path, people: pd.DataFrame) -> None:
    """An analyst may exclude someone by setting the flag alone."""
    unexplained = people["exclusion_reason"] == ""
    refuse(
        path,
        people,
        ~people["excluded"] & ~unexplained,
        lambda row: (
            f"excluded is 0, but exclusion_reason is {row.exclusion_reason}. "
            "Set excluded to 1, or empty the reason."
        ),
    )
    people.loc[people["excluded"] & unexplained, "exclusion_reason"] = "researcher"


def _share_exclusions(path: Path, dogs: pd.DataFrame, people: pd.DataFrame) -> None:
    """The participants table decides. A flag set on a dog alone would be ignored, so refuse it."""
    owners = people.set_index("participant").loc[dogs["participant"]]
    refuse(
        path,
        dogs,
        dogs["excluded"].to_numpy() & ~owners["excluded"].to_numpy(),
        lambda row: (
            f"excluded is 1 here, and 0 for {row.participant} in the participants table. "
            "Make the two agree."
        ),
    )
    for flag in ("excluded", "is_test"):
        dogs[flag] = owners[flag].to_numpy()
