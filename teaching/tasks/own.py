"""A researcher's own kind of task: a dataclass in a Python file, and an ES module that draws it."""

import dataclasses
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar, get_args

from pydantic import Field, JsonValue, TypeAdapter, ValidationError, create_model
from pydantic_core import to_jsonable_python

from teaching.errors import InputError
from teaching.plugins import load_class, running
from teaching.settings import Settings, added
from teaching.tasks.columns import Column, ColumnKind
from teaching.tasks.interface import AnyTask, Nouns, Task
from teaching.tasks.kinds import ACTION, Condition, Kind, StepLimit

OWN_ID = "own-v1"


class Declaration(Settings):
    """What the class declares. It is stored, so that data can be read without running the class."""

    nouns: Nouns
    settings: dict[str, JsonValue]
    """Each field, with its default."""
    trial_columns: tuple[Column, ...]
    round_columns: tuple[Column, ...]
    typed_answers: bool = added(False)
    """Whether an answer may hold a person's own words."""

    def guarded(self, *columns: Column) -> tuple[Column, ...]:
        """A public export leaves out any column that could hold those words."""
        return tuple(
            dataclasses.replace(each, private=True)
            if self.typed_answers and each.kind == "text"
            else each
            for each in columns
        )


class OwnFiles(Settings):
    """The class `name` in the Python `file`, and the `script` that draws it."""

    file: str
    name: str
    script: str


class OwnTask(OwnFiles):
    declaration: Declaration


class OwnCondition(Condition):
    source: ClassVar[OwnFiles]

    max_steps: StepLimit = Task.max_steps

    @property
    def files(self) -> tuple[str, ...]:
        return (self.source.file,)

    def build(self, code: Mapping[str, str] | None = None) -> AnyTask:
        file, name = self.source.file, self.source.name
        if not code or file not in code:
            raise InputError(
                f"This study's task is the researcher's own, in {file}. Read that file, and if "
                "you trust it, name its study with --study."
            )
        settings = self.model_dump(exclude={"name", "weight"})
        made = _load(code[file], file, name)
        if "max_steps" not in _defaults(made):
            del settings["max_steps"]
        with running(f"Cannot build {name}", file):
            try:
                task: AnyTask = TypeAdapter(made).validate_python(settings)
            except ValidationError as error:
                detail = error.errors()[0]
                key = f"`{detail['loc'][0]}`: " if detail["loc"] else ""
                raise InputError(key + detail["msg"].removeprefix("Value error, ")) from error
        # The class is frozen, and need not have a field for its step limit.
        object.__setattr__(task, "max_steps", self.max_steps)
        return task


def declare(source: str, file: str, name: str) -> Declaration:
    """Run `source` to learn what its class declares. The caller vouches for the source."""
    made = _load(source, file, name)
    with running(f"{name} declares something that cannot be used", file):
        if not isinstance(made.nouns, Nouns):
            raise InputError(f'In {file}, write nouns = Nouns("round", "rounds", "successful").')
        return Declaration(
            nouns=made.nouns,
            settings={"max_steps": made.max_steps} | to_jsonable_python(_defaults(made)),
            trial_columns=_columns(made.trial_columns, f"{file}, `trial_columns`"),
            round_columns=_columns(made.round_columns, f"{file}, `round_columns`"),
            typed_answers=getattr(made, "typed_answers", made.read is not Task.read),
        )


def _columns(declared: Any, where: str) -> tuple[Column, ...]:
    if not isinstance(declared, tuple | list) or not all(type(x) is Column for x in declared):
        raise InputError(f"In {where} is a tuple of Columns. With only one, put a comma after it.")
    for column in declared:
        if column.kind not in get_args(ColumnKind):
            raise InputError(
                f"In {where} has the kind {column.kind!r}. "
                'Use "whole", "number", "flag", "choice" or "text".'
            )
    return tuple(declared)


def own_kind(task: OwnTask) -> Kind:
    return _kind(task.model_dump_json())


@lru_cache(maxsize=64)
def _kind(document: str) -> Kind:
    task = OwnTask.model_validate_json(document)
    declared = task.declaration
    fields: dict[str, Any] = {
        key: (StepLimit if key == "max_steps" else _type_of(default), Field(default))
        for key, default in declared.settings.items()
    }
    condition = create_model("Condition", __base__=OwnCondition, **fields)
    condition.source = task
    return Kind(
        id=OWN_ID,
        title="Teach a machine",
        nouns=declared.nouns,
        condition=condition,
        trial_columns=declared.guarded(ACTION, *declared.trial_columns),
        round_columns=declared.guarded(*declared.round_columns),
    )


def _type_of(default: JsonValue) -> Any:
    # Only a switch is told apart here. The class's own annotations judge the rest.
    return bool if isinstance(default, bool) else JsonValue


def _load(source: str, file: str, name: str) -> type[AnyTask]:
    made: type[AnyTask] = load_class(source, file, name, Task)
    if "__dataclass_fields__" not in dir(made):
        raise InputError(f"Put @dataclass(frozen=True) above class {name} in {file}.")
    if made.__abstractmethods__:
        lacking = ", ".join(f"{method}()" for method in sorted(made.__abstractmethods__))
        raise InputError(f"{name} in {file} lacks {lacking}.")
    return made


def _defaults(made: Any) -> dict[str, Any]:
    defaults = {}
    for field in dataclasses.fields(made):
        if field.name in Condition.model_fields or hasattr(Condition, field.name):
            raise InputError(f"`{field.name}` means something else here. Rename that setting.")
        if field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
        else:
            raise InputError(f"Give the setting `{field.name}` of {made.__name__} a default.")
    return defaults
