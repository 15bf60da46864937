"""Simulated teachers and a baseline for any task. A kind may name a module that does better."""

from collections.abc import Mapping
from importlib import import_module
from random import Random
from statistics import fmean
from typing import Any, NamedTuple, Protocol, cast

from teaching.errors import InputError
from teaching.progress import checkpoint
from teaching.tasks.interface import AnyTask, Task
from teaching.tasks.kinds import Condition, Kind
from teaching.tasks.play import Teacher, begin, taught

LAPSE = 0.2
OFTEN = 0.1
"""The share of failures above which a step limit is too tight."""
BASELINE_STEPS = 2000

TEACHERS = {
    "optimal": "Gives the task's best() answer.",
    "noisy": f"The same, but answers at random on {LAPSE:.0%} of steps.",
    "random": "Gives any answer that can be given, each as likely.",
    "mixed": "A population: each participant is one of the others.",
}


class Benchmark(NamedTuple):
    """What the best machine teacher achieves in a condition, under its step limit."""

    teacher: str
    success: float
    steps: float
    """The mean over all rounds, a failed one at the steps that it took."""
    simulated_rounds: int | None = None
    """`None` if the figures are exact."""
    score: float | None = None
    wording: str = ""
    """The kind's own words for all this, if it has any."""

    @property
    def summary(self) -> str:
        method = f"simulated {self.simulated_rounds:,} times" if self.simulated_rounds else "exact"
        return self.wording or f"{self.teacher} {self.steps:.2f} steps ({method})"


class Published(NamedTuple):
    """How people did in this very condition of a published experiment."""

    citation: str
    success: float
    steps: float
    """The mean when successful."""


class Expected(NamedTuple):
    """For a task whose main outcome is a number: what `pawlab power` assumes in a condition."""

    outcome: str
    mean: float
    participant_sd: float
    residual_sd: float
    source: str


class Machines(Protocol):
    """What a kind's module of machine teachers has.

    It may add `published(condition)` and `expected(condition)`.
    """

    TEACHERS: Mapping[str, str]

    def pick(self, name: str, task: Any, rng: Random) -> str:
        """The teacher that one simulated person is: a member, if `name` is a population."""

    def make_teacher(self, name: str, task: Any, rng: Random) -> Teacher: ...

    def benchmark(self, task: Any) -> Benchmark | None: ...


def machines_of(kind: Kind) -> Machines:
    return cast(Machines, import_module(kind.machines))


def published_result(kind: Kind, condition: Condition) -> Published | None:
    look_up = getattr(machines_of(kind), "published", None)
    return cast(Published | None, look_up and look_up(condition))


def expected_result(kind: Kind, condition: Condition) -> Expected | None:
    look_up = getattr(machines_of(kind), "expected", None)
    return cast(Expected | None, look_up and look_up(condition))


def limit_warning(teacher: str, success: float, rounds: str, max_steps: int) -> str | None:
    if success >= 1 - OFTEN:
        return None
    return (
        f"Even the {teacher} fails on {1 - success:.0%} of {rounds} within {max_steps} steps. "
        "Raise `max_steps`, or make the task easier."
    )


def has_optimum(task: AnyTask) -> bool:
    return type(task).best is not Task.best


def pick(name: str, task: AnyTask, rng: Random) -> str:
    if name != "mixed":
        return name
    return rng.choice(["optimal", "noisy", "random"]) if has_optimum(task) else "random"


def make_teacher(name: str, task: AnyTask, rng: Random) -> Teacher:
    lapses = {"optimal": 0.0, "noisy": LAPSE, "random": 1.0}
    if name not in lapses:
        raise InputError(f"There is no teacher {name!r}. Choose from {', '.join(TEACHERS)}.")
    return lapsing(lambda play: task.best(play.state), rng, lapses[name])


def lapsing(teacher: Teacher, rng: Random, lapse: float = LAPSE) -> Teacher:
    """The teacher, but with a random answer on a share of its steps."""
    return lambda play: (
        rng.choice(play.task.choices(play.state)) if rng.random() < lapse else teacher(play)
    )


def benchmark(task: AnyTask) -> Benchmark | None:
    if not has_optimum(task):
        return None
    summaries, steps = [], list[int]()
    while sum(steps) < BASELINE_STEPS:
        for end in taught(begin(task, len(steps)), lambda play: task.best(play.state)):
            checkpoint(sum(steps) + end.steps, BASELINE_STEPS)
        summaries.append(task.summary(end.state, end.answers))
        steps.append(end.steps)
    scores = [each.score for each in summaries if each.score is not None]
    success = fmean(each.success for each in summaries)
    score = fmean(scores) if scores else None
    return Benchmark("optimal teacher", success, fmean(steps), len(steps), score)
