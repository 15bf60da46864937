"""A condition as plain data: what a study file states, and what an export replays from."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from teaching.errors import InputError
from teaching.feedback.garden import Garden, corridor, from_drawing
from teaching.feedback.learners import ActionSignaling, Learner, QLearner
from teaching.feedback.plugins import load_learner
from teaching.feedback.training import BUTTONS, SLIDER, DogTask
from teaching.settings import Settings

Chance = Annotated[float, Field(ge=0, le=1)]
StepLimit = Annotated[int, Field(ge=1, le=1000)]
ScannerMode = Literal["live", "after", "hidden"]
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


class TaskSettings(Settings):
    """What a study may set once for all conditions, and any condition for itself."""

    learner: LearnerSettings = QLearning()
    garden: GardenSettings = GardenSettings()
    epsilon: Chance = 0.1
    max_steps: StepLimit = 40
    scanner: ScannerMode = "live"
    control: Control = "slider"


class Condition(TaskSettings):
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9._-]{0,39}$")]
    weight: Annotated[int, Field(ge=1, le=100)] = 1

    def build(self, code: Mapping[str, str] | None = None) -> DogTask:
        """The task. `code` maps a file's name to its source, for a researcher's own learner."""
        feedbacks = SLIDER if self.control == "slider" else BUTTONS
        learner = self._build_learner(code or {})
        return DogTask(self.garden.build(), learner, self.epsilon, self.max_steps, feedbacks)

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


PAPER_CONDITIONS = (
    *(Condition(name=f"q{g:g}", learner=QLearning(gamma=g)) for g in (0, 0.1, 0.45, 0.9)),
    Condition(name="as", learner=Signaling()),
)
