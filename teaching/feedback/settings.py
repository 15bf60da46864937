"""A condition as plain data: what a study file states, and what an export replays from."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from teaching.errors import InputError
from teaching.feedback.contract import learner_checks
from teaching.feedback.days import DaysTask
from teaching.feedback.garden import Garden, corridor, from_drawing, without_bumps
from teaching.feedback.learner_settings import (
    Chance,
    LearnerSettings,
    OwnLearner,
    Planning,
    QLearning,
    Scripted,
    Signaling,
    Traces,
    load_learner,
)
from teaching.feedback.learners import NOTCHES, Learner
from teaching.feedback.scripted import ScriptedTask, read_script
from teaching.feedback.training import BUTTONS, SLIDER, Display, DogTask, RandomMoves, ScannerMode
from teaching.settings import Settings, added
from teaching.tasks import kinds
from teaching.tasks.columns import Column

__all__ = [
    "PAPER_CONDITIONS",
    "STRONGEST",
    "Arrows",
    "Condition",
    "GardenSettings",
    "OwnLearner",
    "Planning",
    "QLearning",
    "Scripted",
    "Signaling",
    "StudyWide",
    "Traces",
    "load_learner",
]

Control = Literal["slider", "buttons"]

STRONGEST = 10
"""The most that a labelled button may give or take."""
DAY = Column("day", "whole", "The day, from 1. Empty unless training is in days.", 1, blank=True)


class GardenSettings(Settings):
    """A corridor (`tiles`, `start`) or a `drawing`."""

    tiles: int | None = None
    start: int | None = None
    drawing: Annotated[str, Field(max_length=2000)] | None = None
    slip: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    bumps: bool = added(True)

    def build(self) -> Garden:
        return self._draw() if self.bumps else without_bumps(self._draw())

    def _draw(self) -> Garden:
        if self.drawing is None:
            return corridor(4 if self.tiles is None else self.tiles, self.start, self.slip)
        if self.tiles is not None or self.start is not None:
            raise InputError("A drawing has its own tiles and start. Remove `tiles` and `start`.")
        return from_drawing(self.drawing, self.slip)

    @model_validator(mode="after")
    def _is_teachable(self) -> Self:
        self.build()
        return self


class Days(Settings):
    count: Annotated[int, Field(ge=1, le=100)]
    steps: Annotated[int, Field(ge=1, le=100)]
    """The most in one day."""


def _read_labels(labels: dict[str, float]) -> dict[str, float]:
    for label, value in labels.items():
        if abs(value * NOTCHES - round(value * NOTCHES)) > 1e-9:
            raise InputError(f"{label!r} is worth {value}. Feedback has at most two decimals.")
    if len(set(labels.values())) < len(labels):
        raise InputError("two labels have the same value. Give each its own.")
    return {label: round(value * NOTCHES) / NOTCHES for label, value in labels.items()}


Labels = Annotated[
    dict[
        Annotated[str, Field(min_length=1, max_length=30, pattern=r"\S")],
        Annotated[float, Field(ge=-STRONGEST, le=STRONGEST, strict=True)],
    ],
    Field(min_length=2, max_length=7),
    AfterValidator(_read_labels),
]


class Condition(kinds.Condition):
    learner: LearnerSettings = QLearning()
    garden: GardenSettings = GardenSettings()
    epsilon: Chance = 0.1
    random_moves: RandomMoves = added("any")
    squirrels: bool = added(True)
    days: Days | None = added(None)
    max_steps: kinds.StepLimit = Field(40, validate_default=True)
    scanner: ScannerMode = "live"
    show_targets: bool = added(True)
    control: Control = "slider"
    labels: Labels | None = added(None)

    @field_validator("max_steps")
    @classmethod
    def _days_set_the_limit(cls, limit: int, info: ValidationInfo) -> int:
        days = _days_of(info.data.get("learner"), info.data.get("days"))
        return days.count * days.steps if days else limit

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.max_steps > 1000:
            raise InputError(f"The days come to {self.max_steps:,} steps. The limit is 1,000.")
        if self.control == "slider" and any(abs(value) > 1 for _, value in self._labels):
            raise InputError(
                'The slider runs from -1 to 1. Keep `labels` to that, or set control = "buttons".'
            )
        if isinstance(self.learner, Scripted):
            if self.days:
                raise InputError("A scripted dog's days are those of its script. Remove `days`.")
            if self.scanner != "hidden":
                raise InputError('A scripted dog has no mind to scan. Set scanner = "hidden".')
        if not self.files:
            self.build()
        return self

    @property
    def in_days(self) -> Days | None:
        return _days_of(self.learner, self.days)

    @property
    def texts_from(self) -> str | None:
        is_plain = self.squirrels and self.show_targets and self.garden.bumps
        return None if is_plain and not (self.in_days or self.labels) else "days"

    @property
    def files(self) -> tuple[str, ...]:
        return (self.learner.file,) if isinstance(self.learner, OwnLearner) else ()

    @property
    def wording(self) -> tuple[str, ...]:
        return tuple(self.labels or ())

    def trial_columns(self) -> tuple[Column, ...]:
        values = tuple(map(_value_column, self.garden.build().actions))
        return (*values, DAY) if self.in_days else values

    def checks(self, task: DogTask) -> Iterator[str | None]:
        return learner_checks(task)

    def describe(self) -> dict[str, str]:
        garden, learner = self.garden.build(), self.learner
        if isinstance(learner, OwnLearner):
            rule, settings = f"{learner.name} from {learner.file}", learner.settings
        else:
            rule, settings = learner.kind, learner.model_dump(exclude={"kind"})
        rates = [f"{key} {value}" for key, value in settings.items() if key != "script"]
        if not isinstance(learner, Scripted):
            rates += (
                f"epsilon {self.epsilon:g}",
                *["among other moves"] * (self.random_moves == "others"),
            )
        ground = [f"{len(garden.tiles)} tiles", f"{len(garden.actions)} actions"]
        ground += [f"slip {garden.slip:g}"] * bool(garden.slip) + ["no bumps"] * (not garden.bumps)
        days = self.in_days
        limit = f"at most {days.steps if days else self.max_steps}"
        if days:
            limit = f"{days.count} day{'s' * (days.count > 1)} of {limit}"
        display = [f"scanner {self.scanner}", self.control]
        display += [f"{label} {value:g}" for label, value in self._labels]
        display += ["targets hidden"] * (not self.show_targets)
        display += ["no squirrels"] * (not self.squirrels)
        return {
            "learner": ", ".join([rule, *rates]),
            "garden": ", ".join([*ground, f"{limit} steps"]),
            "display": ", ".join(display),
        }

    def build(self, code: Mapping[str, str] | None = None) -> DogTask:
        """The task. `code` maps a file's name to its source, for a researcher's own learner."""
        garden, days = self.garden.build(), self.in_days
        rules: dict[str, Any] = {
            "garden": garden,
            "learner": self._build_learner(garden, code or {}),
            "epsilon": self.epsilon,
            "max_steps": self.max_steps,
            "feedbacks": self.feedbacks,
            "random_moves": self.random_moves,
            "display": Display(self.scanner, self.squirrels, self.show_targets, self._labels),
        }
        if days is None:
            return DogTask(**rules)
        rules |= {"days": days.count, "day_steps": days.steps}
        if not isinstance(self.learner, Scripted):
            return DaysTask(**rules)
        script = read_script(garden, self.learner.script) if self.learner.script else None
        rules["epsilon"] = 0.0
        return ScriptedTask(**rules, script=script)

    @property
    def feedbacks(self) -> tuple[float, ...]:
        """What the control gives. A button that is worth 0 is "Do nothing"."""
        if self.control == "slider":
            return SLIDER
        return tuple(value for _, value in self._labels if value) or BUTTONS

    @property
    def _labels(self) -> tuple[tuple[str, float], ...]:
        return tuple(sorted((self.labels or {}).items(), key=lambda pair: pair[1]))

    def _build_learner(self, garden: Garden, code: Mapping[str, str]) -> Learner[Any]:
        learner = self.learner
        if not isinstance(learner, OwnLearner):
            return learner.build(garden)
        if learner.file not in code:
            raise InputError(
                f"Condition {self.name} uses the learner in {learner.file}. Read that file, "
                "and if you trust it, name it with --learner."
            )
        return load_learner(code[learner.file], learner.file, learner.name, learner.settings)


def _days_of(learner: object, days: Days | None) -> Days | None:
    if not isinstance(learner, Scripted):
        return days
    lengths = [len(line.replace(",", " ").split()) for line in learner.script or ["one"]]
    return Days.model_construct(count=len(lengths), steps=max(1, *lengths))


class Arrows(Settings):
    """How the scanner turns a value into a length."""

    scale: Literal["log", "sqrt", "linear"] = "log"
    full: Annotated[float, Field(ge=1, le=1000)] = 10.0
    """The value that draws the longest arrow."""
    knee: Annotated[float, Field(ge=0.001, le=10)] = 0.05
    """The log scale is `log(1 + |value| / knee)`."""


class StudyWide(Settings):
    arrows: Arrows = Arrows()
    probability_scale: Literal["linear", "shared"] = added("shared")
    """A study stored without it drew probabilities as `arrows` says. A file gets "linear"."""


def _value_column(action: str) -> Column:
    meaning = (
        f"The value of {action} at `tile` after the update; for Action Signaling, its probability."
        " Empty if the participant's garden has no such action."
    )
    return Column(f"q_{action}", "number", meaning, -math.inf, math.inf, blank=True)


PAPER_CONDITIONS = (
    *(Condition(name=f"q{g:g}", learner=QLearning(gamma=g)) for g in (0, 0.1, 0.45, 0.9)),
    Condition(name="as", learner=Signaling()),
)
