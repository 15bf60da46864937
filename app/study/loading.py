"""Read a study file, and say what is wrong with it in its own terms."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from app.study.rendering import consent_form, pages
from app.study.schema import Study, Texts
from app.study.templates import BUILT_IN
from teaching.errors import InputError
from teaching.feedback.contract import check_learner
from teaching.feedback.settings import OwnLearner

MAX_FILE_BYTES = 1_000_000
MAX_ERRORS_SHOWN = 5


def load_study(file: Path | None = None) -> Study:
    """The study in `file` (or in a folder's study.toml); without one, the paper's study."""
    if file is None:
        return build_study({})
    file = file / "study.toml" if file.is_dir() else file
    try:
        return build_study(tomllib.loads(read_text(file)), file.parent)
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
    complete = tomllib.loads(read_text(BUILT_IN / "questions.toml")) | settings
    complete["texts"] = _read_texts(settings.get("texts", {}), folder)
    complete["code"] = {name: read_text(folder / name) for name in _learner_files(settings)}
    try:
        study = Study.model_validate(complete)
        # Faults in a text or a learner surface now, and not in front of a participant.
        consent_form(study)
        for condition in study.conditions:
            pages(study, condition.name)
            if isinstance(condition.learner, OwnLearner):
                task = study.tasks[condition.name]
                check_learner(task.learner, [task.garden])
    except ValidationError as error:
        raise InputError(_explain(error)) from error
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


def _read_texts(named: Any, folder: Path) -> Any:
    if not isinstance(named, dict):
        return named
    texts = {name: read_text(BUILT_IN / f"{name}.md") for name in Texts.model_fields}
    for name, file in named.items():
        texts[name] = read_text(folder / file) if name in texts and isinstance(file, str) else file
    return texts


def _learner_files(settings: dict[str, Any]) -> Iterator[str]:
    conditions = settings.get("conditions")
    for table in [settings, *(conditions if isinstance(conditions, list) else [])]:
        match table:
            case {"learner": {"kind": "python", "file": str(file)}}:
                yield file


def _explain(error: ValidationError) -> str:
    # Each condition inherits a shared mistake, and a list with a bad entry also counts as short.
    faults: dict[tuple[str, str], str] = {}
    for detail in error.errors():
        if detail["type"] == "too_short" and detail["input"]:
            continue
        key, fault = _key(detail["loc"]), _fault(detail)
        faults.setdefault((key.rpartition(".")[2], fault), f"`{key}`: {fault}" if key else fault)
    return "\n".join(list(faults.values())[:MAX_ERRORS_SHOWN])


def _key(location: tuple[int | str, ...]) -> str:
    """The key as the file spells it, with list entries counted from 1."""
    parts = [
        f"[{part + 1}]" if isinstance(part, int) else f".{part}"
        for before, part in zip(("", *location), location, strict=False)
        if before != "learner"
    ]
    return "".join(parts).lstrip(".")


def _fault(detail: ErrorDetails) -> str:
    match detail["type"]:
        case "extra_forbidden":
            if detail["loc"][-1] in _keys_at(()):
                return "unknown key. It belongs above the first [table] of the file."
            keys = _keys_at(detail["loc"][:-1])
            nearest = get_close_matches(str(detail["loc"][-1]).lower(), keys, n=1, cutoff=0.5)
            fix = f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of {', '.join(keys)}."
            return f"unknown key. {fix}"
        case "missing":
            return "this key is required. Add it."
        case "value_error":
            return str(detail["ctx"]["error"])
        case "union_tag_not_found" | "union_tag_invalid":
            return 'set its `kind` to "q-learning", "action-signaling" or "python".'
        case "model_type" | "model_attributes_type" | "dict_type":
            wanted = "should be a table"
        case "tuple_type":
            wanted = "should be a list"
        case _:
            wanted = detail["msg"].removeprefix("Input ")
    return f"{wanted}, not {detail['input']!r:.60}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    models: list[type[BaseModel]] = [Study]
    for part in location:
        fields = [model.model_fields[part] for model in models if part in model.model_fields]
        models = [model for field in fields for model in _models_in(field.annotation)] or models
    return sorted({key for model in models for key in model.model_fields} - {"code"})


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
