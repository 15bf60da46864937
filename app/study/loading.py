"""Read a study file, with the texts and the code that it names."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from app.language import catalogues
from app.study.faults import explain
from app.study.language import LanguageSettings
from app.study.own_code import client as own_code
from app.study.pictures import read_pictures
from app.study.proofs import picture_names
from app.study.schema import Study, Texts
from app.study.templates import default_questions, default_texts
from app.study.toml_text import parse_toml
from app.study.translating import require_known, translated
from teaching.errors import InputError
from teaching.settings import Settings
from teaching.tasks.kinds import DEFAULT_ID, Kind
from teaching.tasks.own import OwnFiles

MAX_FILE_BYTES = 1_000_000

Keys = dict[str, Any]
"""Some top-level keys of a study."""


def load_study(file: Path | None = None, in_english: bool = False) -> Study:
    """The study in `file` (or in a folder's study.toml); without one, the paper's study."""
    if file is None:
        return build_study({})
    file = file / "study.toml" if file.is_dir() else file
    try:
        settings = parse_toml(read_text(file))
        for key in LanguageSettings.model_fields if in_english else ():
            settings.pop(key, None)
        return build_study(settings, file.parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise InputError(f"{file} is nested too deeply to be a study file.") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def build_study(settings: Keys, folder: Path = Path()) -> Study:
    """Complete a file's settings with the defaults, and with the files in `folder` it names."""
    if "code" in settings:
        raise InputError('`code` is not a key. Name your file in `learner`, with kind = "python".')
    if "pictures" in settings:
        raise InputError("`pictures` is not a key. Name each in a text: ![A robot](robot.png).")
    if "factors" in settings and "conditions" in settings:
        raise InputError("Use [[factors]] or [[conditions]], not both: factors make conditions.")
    with own_code.workers_closed_after():
        settings = settings | _read_task(settings.get("task", DEFAULT_ID), folder)
        model = Study.for_task(settings["task"])
        given = {"name": model.kind.title} | settings | _wording(model.kind, settings, folder)
        with _explained(model, settings):
            study = model.model_validate(given)
            # Each stage needs a sound study, with all that the stages before it have added.
            for stage in (_own_learners, _fitting_texts, _translation, _pictures_and_defaults):
                if more := stage(study, settings, folder):
                    given |= more
                    study = model.model_validate(given)
    return study


def read_text(file: Path) -> str:
    try:
        if not file.exists():
            raise InputError(f"{file} does not exist. A path starts from the study file's folder.")
        if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} must be a file of at most {MAX_FILE_BYTES:,} bytes.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it with that encoding.") from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error


def _read_task(task: Any, folder: Path) -> Keys:
    """The task as it is stored, with the sources of a researcher's own."""
    if isinstance(task, str):
        return {"task": task}
    with _explained(_OwnTaskKey, {}):
        own = _OwnTaskKey.model_validate({"task": task}).task
    code = {name: read_text(folder / name) for name in (own.file, own.script)}
    if not re.search(r"\b(export\s+|as\s+)default\b", code[own.script]):
        raise InputError(f"{own.script} needs an `export default function` that draws the task.")
    declaration = own_code.declare(code[own.file], own.file, own.name)
    return {"task": task | {"declaration": declaration}, "code": code}


class _OwnTaskKey(Settings):
    task: OwnFiles


def _wording(kind: Kind, settings: Keys, folder: Path, template: str | None = None) -> Keys:
    """The texts, and the lists of questions that the file leaves to their defaults."""
    texts = _read_texts(settings.get("texts", {}), default_texts(kind, template), folder)
    return _unless_set(default_questions(kind, template), settings) | {"texts": texts}


def _unless_set(defaults: Keys, settings: Keys) -> Keys:
    return {key: value for key, value in defaults.items() if key not in settings}


def _read_texts(named: Any, texts: dict[str, Any], folder: Path) -> Any:
    if not isinstance(named, dict):
        return named
    for name, file in named.items():
        is_text = name in Texts.model_fields and isinstance(file, str)
        texts[name] = read_text(folder / file) if is_text else file
    return texts


def _own_learners(study: Study, settings: Keys, folder: Path) -> Keys:
    code = {name: read_text(folder / name) for name in study.files - study.code.keys()}
    return {"code": study.code | code} if code else {}


def _fitting_texts(study: Study, settings: Keys, folder: Path) -> Keys:
    """A template's defaults, where the kind's own would not be true of the study."""
    template = next(filter(None, (each.texts_from for each in study.conditions)), None)
    if not template:
        return {}
    wording = _wording(study.kind, settings, folder, template)
    if wording["texts"]["instructions"] == default_texts(study.kind)["instructions"]:
        raise InputError(
            "The instructions are still those that `init` wrote, which are not true of these "
            "settings. Delete `instructions` from [texts], and each [[quiz]], to get ones that "
            f"are; or start from `pawlab init DIR --template {template}`."
        )
    return wording


def _translation(study: Study, settings: Keys, folder: Path) -> Keys:
    if study.phrases:
        require_known(study, list(study.phrases))
    phrases = study.phrases
    if study.catalogue:
        text = read_text(folder / study.catalogue)
        phrases = catalogues.parse(text, study.language, study.catalogue) | phrases
    words = study.words_with(phrases)
    if not words.phrases and words.locale.language != "en":
        if study.catalogue:
            raise InputError(
                f"{study.catalogue} has no translations yet. Fill in its msgstr lines."
            )
        raise InputError(
            f"Pawlab has no translation into {words.locale.english_name}. Write a catalogue with "
            f"`pawlab phrases FILE {study.language}`, fill it in, and name it in `catalogue`."
        )
    return {"phrases": phrases, **translated(study, words)} if words.phrases else {}


def _pictures_and_defaults(study: Study, settings: Keys, folder: Path) -> Keys:
    """Both come of running the tasks and filling in the texts, so a fault in either shows now."""
    own_code.check(study)
    found: Keys = {}
    for key in study.task_keys:
        found |= study.kind.file_defaults(own_code.served_task(study, *key).facts())
    if pictures := read_pictures(picture_names(study), folder):
        found["pictures"] = pictures
    return _unless_set(found, settings)


@contextmanager
def _explained(model: type[BaseModel], settings: Keys) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error, model, settings)) from error
