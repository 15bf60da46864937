"""Simulated teachers, for bots, simulated data sets and comparison with people."""

from collections.abc import Callable
from random import Random
from typing import Any

from teaching.errors import InputError
from teaching.feedback.baselines import best_teacher
from teaching.feedback.garden import Move
from teaching.feedback.optimum.navigator import fixing_teacher, praising_teacher
from teaching.feedback.optimum.teacher import Teacher
from teaching.feedback.training import DogTask, Feedback

__all__ = ["LAPSE", "MIXTURE", "TEACHERS", "Teacher", "lapsing", "make_teacher"]

LAPSE = 0.2
MIXTURE = {"noisy": 30, "fix": 20, "praise": 25, "punish": 10, "random": 12, "idle": 3}
"""The mixed population, in percent. It exercises an analysis and is not a model of people."""

TEACHERS = {
    "optimal": "The optimal teacher, or the navigating teacher where no optimum is known.",
    "noisy": f"The same, but gives random feedback on {LAPSE:.0%} of steps.",
    "fix": "Makes the target the plan on the tile just left, and thinks no further.",
    "praise": "Gives full reward for a target action and full punishment for any other.",
    "punish": "Always gives full punishment.",
    "random": "Gives any feedback that the control offers, each as likely.",
    "idle": 'Always chooses "Do nothing".',
    "mixed": "A population: each participant is one of the others.",
}


def make_teacher(name: str, task: DogTask, rng: Random) -> Teacher:
    """One simulated participant. Call it once for each, and keep it for all of their dogs."""
    if name == "mixed":
        [name] = rng.choices(list(MIXTURE), list(MIXTURE.values()))
    makers: dict[str, Callable[[], Teacher]] = {
        "optimal": lambda: best_teacher(task),
        "noisy": lambda: lapsing(best_teacher(task), task, rng),
        "fix": lambda: fixing_teacher(task),
        "praise": lambda: praising_teacher(task),
        "punish": lambda: lambda mind, move: min(task.feedbacks[0], 0.0),
        "random": lambda: lambda mind, move: rng.choice(task.feedbacks),
        "idle": lambda: lambda mind, move: None,
    }
    if name not in makers:
        raise InputError(f"There is no teacher {name!r}. Choose from {', '.join(TEACHERS)}.")
    teacher = makers[name]()
    if 0.0 in task.feedbacks:
        return teacher
    # With buttons, the only way to give zero is "Do nothing".
    return lambda mind, move: teacher(mind, move) or None


def lapsing(teacher: Teacher, task: DogTask, rng: Random, lapse: float = LAPSE) -> Teacher:
    """The teacher, but with random feedback on a share of its steps."""

    def teach(mind: Any, move: Move) -> Feedback:
        return rng.choice(task.feedbacks) if rng.random() < lapse else teacher(mind, move)

    return teach
