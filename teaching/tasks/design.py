"""A study's design: its task, its conditions, and the rounds that each person is given.

A *condition* is one level of every factor. A *cell* is one level of each between-people factor,
and is what a person is assigned, with an *order* if some factors are within people. A *block* is a
person's rounds in one condition. A plain list of conditions is one between-people factor.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from hashlib import sha256
from types import GenericAlias
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar

from pydantic import ConfigDict, Field, JsonValue, create_model, field_validator, model_validator

from teaching.errors import InputError
from teaching.settings import Settings, added
from teaching.tasks.columns import SHELL_COLUMNS
from teaching.tasks.factors import (
    MAX_CONDITIONS,
    Factor,
    cross,
    crossings,
    name_of,
    weight_of,
    williams,
)
from teaching.tasks.interface import AnyTask, Task, View
from teaching.tasks.kinds import DEFAULT_ID, Condition, Kind, built_in_kind, kind_id
from teaching.tasks.own import OwnTask, own_kind

MAX_ORDERS = 12
MAX_ROUNDS = 200
"""For one person, with every block and the practice."""

Text = Annotated[str, Field(max_length=200_000)]
RoundCount = Annotated[int, Field(ge=1, le=100)]


class Cell(NamedTuple):
    name: str
    weight: int
    levels: dict[str, str]


class Round(NamedTuple):
    number: int
    """From 1, straight through the practice and every block."""
    condition: str
    """For practice, the condition of the first block."""
    block: int
    """From 1, and 0 for practice."""

    @property
    def practice(self) -> bool:
        return self.block == 0


class Design(Settings):
    """Each kind has a subclass with its own keys, which `parse` picks."""

    model_config = ConfigDict(serialize_by_alias=True)
    kind: ClassVar[Kind]

    task: str | OwnTask = added(DEFAULT_ID)
    rounds: RoundCount
    """In each block."""
    factors: Annotated[tuple[Factor, ...], Field(max_length=5)] = added(())
    conditions: tuple[Any, ...]
    practice: dict[str, JsonValue] | None = added(None)
    """How many practice rounds come first, and the settings in which they differ."""
    code: dict[str, Text] = Field(default_factory=dict)
    """The source of each of the researcher's files, so that editing one makes a new version."""

    @classmethod
    def for_task(cls, task: Any) -> type[Self]:
        if isinstance(task, str):
            return _with_keys_of(built_in_kind(task), cls)
        return _with_keys_of(own_kind(OwnTask.model_validate(task)), cls)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Reading a study runs none of the code that it may hold."""
        return cls.for_task(given.get("task", DEFAULT_ID)).model_validate(given)

    @classmethod
    def within(cls, study: Mapping[str, Any]) -> Self:
        """The design in a whole stored study."""
        model = cls.for_task(study.get("task", DEFAULT_ID))
        keys = (field.alias or name for name, field in model.model_fields.items())
        return model.model_validate({key: study[key] for key in keys if key in study})

    @field_validator("task")
    @classmethod
    def _name_the_version(cls, task: str | OwnTask) -> str | OwnTask:
        return kind_id(task) if isinstance(task, str) else task

    @model_validator(mode="before")
    @classmethod
    def _conditions_inherit(cls, given: Any) -> Any:
        shared = {key: given[key] for key in _setting_names(cls.kind) if key in given}
        listed = given.get("conditions")
        if listed is None and given.get("factors"):
            factors = _Factors.model_validate({"factors": given["factors"]}).factors
            cls._require_levels_can_vary(factors)
            listed = cross(factors)
        elif listed is None:
            listed = list(cls.kind.conditions)
            for key in shared.keys() & {key for each in listed for key in each}:
                raise InputError(
                    f"With a `{key}` for the whole study, list its [[conditions]] too."
                )
        if isinstance(listed, list):
            listed = [shared | each if isinstance(each, dict) else each for each in listed]
        return given | {"conditions": listed}

    @classmethod
    def _require_levels_can_vary(cls, factors: tuple[Factor, ...]) -> None:
        study_wide = {field.alias or name for name, field in cls.model_fields.items()}
        study_wide -= set(_setting_names(cls.kind))
        for factor in factors:
            fixed = study_wide | ({"weight"} if factor.within else set())
            between = "rounds" if factor.within else "people"
            for level, settings in factor.levels.items():
                if "texts" in settings:
                    raise InputError(
                        f"Level {level} of {factor.name} sets `texts`. Keep one set of texts, and "
                        f'write {{% if {factor.name} == "{level}" %}} where they differ.'
                    )
                for key in fixed & settings.keys():
                    raise InputError(
                        f"Level {level} of {factor.name} sets `{key}`, which cannot change between "
                        f"{between}. Set it once, at the top of the file, or leave it out."
                    )
                if type(weight := factor.weight(level)) is not int or weight < 1:
                    raise InputError(f"The `weight` of level {level} is a whole number from 1.")

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        require_unique("factors", [factor.name for factor in self.factors])
        require_unique("conditions", [condition.name.lower() for condition in self.conditions])
        columns = {each.name for each in self.kind.round_columns} | {self.kind.keys.round}
        for name in {factor.name for factor in self.factors} & {*SHELL_COLUMNS, *columns}:
            raise InputError(f"The data already has a column `{name}`. Rename that factor.")
        if len(self.orders) > MAX_ORDERS:
            raise InputError(
                f"The within-people factors need {len(self.orders)} orders, and the limit is "
                f"{MAX_ORDERS}. Drop a level, or put a factor between people."
            )
        for key in self.kind.practice_only:
            if any(getattr(condition, key) for condition in self.conditions):
                raise InputError(f"`{key}` is for practice rounds only. Set it under [practice].")
        if self.practice is not None:
            for condition in self.conditions:
                self._practising(condition)
        if (total := len(self.schedule(self.cells[0].name))) > MAX_ROUNDS:
            raise InputError(
                f"Each person would have {total} {self.kind.nouns.rounds}, and the limit is "
                f"{MAX_ROUNDS}. Lower `{self.kind.keys.rounds}`."
            )
        return self

    @cached_property
    def design(self) -> str:
        """The JSON that `within` needs, with nothing else that a study holds."""
        keys = set(Design.for_task(self.task).model_fields)
        return canonical(self.model_dump(mode="json", include=keys))

    @cached_property
    def crossed(self) -> tuple[Factor, ...]:
        """The factors; or, for a plain list of conditions, one that is named `condition`."""
        levels = {each.name: {"weight": each.weight} for each in self.conditions}
        return self.factors or (Factor.model_construct(name="condition", levels=levels),)

    @cached_property
    def levels(self) -> dict[str, dict[str, str]]:
        """Each condition's level of each factor."""
        return {name_of(levels): levels for levels in crossings(self.crossed)}

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        between = [factor for factor in self.crossed if not factor.within]
        return tuple(
            Cell(name_of(levels), weight_of(between, levels), levels)
            for levels in crossings(between)
        )

    @cached_property
    def orders(self) -> dict[str | None, tuple[dict[str, str], ...]]:
        """The within-people levels of each block, by the order's name: `None` if there is one."""
        blocks = list(crossings([factor for factor in self.crossed if factor.within]))
        if len(blocks) == 1:
            return {None: ({},)}
        orders = (tuple(blocks[index] for index in order) for order in williams(len(blocks)))
        return {" ".join(map(name_of, order)): order for order in orders}

    @property
    def practice_rounds(self) -> int:
        count = 0 if self.practice is None else self.practice.get(self.kind.keys.rounds, 1)
        if type(count) is not int or not 0 <= count <= 100:
            raise InputError(f"`practice.{self.kind.keys.rounds}` is a whole number up to 100.")
        return count

    def schedule(self, cell: str, order: str | None = None) -> tuple[Round, ...]:
        """A person's rounds. Without an order, those of someone in the first."""
        if (cell, order) not in self._schedules:
            self._schedules[cell, order] = tuple(self._rounds(cell, order))
        return self._schedules[cell, order]

    def condition(self, name: str, practice: bool = False) -> Any:
        condition = {condition.name: condition for condition in self.conditions}[name]
        return self._practising(condition) if practice else condition

    @property
    def task_keys(self) -> list[tuple[str, bool]]:
        """The arguments of `condition` and `build`, for every task that somebody may meet."""
        kinds = (False, True) if self.practice_rounds else (False,)
        return [(name, practice) for practice in kinds for name in self.levels]

    def build(self, name: str, practice: bool = False) -> Any:
        """A condition's task. If it has `files`, this runs the researcher's code here."""
        if (name, practice) not in self._tasks:
            self._tasks[name, practice] = self.condition(name, practice).build(self.code)
        return self._tasks[name, practice]

    def scene(self, task: AnyTask) -> View:
        """All that the browser is told before a condition's rounds."""
        study_wide = self.model_dump(mode="json", include=set(self.kind.study_wide.model_fields))
        counts = {
            self.kind.keys.rounds: len(self.schedule(self.cells[0].name)),
            "practice": self.practice_rounds,
            # A limit that nobody set is only a safety net, which participants need not count to.
            "max_steps": None if self._is_default_limit(task) else task.max_steps,
        }
        return counts | study_wide | task.scene()

    def _is_default_limit(self, task: AnyTask) -> bool:
        return isinstance(self.task, OwnTask) and task.max_steps == Task.max_steps

    @cached_property
    def _schedules(self) -> dict[tuple[str, str | None], tuple[Round, ...]]:
        return {}

    @cached_property
    def _tasks(self) -> dict[tuple[str, bool], AnyTask]:
        return {}

    def _rounds(self, cell: str, order: str | None) -> Iterator[Round]:
        between = {each.name: each.levels for each in self.cells}[cell]
        blocks = self.orders[order] if order else next(iter(self.orders.values()))
        names = [
            name_of({factor.name: (between | within)[factor.name] for factor in self.crossed})
            for within in blocks
        ]
        rounds = [(names[0], 0)] * self.practice_rounds
        rounds += [(name, block) for block, name in enumerate(names, 1) for _ in range(self.rounds)]
        return (Round(number, *each) for number, each in enumerate(rounds, 1))

    def _practising(self, condition: Condition) -> Condition:
        changes = dict(self.practice or {})
        changes.pop(self.kind.keys.rounds, None)
        model = _practice_model(self.kind)
        practice: Condition = model(practice=condition.model_dump() | changes).practice
        return practice


AnyDesign = TypeVar("AnyDesign", bound=Design)


class _Factors(Settings):
    factors: Annotated[tuple[Factor, ...], Field(max_length=5)]


@cache
def _practice_model(kind: Kind) -> Any:
    return create_model("Practice", practice=(kind.condition, ...))


def _setting_names(kind: Kind) -> list[str]:
    return [name for name in kind.condition.model_fields if name not in Condition.model_fields]


@cache
def _with_keys_of(kind: Kind, base: type[AnyDesign]) -> type[AnyDesign]:
    """The base with the kind's settings at its top level, where conditions inherit them."""
    declared = {name: kind.condition.model_fields[name] for name in _setting_names(kind)}
    declared |= kind.study_wide.model_fields
    for name in declared:
        if name in base.model_fields or hasattr(base, name):
            raise InputError(f"`{name}` means something else in a study file. Rename that setting.")
    listed: Any = GenericAlias(tuple, (kind.condition, ...))
    fields: dict[str, Any] = {name: (field.annotation, field) for name, field in declared.items()}
    model = create_model(
        base.__name__,
        __base__=base,
        rounds=(RoundCount, Field(kind.rounds, alias=kind.keys.rounds)),
        conditions=(listed, Field(min_length=1, max_length=MAX_CONDITIONS)),
        **fields,
    )
    model.kind = kind
    return model


def require_unique(key: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"`{key}` has {name!r} {count} times. Give each its own name.")


def canonical(document: object) -> str:
    """The JSON that is hashed, stored and exported."""
    return json.dumps(document, sort_keys=True, ensure_ascii=False)


def content_hash(text: str) -> str:
    # The letter keeps a spreadsheet from reading a hash such as 12e345 as a number.
    return "v" + sha256(text.encode()).hexdigest()[:16]
