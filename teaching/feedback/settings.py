"""A condition as plain data: what a study file states, and what an export replays from."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from teaching.errors import InputError
from teaching.feedback.contract import learner_checks
from teaching.feedback.garden import Garden, corridor, from_drawing
from teaching.feedback.learners import ActionSignaling, Learner, QLearner
from teaching.feedback.training import BUTTONS, SLIDER, DogTask, ScannerMode
from teaching.plugins import load_class, running
from teaching.settings import Settings
from teaching.tasks import kinds
from teaching.tasks.columns import Column

Chance = Annotated[float, Field(ge=0, le=1)]
Control = Literal["slider", "buttons"]


class GardenSettings(Settings):
    """A corridor (`tiles`, `start`) or a `drawing`."""

    tiles: int | None = None
    start: int | None = None
    drawing: Annotated[str, Field(max_length=2000)] | None = None
    slip: Annotated[float, Field(ge=0, le=0.5)] = 0.0

    def build(self) -> Garden:
        if self.drawing is None:
            return corridor(4 if self.tiles is None else self.tiles, self.start, self.slip)
        if self.tiles is not None or self.start is not None:
            raise InputError("A drawing has its own tiles and start. Remove `tiles` and `start`.")
        return from_drawing(self.drawing, self.slip)

    @model_validator(mode="after")
    def _is_teachable(self) -> Self:
        self.build()
        return self


class QLearning(Settings):
    kind: Literal["q-learning"] = "q-learning"
    alpha: Annotated[float, Field(ge=0.001, le=1)] = 0.9
    gamma: Chance = 0.9


class Signaling(Settings):
    kind: Literal["action-signaling"] = "action-signaling"
    kappa: Annotated[float, Field(ge=0.001, le=100)] = 1.0


class OwnLearner(Settings):
    """The class `name` in the Python `file`, called with `settings`."""

    kind: Literal["python"] = "python"
    file: str
    name: str
    settings: dict[str, JsonValue] = Field(default_factory=dict)


LearnerSettings = Annotated[QLearning | Signaling | OwnLearner, Field(discriminator="kind")]


class Condition(kinds.Condition):
    learner: LearnerSettings = QLearning()
    garden: GardenSettings = GardenSettings()
    epsilon: Chance = 0.1
    max_steps: kinds.StepLimit = 40
    scanner: ScannerMode = "live"
    control: Control = "slider"

    @property
    def files(self) -> tuple[str, ...]:
        return (self.learner.file,) if isinstance(self.learner, OwnLearner) else ()

    def trial_columns(self) -> tuple[Column, ...]:
        return tuple(map(_value_column, self.garden.build().actions))

    def checks(self, task: DogTask) -> Iterator[str | None]:
        return learner_checks(task)

    def describe(self) -> dict[str, str]:
        garden, learner = self.garden.build(), self.learner
        if isinstance(learner, OwnLearner):
            rule, settings = f"{learner.name} from {learner.file}", learner.settings
        else:
            rule, settings = learner.kind, learner.model_dump(exclude={"kind"})
        rates = (f"{key} {value}" for key, value in settings.items())
        slip = f", slip {garden.slip:g}" if garden.slip else ""
        return {
            "learner": ", ".join([rule, *rates, f"epsilon {self.epsilon:g}"]),
            "garden": f"{len(garden.tiles)} tiles, {len(garden.actions)} actions{slip}, "
            f"at most {self.max_steps} steps",
            "display": f"scanner {self.scanner}, {self.control}",
        }

    def build(self, code: Mapping[str, str] | None = None) -> DogTask:
        """The task. `code` maps a file's name to its source, for a researcher's own learner."""
        feedbacks = SLIDER if self.control == "slider" else BUTTONS
        learner = self._build_learner(code or {})
        garden = self.garden.build()
        return DogTask(garden, learner, self.epsilon, self.max_steps, feedbacks, self.scanner)

    def _build_learner(self, code: Mapping[str, str]) -> Learner[Any]:
        match self.learner:
            case QLearning(alpha=alpha, gamma=gamma):
                return QLearner(alpha, gamma)
            case Signaling(kappa=kappa):
                return ActionSignaling(kappa)
            case OwnLearner(file=file, name=name, settings=settings):
                if file not in code:
                    raise InputError(
                        f"Condition {self.name} uses the learner in {file}. Read that file, "
                        "and if you trust it, name it with --learner."
                    )
                return load_learner(code[file], file, name, settings)


class Arrows(Settings):
    """How the scanner turns a value into a length."""

    scale: Literal["log", "sqrt", "linear"] = "log"
    full: Annotated[float, Field(ge=1, le=1000)] = 10.0
    """The value that draws the longest arrow."""
    knee: Annotated[float, Field(ge=0.001, le=10)] = 0.05
    """The log scale is `log(1 + |value| / knee)`."""


class StudyWide(Settings):
    arrows: Arrows = Arrows()


def load_learner(source: str, file: str, name: str, settings: Mapping[str, Any]) -> Learner[Any]:
    """Run `source` and call its class `name`. The caller vouches for the source."""
    with running(f"Cannot build {name} from {file}", file):
        learner = load_class(source, file, name)(**settings)
    if not isinstance(learner, Learner):
        raise InputError(f"{name} in {file} must subclass teaching.feedback.learners.Learner.")
    return learner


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
