"""Training a dog: a pure function of the task, the seed and the feedback so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from teaching.chance import draw
from teaching.errors import InputError
from teaching.feedback.garden import Garden, Move
from teaching.feedback.learners import NOTCHES, POSITIONS, Learner, plan
from teaching.feedback.scanner import Scan, scan
from teaching.tasks.interface import Cells, Summary, Task, View

SLIDER = tuple(position / NOTCHES for position in POSITIONS)
BUTTONS = (-1.0, 1.0)

Feedback = float | None
"""A reward from -1 to 1, or `None` for "Do nothing", which the learner takes as 0."""
ScannerMode = Literal["live", "after", "hidden"]


@dataclass(frozen=True)
class DogTask(Task["Dog", Feedback]):
    garden: Garden
    learner: Learner[Any]
    epsilon: float = 0.1
    max_steps: int = 40
    feedbacks: tuple[float, ...] = SLIDER
    """What the teacher's control can give, besides "Do nothing"."""
    # What a person is shown changes nothing that a machine teacher can do.
    scanner: ScannerMode = field(default="live", compare=False)

    def start(self, seed: int, round: int) -> "Dog":
        return new_dog(self, seed, round)

    def choices(self, state: "Dog") -> Sequence[Feedback]:
        return (*self.feedbacks, None)

    def read(self, state: "Dog", value: object) -> Feedback:
        return self.read_feedback(value)

    def step(self, state: "Dog", answer: Feedback) -> "Dog":
        return state.respond(answer)

    def is_over(self, state: "Dog") -> bool:
        return state.move is None

    def is_idle(self, answer: Feedback) -> bool:
        return answer is None

    def summary(self, state: "Dog", answers: Sequence[Feedback]) -> Summary:
        return Summary(state.trained)

    def cells(self, before: "Dog", answer: Feedback, after: "Dog") -> Cells:
        assert before.move
        cells = self._move_cells(before.move)
        cells["feedback"], cells["do_nothing"] = answer or 0.0, answer is None
        cells.update(zip(self.value_columns, after.shown(before.move.tile), strict=True))
        return cells

    def view(self, state: "Dog") -> View:
        """Never a learning rule, a seed or a condition."""
        view = self._move_cells(state.move) if state.move else {}
        view["scanner"] = self._scan(state)
        return view

    def scene(self) -> View:
        garden = self.garden
        return {
            "garden": {
                "actions": garden.actions,
                "cells": garden.cells,
                "door": garden.door,
                "size": garden.size,
                "start": garden.start,
                "flowers": sorted(garden.flowers),
                "targets": [sorted(targets) for targets in garden.targets],
                "slippery": garden.slip > 0,
            },
            **self._display,
        }

    def facts(self) -> Mapping[str, object]:
        garden = self.garden
        ways = {garden.actions[action] for targets in garden.targets for action in targets}
        return self._display | {
            "tiles": len(garden.tiles),
            "target_tiles": sum(map(bool, garden.targets)),
            "free_tiles": not all(garden.targets),
            "one_way": ways.pop() if len(ways) == 1 and all(garden.targets) else None,
            "grid": len(garden.actions) > 2,
            "flowers": bool(garden.flowers),
            "slippery": garden.slip > 0,
        }

    @cached_property
    def value_columns(self) -> tuple[str, ...]:
        return tuple(f"q_{action}" for action in self.garden.actions)

    @property
    def _display(self) -> dict[str, object]:
        control = "slider" if self.feedbacks is SLIDER else "buttons"
        return {"scanner": self.scanner, "control": control, "squirrels": self.epsilon > 0}

    def _move_cells(self, move: Move) -> dict[str, Any]:
        return {
            "tile": move.tile,
            "action": self.garden.actions[move.action],
            "next_tile": self.garden.standing(move.landed),
            "went_home": move.went_home,
            "squirrel": move.squirrel,
            "slipped": move.slipped,
        }

    def _scan(self, dog: "Dog") -> Scan | None:
        if self.scanner == "hidden":
            return None
        return scan(self.learner, dog.mind, dog.move if self.scanner == "live" else None)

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
