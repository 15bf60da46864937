"""Write a Psych-DS folder from records that arrive one person at a time."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib import metadata, resources
from pathlib import Path
from typing import Any, TextIO

from analysis.dataset import columns
from analysis.dataset.codebook import describe, readme
from analysis.dataset.columns import Table
from analysis.dataset.folder import staged
from analysis.dataset.manifest import FORMAT, MANIFEST, Manifest, checksum, study_file
from analysis.dataset.model import StudySettings, actions_of
from analysis.dataset.text import protect

Row = Mapping[str, Any]
"""Values by column name. Other keys are ignored."""

Trial = tuple[str, int | str, str, str]
"""The cells from `dog` to `response_ms`, `elapsed_ms`, `recorded_at`, and the values.

Trials are nearly all of an export, and none of their cells needs quotes. So the first and last
parts come already joined by commas, which halves the time that an export takes.
"""

MILLISECOND = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Record:
    """Everything about one person. The other rows take what they lack from `participant`."""

    participant: Row
    dogs: Sequence[Row] = ()
    trials: Sequence[Trial] = ()
    survey: Sequence[Row] = ()
    quiz: Sequence[Row] = ()


@dataclass(frozen=True)
class Contents:
    studies: Sequence[StudySettings]
    """Oldest first."""
    origin: str
    records: Iterable[Record]
    waves: Sequence[Row]
    changes: Sequence[Row] = field(default_factory=list)
    simulated: bool = False
    public: bool = False
    tests_left_out: int = 0


def write_dataset(out: Path, contents: Contents, replace: bool = False) -> Manifest:
    """Write the data set into a new or empty folder, or with `replace` over an untouched export."""
    tables = columns.tables(actions_of(contents.studies), contents.public)
    studies = [study.without_ids() for study in contents.studies]
    with staged(out, replace) as folder:
        manifest = Manifest(
            format=FORMAT,
            software=metadata.version("pawlab"),
            name=contents.studies[-1].name,
            simulated=contents.simulated,
            public=contents.public,
            origin=contents.origin,
            tests_left_out=contents.tests_left_out,
            study_versions={study.version: study.content_hash for study in studies},
            row_counts=_write_tables(folder, tables, contents),
        )
        for name, text in _documents(manifest, list(tables.values()), studies).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        manifest.sha256 = {path.relative_to(folder).as_posix(): checksum(path) for path in files}
        (folder / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode() + b"\n")
    return manifest


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def elapsed_ms(start: datetime, end: datetime | None) -> int | None:
    return None if end is None else (end - start) // MILLISECOND


_SPELLINGS: dict[str, Callable[[Any], object]] = {"flag": int, "time": stamp, "text": protect}


class _Sheet:
    """One open CSV file."""

    def __init__(self, file: TextIO, table: Table) -> None:
        self.rows = 0
        self._file, self._names = file, table.names
        self._spellings = [
            (place, _SPELLINGS[column.kind])
            for place, column in enumerate(table.columns)
            if column.kind in _SPELLINGS
        ]
        self._writer = csv.writer(file)
        self._writer.writerow(table.names)

    def write(self, rows: Sequence[Row], person: Row | None = None) -> None:
        for row in rows:
            cells = [
                row[name] if name in row or not person else person[name] for name in self._names
            ]
            for place, spell in self._spellings:
                if cells[place] is not None:
                    cells[place] = spell(cells[place])
            self._writer.writerow(cells)
        self.rows += len(rows)

    def write_trials(self, trials: Sequence[Trial], person: Row) -> None:
        who = f"{person['participant']},{person['condition']}"
        if "recorded_at" in self._names:
            lines = [f"{who},{cells},{ms},{at},{values}" for cells, ms, at, values in trials]
        else:
            lines = [f"{who},{cells},{ms},{values}" for cells, ms, _, values in trials]
        if lines:
            # A garden with fewer actions than another leaves its last values empty.
            ending = "," * (len(self._names) - 1 - lines[0].count(",")) + "\r\n"
            self._file.write(ending.join(lines) + ending)
        self.rows += len(lines)


def _write_tables(folder: Path, tables: dict[str, Table], contents: Contents) -> dict[str, int]:
    (folder / "data").mkdir()
    with ExitStack() as files:
        sheets = {
            name: _Sheet(
                files.enter_context((folder / table.file).open("w", encoding="utf-8", newline="")),
                table,
            )
            for name, table in tables.items()
        }
        for record in contents.records:
            person = record.participant
            sheets["participants"].write([person])
            sheets["dogs"].write(record.dogs, person)
            sheets["survey"].write(record.survey, person)
            sheets["quiz"].write(record.quiz, person)
            sheets["trials"].write_trials(record.trials, person)
        sheets["changes"].write(contents.changes)
        sheets["waves"].write(contents.waves)
    return {name: sheet.rows for name, sheet in sheets.items()}


def _documents(
    manifest: Manifest, tables: list[Table], studies: Sequence[StudySettings]
) -> dict[str, str]:
    documents = {
        "README.md": readme(manifest, tables, studies),
        "dataset_description.json": json.dumps(describe(manifest, tables), indent=2) + "\n",
        ".psychds-ignore": MANIFEST + "\n",
        "analysis/refit.R": (resources.files("analysis") / "refit.R").read_text(encoding="utf-8"),
    }
    for study in studies:
        documents[study_file(study.version)] = study.text
        for file, source in study.code.items():
            flat = re.sub(r"[^\w.-]+", "_", file).lstrip("._")
            documents[f"materials/learners/{study.version}/{flat}"] = source
    return documents
