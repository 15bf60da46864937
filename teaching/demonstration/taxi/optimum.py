"""The shortest way on from any point of a round. Serving a participant never needs it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from teaching.demonstration.exact import ExactSolver
from teaching.demonstration.mdp import Items
from teaching.demonstration.taxi.domain import ACTIONS, BUTTONS, TaxiAction, TaxiState
from teaching.demonstration.taxi.questions import question_curriculum
from teaching.demonstration.taxi.task import CHOICES, TEACHER_OF, LearnerName, Lesson, TaxiTask


class Marks(NamedTuple):
    """As in `scoring.Verdict`: steps + steps_left = exact_steps + sum(waste)."""

    exact_steps: int
    waste: list[int]
    steps_left: int


class _Guide:
    """A solver that remembers its answers, since people pass through the same few points."""

    def __init__(
        self, size: int, actions: str, learner: LearnerName, offered: tuple[TaxiAction, ...]
    ) -> None:
        curriculum = question_curriculum(size, actions, TEACHER_OF[learner], offered)
        self._position, self._solver = curriculum.mdp.position, ExactSolver(curriculum)
        self.steps_left = lru_cache(50_000)(self._steps_left)
        self.best = lru_cache(50_000)(self._best)

    def _steps_left(self, place: TaxiState, untaught: Items) -> int:
        return self._solver.steps_needed(self._position[place], untaught)

    def _best(self, place: TaxiState, untaught: Items) -> str:
        return str(next(self._solver.finishing(self._position[place], untaught)).action)


_guide = lru_cache(maxsize=32)(_Guide)


def best_action(task: TaxiTask, state: Lesson) -> str:
    return _guide(task.size, task.actions, task.learner, BUTTONS).best(state.place, state.untaught)


def shortest_lesson(task: TaxiTask) -> Iterator[Lesson]:
    """Its start, and then the state after each step, whatever the step limit."""
    yield (state := task.start(0, 1))
    while not task.is_over(state):
        yield (state := task.step(state, best_action(task, state)))


def mark(task: TaxiTask, states: Sequence[Lesson]) -> Marks:
    """A lesson given with the buttons is held only to what the buttons could have done."""
    offered = BUTTONS if all(state.action in CHOICES for state in states[1:]) else ACTIONS
    guide = _guide(task.size, task.actions, task.learner, offered)
    left = [guide.steps_left(state.place, state.untaught) for state in states]
    return Marks(left[0], [1 + after - before for before, after in pairwise(left)], left[-1])
