"""A kind of task, as far as it can be known without building one or running anyone's code."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from teaching.errors import InputError
from teaching.settings import Settings
from teaching.tasks.columns import Column
from teaching.tasks.interface import AnyTask, Cells, Nouns
from teaching.tasks.play import unspell

BUILT_IN = {
    "feedback-v1": "teaching.feedback.kind",
    "taxi-v1": "teaching.demonstration.taxi.kind",
    "meadow-v1": "teaching.demonstration.meadow.kind",
}
"""The module that has each ID's `KIND`. Changed rules are a new ID, so old trials still replay."""
DEFAULT_ID = "feedback-v1"
EVENTS = ("answer", "feedback")
"""The socket events that carry an answer: the `event` of every kind's keys."""

ACTION = Column("action", "text", "The answer that was given.")

StepLimit = Annotated[int, Field(ge=1, le=1000)]


class Condition(Settings):
    """The settings under which a round is played. Each kind adds its own."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9._-]{0,99}$")]
    weight: Annotated[int, Field(ge=1, le=100)] = 1

    @abstractmethod
    def build(self, code: Mapping[str, str] | None = None) -> AnyTask:
        """The task. `code` has the source of each of `files`, and the caller vouches for it."""

    @property
    def files(self) -> tuple[str, ...]:
        """The researcher's own Python files that the task is built from."""
        return ()

    @property
    def texts_from(self) -> str | None:
        """The template whose texts are the defaults, if the kind's own do not fit."""
        return None

    @property
    def wording(self) -> tuple[str, ...]:
        """Any words in the settings that participants read, for a catalogue to translate."""
        return ()

    def describe(self) -> dict[str, str]:
        """The settings in a few labelled lines."""
        settings = self.model_dump(mode="json", exclude={"name", "weight"})
        return {"settings": ", ".join(f"{key} {value}" for key, value in settings.items())}

    def trial_columns(self) -> tuple[Column, ...]:
        """Any that the kind's own leave out, since they depend on the settings."""
        return ()

    def checks(self, task: Any) -> Iterator[str | None]:
        """Checks beyond the shared contract. Yield between them: a warning, or `None`."""
        return iter(())


class Keys(NamedTuple):
    """What the study file, the socket and the export call things."""

    round: str = "round"
    rounds: str = "rounds"
    event: str = "answer"


def _action_in(cells: Cells) -> Any:
    return unspell(cells[ACTION.name])


@dataclass(frozen=True, eq=False)
class Kind:
    id: str
    title: str
    """The name of a study that gives none."""
    nouns: Nouns
    condition: type[Condition]
    trial_columns: tuple[Column, ...] = (ACTION,)
    round_columns: tuple[Column, ...] = ()
    rounds: int = 1
    conditions: tuple[dict[str, Any], ...] = ({"name": "all"},)
    """Those of a study that lists none."""
    study_wide: type[Settings] = Settings
    """Settings that no condition may change. The browser gets them with the scene."""
    practice_only: tuple[str, ...] = ()
    """Settings that only practice rounds may switch on."""
    keys: Keys = field(default_factory=Keys)
    fastest_step_ms: int = 100
    """No person keeps up a shorter time for each step."""
    answer_in: Callable[[Cells], Any] = _action_in
    """The value that the browser sent, from a trial's cells."""
    file_defaults: Callable[[Mapping[str, object]], dict[str, object]] = lambda facts: {}
    """Defaults that a task with these facts gives a study file, and not a study already stored."""
    pitch: str = ""
    """One sentence for a recruiting service's list of studies."""
    paid_for: tuple[str, str] | None = None
    """What a bonus is said to be for: a success, and a step saved. The nouns give a default."""
    machines: str = "teaching.tasks.machines"
    """The module with its simulated teachers and its baseline, imported only when asked for."""

    @property
    def name(self) -> str:
        """The ID without its version, which names the kind's folders."""
        return self.id.rpartition("-v")[0]

    def trial_columns_in(self, conditions: Sequence[Condition]) -> tuple[Column, ...]:
        extra = (column for condition in conditions for column in condition.trial_columns())
        return tuple({column.name: column for column in (*self.trial_columns, *extra)}.values())


def kind_id(name: str) -> str:
    """A kind's ID. Without a version, it is the newest.

    >>> kind_id("Feedback")
    'feedback-v1'
    """
    newest = {each.rpartition("-v")[0]: each for each in BUILT_IN}
    found = newest.get(name.lower(), name.lower())
    if found not in BUILT_IN:
        raise InputError(
            f"There is no task {name!r}. Choose from {', '.join(newest)}, or name your own: "
            '{ file = "own.py", name = "Own", script = "own.js" }.'
        )
    return found


def built_in_kind(name: str) -> Kind:
    kind: Kind = import_module(BUILT_IN[kind_id(name)]).KIND
    return kind
