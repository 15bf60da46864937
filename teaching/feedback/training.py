"""Training a dog: a pure function of the task, the seed and the feedback so far."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from teaching.chance import draw
from teaching.errors import InputError
from teaching.feedback.garden import Garden, Move
from teaching.feedback.learners import NOTCHES, POSITIONS, Learner, plan

SLIDER = tuple(position / NOTCHES for position in POSITIONS)
BUTTONS = (-1.0, 1.0)

Feedback = float | None
"""A reward from -1 to 1, or `None` for "Do nothing", which the learner takes as 0."""


@dataclass(frozen=True)
class DogTask:
    garden: Garden
    learner: Learner[Any]
    epsilon: float = 0.1
    max_steps: int = 40
    feedbacks: tuple[float, ...] = SLIDER
    """What the teacher's control can give, besides "Do nothing"."""

    def is_trained(self, mind: Any) -> bool:
        rows = self.learner.values(mind)
        return all(map(self.garden.is_taught, range(len(rows)), map(plan, rows)))

    def read_feedback(self, value: object) -> Feedback:
        """Accept a value only if the control could have given it."""
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, int | float) or not -1 <= value <= 1:
            raise InputError('Feedback must be a number from -1 to 1, or null for "Do nothing".')
        feedback = round(value * NOTCHES) / NOTCHES
        if abs(feedback - value) > 1e-9:
            raise InputError(f"Feedback moves in steps of {1 / NOTCHES}, and {value} is not one.")
        if self.feedbacks is not SLIDER and feedback not in self.feedbacks:
            raise InputError(f"The buttons give one of {self.feedbacks}, not {value}.")
        return feedback


class Dog(NamedTuple):
    """One dog at one moment of its training."""

    task: DogTask
    seed: int
    number: int
    """Which of the participant's dogs this is, from 1."""
    mind: Any
    steps: int
    """How many moves have been answered."""
    trained: bool
    move: Move | None
    """The move that awaits feedback, or `None` once training is over."""

    def respond(self, feedback: Feedback) -> "Dog":
        """Learn from the feedback, then make the next move unless training is over."""
        task, seed, number, mind, steps, _, move = self
        if move is None:
            raise InputError(f"Dog {number} has finished training, after {steps} steps.")
        mind = task.learner.learn(mind, move, feedback or 0.0)
        steps += 1
        trained = task.is_trained(mind)
        if trained or steps == task.max_steps:
            return Dog(task, seed, number, mind, steps, trained, None)
        tile = task.garden.standing(move.landed)
        following = _choose_move(task, mind, tile, seed, number, steps + 1)
        return Dog(task, seed, number, mind, steps, False, following)

    def shown(self, tile: int) -> list[float]:
        """The values on one tile, as the scanner draws them and the export records them."""
        learner = self.task.learner
        return list(learner.shown(learner.values(self.mind)[tile]))


def new_dog(task: DogTask, seed: int, number: int = 1) -> Dog:
    """An untrained dog that has just made its first move."""
    mind = task.learner.newborn(task.garden)
    move = _choose_move(task, mind, task.garden.start, seed, number, 1)
    return Dog(task, seed, number, mind, 0, False, move)


def replay(task: DogTask, seed: int, number: int, feedbacks: Iterable[Feedback]) -> Dog:
    dog = new_dog(task, seed, number)
    for feedback in feedbacks:
        dog = dog.respond(feedback)
    return dog


def _choose_move(task: DogTask, mind: Any, tile: int, seed: int, dog: int, step: int) -> Move:
    garden = task.garden
    every_action = range(len(garden.actions))
    squirrel = draw(seed, dog, step, "squirrel") < task.epsilon
    options = every_action if squirrel else plan(task.learner.values(mind)[tile])
    choice = int(draw(seed, dog, step, "action") * len(options)) if len(options) > 1 else 0
    action = way = options[choice]
    slipped = garden.slip > 0 and draw(seed, dog, step, "slip") < garden.slip
    if slipped:
        others = [other for other in every_action if other != action]
        way = others[int(draw(seed, dog, step, "way") * len(others))]
    return Move(tile, action, garden.moves[tile][way], squirrel, slipped)
