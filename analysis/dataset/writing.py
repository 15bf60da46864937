"""Write a Psych-DS folder from records that arrive one person at a time."""

import csv
import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib import metadata, resources
from pathlib import Path
from typing import Any, TextIO

from analysis.dataset.codebook import describe, readme
from analysis.dataset.columns import Table
from analysis.dataset.folder import staged
from analysis.dataset.manifest import FORMAT, MANIFEST, Manifest, checksum, code_folder, study_file
from analysis.dataset.model import StudySettings
from analysis.dataset.tables import tables_of
from analysis.dataset.text import protect

Row = Mapping[str, Any]
"""Values by column name. Other keys are ignored."""

JoinedTrial = tuple[str, int | str, str, str]
"""The cells from the round's number to `response_ms`, `elapsed_ms`, `recorded_at`, and the rest.

Trials are nearly all of an export. Where no cell needs quotes, the first and last parts can come
already joined by commas, which is several times faster.
"""

MILLISECOND = timedelta(milliseconds=1)
_FILE_OF_ROUNDS = re.compile(r"data/description-\w+_data\.csv")
_FROM_THE_PERSON = ("participant", "condition", "excluded", "is_test", "simulated")


@dataclass(frozen=True)
class Record:
    """Everything about one person. Rows need not repeat what `participant` says."""

    participant: Row
    rows: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    """By table: `rounds`, `trials`, `survey` and so on."""
    joined_trials: Sequence[JoinedTrial] = ()
    kept: Row = field(default_factory=dict)
    """The link's parameters. They stand apart, since a researcher chooses their names."""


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
    other_tasks: Mapping[str, int] = field(default_factory=dict)


def write_dataset(out: Path, contents: Contents, replace: bool = False) -> Manifest:
    """Write the data set into a new or empty folder, or with `replace` over an untouched export."""
    declared = tables_of(contents.studies, contents.public)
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
            other_tasks=dict(contents.other_tasks),
            study_versions={study.version: study.content_hash for study in studies},
            row_counts=_write_tables(folder, declared, contents),
        )
        texts = _documents(manifest, declared, studies).items()
        for name, content in ({n: text.encode() for n, text in texts} | _pictures(studies)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        manifest.sha256 = {path.relative_to(folder).as_posix(): checksum(path) for path in files}
        (folder / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode() + b"\n")
    return manifest


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def elapsed_ms(start: datetime, end: datetime | None) -> int | None:
    return None if end is None else (end - start) // MILLISECOND


def timed(start: datetime, time: datetime) -> dict[str, Any]:
    return {"elapsed_ms": (time - start) // MILLISECOND, "recorded_at": time}


_SPELLINGS: dict[str, Callable[[Any], object]] = {
    "flag": int,
    "time": stamp,
    "text": lambda cell: protect(str(cell)),
}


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
        shared = {name: person[name] for name in _FROM_THE_PERSON} if person and rows else {}
        for row in rows:
            cells = list(map({**shared, **row}.get, self._names))
            for place, spell in self._spellings:
                if cells[place] is not None:
                    cells[place] = spell(cells[place])
            self._writer.writerow(cells)
        self.rows += len(rows)

    def write_joined(self, trials: Sequence[JoinedTrial], person: Row) -> None:
        who = f"{person['participant']},{person['condition']}"
        if "recorded_at" in self._names:
            lines = [f"{who},{cells},{ms},{at},{values}" for cells, ms, at, values in trials]
        else:
            lines = [f"{who},{cells},{ms},{values}" for cells, ms, _, values in trials]
        if lines:
            # A condition with fewer columns than another leaves the last ones empty.
            ending = "," * (len(self._names) - 1 - lines[0].count(",")) + "\r\n"
            self._file.write(ending.join(lines) + ending)
        self.rows += len(lines)


def _write_tables(folder: Path, declared: dict[str, Table], contents: Contents) -> dict[str, int]:
    (folder / "data").mkdir()
    with ExitStack() as files:
        sheets = {
            name: _Sheet(
                files.enter_context((folder / table.file).open("w", encoding="utf-8", newline="")),
                table,
            )
            for name, table in declared.items()
        }
        for record in contents.records:
            person = record.participant
            sheets["participants"].write([{**person, **record.kept}])
            for name, rows in record.rows.items():
                if rows:
                    sheets[name].write(rows, person)
            sheets["trials"].write_joined(record.joined_trials, person)
        sheets["changes"].write(contents.changes)
        sheets["waves"].write(contents.waves)
    return {declared[name].name: sheet.rows for name, sheet in sheets.items()}


def _documents(
    manifest: Manifest, declared: dict[str, Table], studies: Sequence[StudySettings]
) -> dict[str, str]:
    refit = (resources.files("analysis") / "refit.R").read_text(encoding="utf-8")
    documents = {
        "README.md": readme(manifest, list(declared.values()), studies),
        "dataset_description.json": json.dumps(
            describe(manifest, declared.values(), studies[-1].design.kind), indent=2
        )
        + "\n",
        ".psychds-ignore": MANIFEST + "\n",
        "analysis/refit.R": _FILE_OF_ROUNDS.sub(declared["rounds"].file, refit),
    }
    for study in studies:
        documents[study_file(study.version)] = study.text
        for file, source in study.code.items():
            documents[f"{code_folder(study)}/{_flat(file)}"] = source
    return documents


def _pictures(studies: Sequence[StudySettings]) -> dict[str, bytes]:
    return {
        f"materials/pictures/{study.version}/{_flat(name)}": b64decode(stored)
        for study in studies
        for name, stored in study.document.get("pictures", {}).items()
    }


def _flat(path: str) -> str:
    return re.sub(r"[^\w.-]+", "_", path).lstrip("._")
