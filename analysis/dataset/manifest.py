"""The manifest: what an export is, and what it held when it was written."""

from hashlib import file_digest
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from analysis.dataset.model import StudySettings
from teaching.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"

Version = Annotated[str, Field(pattern=r"^\w+$")]


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    software: str
    name: str
    simulated: bool
    public: bool
    origin: str
    """A sentence on where the rows came from."""
    tests_left_out: int = 0
    other_tasks: dict[str, int] = {}
    """How many people are left out because they did each other task."""
    study_versions: Annotated[dict[Version, Version], Field(min_length=1)]
    """Oldest first, each with the hash of its file: the same, unless IDs had to be removed."""
    row_counts: dict[str, int]
    sha256: dict[str, str] = {}
    """The checksum of every other file, by its path."""


def study_file(version: str) -> str:
    return f"materials/study-{version}.json"


def code_folder(study: StudySettings) -> str:
    is_built_in = isinstance(study.design.task, str)
    return f"materials/{'learners' if is_built_in else 'task'}/{study.version}"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is not an export: it has no {MANIFEST}. "
            "Name the folder that `pawlab export` wrote."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        newer = _Versioned.model_validate_json(text).format > FORMAT
        if not newer:
            return Manifest.model_validate_json(text)
    except (ValidationError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged. Restore it, or export again.") from error
    raise InputError(f"{folder} was written by a newer Pawlab. Upgrade Pawlab to read it.")
