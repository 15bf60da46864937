"""Each kind of learner as a study file states it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from teaching.errors import InputError
from teaching.feedback.garden import Garden
from teaching.feedback.learners import ActionSignaling, Learner, QLearner
from teaching.feedback.rules.model_based import ModelBased
from teaching.feedback.rules.traces import TraceLearner
from teaching.feedback.scripted import Unteachable
from teaching.plugins import load_class, running
from teaching.settings import Settings, added

Chance = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0.001, le=1)]
Initial = Annotated[float, Field(ge=-100, le=100)]
Days = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(min_length=1, max_length=100)]

MAX_PRIOR_TILES = 9
"""The state-reward prior solves the garden 3 ** (tiles + 1) times."""


class QLearning(Settings):
    kind: Literal["q-learning"] = "q-learning"
    alpha: Rate = 0.9
    gamma: Chance = 0.9

    @property
    def label(self) -> str:
        return f"Q-learning, γ {self.gamma:g}" + _unusual(self, alpha="α")

    def build(self, garden: Garden) -> Learner[Any]:
        return QLearner(self.alpha, self.gamma)


class Signaling(Settings):
    kind: Literal["action-signaling"] = "action-signaling"
    kappa: Annotated[float, Field(ge=0.001, le=100)] = 1.0
    prior: Literal["uniform", "state-rewards"] = added("uniform")

    @property
    def label(self) -> str:
        return (
            "Action Signaling"
            + _unusual(self, kappa="κ")
            + ", state-reward prior" * (self.prior != "uniform")
        )

    def build(self, garden: Garden) -> Learner[Any]:
        if self.prior == "uniform":
            return ActionSignaling(self.kappa)
        _require_firm_ground(garden, "The state-rewards prior")
        if len(garden.tiles) > MAX_PRIOR_TILES:
            raise InputError(
                f"The state-rewards prior takes at most {MAX_PRIOR_TILES} tiles, and the garden "
                f'has {len(garden.tiles)}. Use a smaller garden, or prior = "uniform".'
            )
        # It needs numpy, which the server does not otherwise load.
        from teaching.feedback.rules.state_rewards import StateRewardSignaling

        return StateRewardSignaling(garden, self.kappa)


class Traces(Settings):
    kind: Literal["q-traces"] = "q-traces"
    alpha: Rate = 0.9
    gamma: Chance = 0.95
    decay: Chance = 0.5
    initial: Initial = 0.0

    @property
    def label(self) -> str:
        return "Q-learning with traces" + _unusual(
            self, gamma="γ", alpha="α", decay="λ", initial="from"
        )

    def build(self, garden: Garden) -> Learner[Any]:
        return TraceLearner(self.alpha, self.gamma, self.decay, self.initial)


class Planning(Settings):
    kind: Literal["model-based"] = "model-based"
    alpha: Rate = 0.9
    gamma: Annotated[float, Field(ge=0, lt=1)] = 0.95
    initial: Initial = 0.0

    @property
    def label(self) -> str:
        return "Model-based" + _unusual(self, gamma="γ", alpha="α", initial="from")

    def build(self, garden: Garden) -> Learner[Any]:
        _require_firm_ground(garden, "The model-based learner")
        return ModelBased(garden, self.alpha, self.gamma, self.initial)


class Scripted(Settings):
    kind: Literal["scripted"] = "scripted"
    script: Days | None = None
    """Each day's moves. With none, each dog makes one of the garden's moves."""

    @property
    def label(self) -> str:
        return "Scripted"

    def build(self, garden: Garden) -> Learner[Any]:
        _require_firm_ground(garden, "A scripted dog")
        return Unteachable()


class OwnLearner(Settings):
    """The class `name` in the Python `file`, called with `settings`."""

    kind: Literal["python"] = "python"
    file: str
    name: str
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.name


LearnerSettings = Annotated[
    QLearning | Signaling | Traces | Planning | Scripted | OwnLearner, Field(discriminator="kind")
]


def load_learner(source: str, file: str, name: str, settings: Mapping[str, Any]) -> Learner[Any]:
    """Run `source` and call its class `name`. The caller vouches for the source."""
    with running(f"Cannot build {name} from {file}", file):
        learner = load_class(source, file, name)(**settings)
    if not isinstance(learner, Learner):
        raise InputError(f"{name} in {file} must subclass teaching.feedback.learners.Learner.")
    return learner


def _unusual(learner: Settings, **symbols: str) -> str:
    changed = learner.model_dump(exclude_defaults=True)
    return "".join(f", {symbols[key]} {changed[key]:g}" for key in symbols if key in changed)


def _require_firm_ground(garden: Garden, who: str) -> None:
    if garden.slip:
        raise InputError(f"{who} needs a garden with no `slip`. Remove it.")
