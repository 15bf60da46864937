"""Read an export, or one CSV of rounds, into checked tables."""

from pathlib import Path

import pandas as pd

from analysis.dataset import consistency
from analysis.dataset.columns import Table
from analysis.dataset.consistency import refuse
from analysis.dataset.manifest import MANIFEST, read_manifest, study_file
from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.outcomes import read_outcomes
from analysis.dataset.tables import factor_levels, tables_of
from analysis.dataset.values import read_table
from teaching.errors import InputError


def read_dataset(
    path: Path | str,
    *,
    allow_damage: bool = False,
    study: StudySettings | None = None,
    needs_condition: bool = True,
) -> Dataset:
    """Read an export's folder, or a CSV with participant, condition, round, success and steps.

    An export with other row counts or settings than it was written with is refused, unless
    `allow_damage` is set. A CSV's column of rounds has the name that its `study` gives it.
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
    if path.is_dir():
        return _read_export(path, allow_damage)
    return read_outcomes(path, study, needs_condition)


def _read_export(folder: Path, allow_damage: bool) -> Dataset:
    manifest = read_manifest(folder)
    studies = {version: _read_study(folder, version) for version in manifest.study_versions}
    declared = tables_of(list(studies.values()), manifest.public)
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
    for name, table in sorted(declared.items(), key=lambda each: each[0] != "waves"):
        path = folder / table.file
        rows = read_table(path, table)
        _resolve_names(path, table, rows, studies, found)
        consistency.require_unique(path, rows, table)
        found[name] = rows = rows.sort_values(list(table.key), ignore_index=True)
        if len(rows) != (exported := manifest.row_counts.get(table.name, 0)):
            damaged(
                f"{path} has {len(rows):,} rows, and was exported with {exported:,}.",
                " To leave someone out, keep their rows and set excluded to 1 in participants.",
            )
    _settle_exclusions(folder / declared["participants"].file, found["participants"])
    _share_exclusions(folder / declared["rounds"].file, found["rounds"], found["participants"])
    return Dataset(
        folder,
        manifest.name,
        **found,  # type: ignore[arg-type]
        studies=studies,
        simulated=manifest.simulated or bool(found["participants"]["simulated"].any()),
        public=manifest.public,
        software=manifest.software,
        damage=tuple(damage),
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
    designs = [study.design for study in studies.values()]
    is_per_round = designs[-1].kind.keys.round in table.key
    names = (each.name for d in designs for each in (d.conditions if is_per_round else d.cells))
    rows["condition"] = consistency.as_known(path, rows, "condition", names)
    if table.name == "participants":
        waves = earlier["waves"]["wave"]
        rows["wave"] = consistency.as_known(path, rows, "wave", waves).astype(str)
        consistency.require_one_each(path, rows, "condition")
        consistency.require_known_studies(path, rows, studies)
        return
    consistency.require_known_people(path, rows, earlier["participants"], studies)
    if table.name == designs[-1].kind.keys.rounds:
        for name, levels in factor_levels(designs).items():
            known = consistency.as_known(path, rows, name, [*levels, ""])
            rows[name] = known.remove_categories("")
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


def _share_exclusions(path: Path, rounds: pd.DataFrame, people: pd.DataFrame) -> None:
    """The participants table decides. A flag set on a round alone would be lost, so refuse it."""
    owners = people.set_index("participant").loc[rounds["participant"]]
    refuse(
        path,
        rounds,
        rounds["excluded"].to_numpy() & ~owners["excluded"].to_numpy(),
        lambda row: (
            f"excluded is 1 here, and 0 for {row.participant} in the participants table. "
            "Make the two agree."
        ),
    )
    for flag in ("excluded", "is_test"):
        rounds[flag] = owners[flag].to_numpy()
