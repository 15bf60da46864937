"""Read a study file, with the texts and the code that it names."""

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


def build_study(settings: dict[str, Any], folder: Path = Path()) -> Study:
    """Complete a file's settings with the defaults, and with the files in `folder` it names."""
    if "code" in settings:
        raise InputError('`code` is not a key. Name your file in `learner`, with kind = "python".')
    if "pictures" in settings:
        raise InputError("`pictures` is not a key. Name each in a text: ![A robot](robot.png).")
    if "factors" in settings and "conditions" in settings:
        raise InputError("Use [[factors]] or [[conditions]], not both: factors make conditions.")
    with own_code.workers_closed_after():
        task, code = _read_task(settings.get("task", DEFAULT_ID), folder)
        model = Study.for_task(task)
        complete = _completed(model.kind, settings | {"task": task}, folder)
        with _explained(model, settings):
            # The conditions say which files they need, once they are known to be sound.
            unloaded = model.model_validate(complete | {"code": code})
            code |= {name: read_text(folder / name) for name in _files(unloaded)}
            if template := _texts_from(unloaded):
                complete = _completed(model.kind, settings | {"task": task}, folder, template)
            study = (
                model.model_validate(complete | {"code": code}) if code or template else unloaded
            )
            if changes := _in_its_language(study, folder):
                complete |= changes
                study = model.model_validate(complete | {"code": code})
            # Faults in a text or in the researcher's code surface now, not before a participant.
            own_code.check(study)
            found = _file_defaults(study)
            if pictures := read_pictures(picture_names(study), folder):
                found["pictures"] = pictures
            if found:
                study = model.model_validate(found | complete | {"code": code})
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


def _read_task(task: Any, folder: Path) -> tuple[Any, dict[str, str]]:
    """The task as it is stored, and the sources of a researcher's own."""
    if isinstance(task, str):
        return task, {}
    with _explained(_OwnTaskKey, {}):
        own = _OwnTaskKey.model_validate({"task": task}).task
    code = {name: read_text(folder / name) for name in (own.file, own.script)}
    return task | {"declaration": own_code.declare(code[own.file], own.file, own.name)}, code


class _OwnTaskKey(Settings):
    task: OwnFiles


def _completed(
    kind: Kind, settings: dict[str, Any], folder: Path, template: str | None = None
) -> dict[str, Any]:
    texts = _read_texts(settings.get("texts", {}), default_texts(kind, template), folder)
    return {"name": kind.title} | default_questions(kind, template) | settings | {"texts": texts}


def _texts_from(study: Study) -> str | None:
    """The template with the default texts, where the kind's own would not be true of the study."""
    return next(filter(None, (each.texts_from for each in study.conditions)), None)


def _read_texts(named: Any, texts: dict[str, Any], folder: Path) -> Any:
    if not isinstance(named, dict):
        return named
    for name, file in named.items():
        is_text = name in Texts.model_fields and isinstance(file, str)
        texts[name] = read_text(folder / file) if is_text else file
    return texts


def _in_its_language(study: Study, folder: Path) -> dict[str, Any]:
    if study.phrases:
        require_known(study, list(study.phrases))
    phrases = study.phrases
    if study.catalogue:
        text = read_text(folder / study.catalogue)
        phrases = catalogues.parse(text, study.language, study.catalogue) | phrases
    words = study.words_with(phrases)
    if not words.phrases and words.locale.language != "en":
        raise InputError(
            f"Pawlab has no translation into {words.locale.english_name}. Write a catalogue with "
            f"`pawlab phrases FILE {study.language}`, fill it in, and name it in `catalogue`."
        )
    return {"phrases": phrases, **translated(study, words)} if words.phrases else {}


def _file_defaults(study: Study) -> dict[str, object]:
    defaults: dict[str, object] = {}
    for key in study.task_keys:
        defaults |= study.kind.file_defaults(own_code.served_task(study, *key).facts())
    return defaults


def _files(study: Study) -> set[str]:
    conditions = (study.condition(*key) for key in study.task_keys)
    return {file for condition in conditions for file in condition.files}


@contextmanager
def _explained(model: type[BaseModel], settings: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error, model, settings)) from error
