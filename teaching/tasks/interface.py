"""The task interface: all that the rest of Pawlab knows of what participants do."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from teaching.errors import InputError
from teaching.tasks.columns import Column

State = TypeVar("State")
Answer = TypeVar("Answer")
Cells = Mapping[str, Any]
"""Plain values, by column name."""
View = dict[str, Any]
"""JSON for the browser."""


class Nouns(NamedTuple):
    """What the dashboard and the report call a round, and one that went well."""

    round: str = "round"
    rounds: str = "rounds"
    successful: str = "successful"


class Summary(NamedTuple):
    success: bool
    score: float | None = None
    """Points, which a bonus may pay for."""
    cells: Cells = MappingProxyType({})
    """A value for each of the kind's round columns."""


class Task(ABC, Generic[State, Answer]):
    """One kind of task, under one condition's settings.

    Every method is pure: it uses no clock or unseeded chance, and changes nothing that it is given.
    So a round follows from its seed and its answers, and those are all that Pawlab needs to keep.
    """

    nouns: ClassVar[Nouns] = Nouns()
    trial_columns: ClassVar[tuple[Column, ...]] = ()
    round_columns: ClassVar[tuple[Column, ...]] = ()

    max_steps: int = 100
    """A round that is not over after this many answers ends there."""

    @abstractmethod
    def start(self, seed: int, round: int) -> State:
        """A person's round, counted from 1. Take any chance from `teaching.chance`."""

    @abstractmethod
    def choices(self, state: State) -> Sequence[Answer]:
        """Every answer that may be given now. Each is plain JSON."""

    def read(self, state: State, value: object) -> Answer:
        """The answer that a browser's value stands for. Raise `InputError` if there is none."""
        is_nested = isinstance(value, list | dict)
        for choice in self.choices(state):
            sent = as_sent(choice) if is_nested else choice
            if sent == value and isinstance(choice, bool) == isinstance(value, bool):
                return choice
        raise InputError(f"{value!r:.60} is not an answer that can be given now.")

    @abstractmethod
    def step(self, state: State, answer: Answer) -> State:
        """The state after this answer."""

    @abstractmethod
    def is_over(self, state: State) -> bool: ...

    @abstractmethod
    def summary(self, state: State, answers: Sequence[Answer]) -> Summary:
        """How the round went, given its last state."""

    @abstractmethod
    def view(self, state: State) -> View:
        """All that the browser learns of a state, the last one included."""

    def cells(self, before: State, answer: Answer, after: State) -> Cells:
        """A value for each of the kind's trial columns."""
        return {}

    def scene(self) -> View:
        """What the browser is told once, since it holds for every round."""
        return {}

    def facts(self) -> Mapping[str, object]:
        """What the study's texts may refer to."""
        return {}

    def pause(self, state: State) -> Cells | None:
        """Facts for the study's ratings, if they are due after the step that led here.

        They come at a round's end in any case. This adds moments within it, such as a day's end.
        """
        return None

    def is_idle(self, answer: Answer) -> bool:
        """Whether the answer declines to teach. Someone who nearly always does so is excluded."""
        return False

    def best(self, state: State) -> Answer:
        """The optimal teacher's answer. With it, people are compared with that teacher."""
        raise InputError(f"{type(self).__name__} has no best(), so it has no optimal teacher.")


AnyTask = Task[Any, Any]


def as_sent(value: object) -> Any:
    """A value after a trip through JSON, as the browser has it.

    >>> as_sent({1: (2, 3)})
    {'1': [2, 3]}
    """
    return json.loads(json.dumps(value))
