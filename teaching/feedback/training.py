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
"""A reward, or `None` for "Do nothing", which the learner takes as 0."""
ScannerMode = Literal["live", "after", "hidden"]
RandomMoves = Literal["any", "others"]


class Display(NamedTuple):
    scanner: ScannerMode = "live"
    squirrels: bool = True
    """Whether a random move is marked as one."""
    targets: bool = True
    labels: tuple[tuple[str, float], ...] = ()
    """The buttons' words, or those along the slider, by rising feedback."""


@dataclass(frozen=True)
class DogTask(Task["Dog", Feedback]):
    garden: Garden
    learner: Learner[Any]
    epsilon: float = 0.1
    max_steps: int = 40
    feedbacks: tuple[float, ...] = SLIDER
    """What the teacher's control can give, besides "Do nothing"."""
    random_moves: RandomMoves = "any"
    """What a random move is drawn from: every action, or those that the dog does not prefer."""
    # What a person is shown changes nothing that a machine teacher can do.
    display: Display = field(default=Display(), compare=False)

    def start(self, seed: int, round: int) -> "Dog":
        mind = self.learner.newborn(self.garden)
        move = self.choose_move(mind, self.garden.start, seed, round, 1)
        return Dog(self, seed, round, mind, 0, False, move)

    def choices(self, state: "Dog") -> Sequence[Feedback]:
        return (*self.feedbacks, None)

    def read(self, state: "Dog", value: object) -> Feedback:
        return self.read_feedback(value)

    def step(self, state: "Dog", answer: Feedback) -> "Dog":
        _, seed, number, mind, steps, _, move, _, _ = state
        assert move
        mind = self.learner.learn(mind, move, answer or 0.0)
        steps += 1
        trained = self.is_trained(mind)
        if trained or steps == self.max_steps:
            return Dog(self, seed, number, mind, steps, trained, None)
        tile = self.garden.standing(move.landed)
        following = self.choose_move(mind, tile, seed, number, steps + 1)
        return Dog(self, seed, number, mind, steps, False, following)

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
        shown = self.learner.shown(self.learner.values(after.mind)[before.move.tile])
        for place, column in enumerate(self.value_columns):
            cells[column] = shown[place]
        return cells

    def view(self, state: "Dog") -> View:
        """Never a learning rule, a seed or a condition."""
        view = self._move_cells(state.move) if state.move else {}
        view["scanner"] = self._scan(state)
        if state.move and not self.display.squirrels:
            view["squirrel"] = False
        return view

    def scene(self) -> View:
        garden, display = self.garden, self.display
        return {
            "garden": {
                "actions": garden.actions,
                "cells": garden.cells,
                "door": garden.door,
                "size": garden.size,
                "start": garden.start,
                "flowers": sorted(garden.flowers),
                "targets": [sorted(each) if display.targets else [] for each in garden.targets],
                "hides_targets": not display.targets,
                "slippery": garden.slip > 0,
            },
            "labels": display.labels,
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
            "bumps": garden.bumps,
            "show_targets": self.display.targets,
            "labels": [label for label, _ in self.display.labels],
            "days": 0,
            "scripted": False,
            "probabilities": self.learner.shows_probabilities and self.display.scanner != "hidden",
        }

    def choose_move(self, mind: Any, tile: int, seed: int, dog: int, step: int) -> Move:
        garden, legal = self.garden, self.garden.legal[tile]
        squirrel = draw(seed, dog, step, "squirrel") < self.epsilon
        if squirrel and self.random_moves == "any":
            options = legal
        else:
            options = self.preferred(mind, tile, seed, dog)
            squirrel = squirrel and len(options) < len(legal)
            if squirrel:
                options = tuple([action for action in legal if action not in options])
        choice = int(draw(seed, dog, step, "action") * len(options)) if len(options) > 1 else 0
        action = way = options[choice]
        slipped = garden.slip > 0 and len(legal) > 1 and draw(seed, dog, step, "slip") < garden.slip
        if slipped:
            others = [other for other in legal if other != action]
            way = others[int(draw(seed, dog, step, "way") * len(others))]
        return Move(tile, action, garden.moves[tile][way], squirrel, slipped)

    def preferred(self, mind: Any, tile: int, seed: int, dog: int) -> tuple[int, ...]:
        """The actions that the dog may take when it does not move at random."""
        best = plan(self.learner.values(mind)[tile])
        if len(best) > 1 and self.learner.keeps_to_one_order:
            return (min(best, key=lambda action: draw(seed, dog, action, "order")),)
        return best

    @cached_property
    def value_columns(self) -> tuple[str, ...]:
        return tuple(f"q_{action}" for action in self.garden.actions)

    @property
    def _display(self) -> dict[str, object]:
        control = "slider" if self.feedbacks is SLIDER else "buttons"
        squirrels = self.epsilon > 0 and self.display.squirrels
        return {"scanner": self.display.scanner, "control": control, "squirrels": squirrels}

    @cached_property
    def _button_positions(self) -> tuple[int, ...]:
        """Those of a study's own buttons, which may lie beyond the slider's ends."""
        if self.feedbacks is SLIDER or self.feedbacks == BUTTONS:
            return ()
        return tuple(sorted({0, *(round(feedback * NOTCHES) for feedback in self.feedbacks)}))

    @cached_property
    def _allowed(self) -> dict[float, float]:
        """Each feedback under itself, so that -0.0 is read as 0.0."""
        return {feedback: float(feedback) for feedback in self.feedbacks}

    def _move_cells(self, move: Move) -> dict[str, Any]:
        tile, action, landed, squirrel, slipped = move
        return {
            "tile": tile,
            "action": self.garden.actions[action],
            "next_tile": self.garden.standing(landed),
            "went_home": move.went_home,
            "squirrel": squirrel,
            "slipped": slipped,
        }

    def _scan(self, dog: "Dog") -> Scan | None:
        if (mode := self.display.scanner) == "hidden":
            return None
        previewed = dog.move if mode == "live" else None
        return scan(self.learner, dog.mind, previewed, self._button_positions)

    def is_trained(self, mind: Any) -> bool:
        rows = self.learner.values(mind)
        return all(map(self.garden.is_taught, range(len(rows)), map(plan, rows)))

    def read_feedback(self, value: object) -> Feedback:
        """Accept a value only if the control could have given it."""
        if value is None:
            return None
        if type(value) is float and value in self._allowed:
            return self._allowed[value]
        low, high = min(self.feedbacks[0], -1), max(self.feedbacks[-1], 1)
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not low <= value <= high
        ):
            raise InputError(
                f'Feedback must be a number from {low:g} to {high:g}, or null for "Do nothing".'
            )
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
    day: int = 1
    steps_today: int = 0
    """With `day`, counted only when training is in days."""

    def respond(self, feedback: Feedback) -> "Dog":
        """Learn from the feedback, then make the next move unless training is over."""
        if self.move is None:
            raise InputError(f"Dog {self.number} has finished training, after {self.steps} steps.")
        return self.task.step(self, feedback)

    def shown(self, tile: int) -> list[float]:
        """The values on one tile, as the scanner draws them and the export records them."""
        learner = self.task.learner
        return list(learner.shown(learner.values(self.mind)[tile]))


def new_dog(task: DogTask, seed: int, number: int = 1) -> Dog:
    """An untrained dog that has just made its first move."""
    return task.start(seed, number)


def replay(task: DogTask, seed: int, number: int, feedbacks: Iterable[Feedback]) -> Dog:
    dog = new_dog(task, seed, number)
    for feedback in feedbacks:
        dog = dog.respond(feedback)
    return dog
