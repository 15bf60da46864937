"""Score any teacher's Taxi lesson, a person's included, against the exact one."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

from teaching.demonstration.exact import ExactSolver
from teaching.demonstration.taxi.curriculum import Evidence, Teacher, taxi_curriculum
from teaching.demonstration.taxi.domain import Taxi, TaxiAction
from teaching.demonstration.taxi.learners import LEARNERS, Exam, TaxiStep, examine
from teaching.demonstration.taxi.notation import play


@dataclass(frozen=True)
class Verdict:
    """How a lesson went for one learner.

    A step's waste is how much longer it made the shortest lesson that begins like this one: 0 on
    a shortest lesson, 1 for marking time, more for a step that must be walked back. So
    steps + len(completion) = exact_steps + sum(waste).
    """

    exam: Exam
    untaught: list[Evidence]
    taught_after: int | None  # The step that finished the teaching, from 1.
    exact_steps: int
    waste: list[int]
    completion: list[TaxiStep]  # A shortest way to teach the rest.

    @property
    def teaches(self) -> bool:
        return self.exam.passed

    @property
    def wasted_steps(self) -> list[int]:
        """Step numbers, from 1."""
        return [number for number, waste in enumerate(self.waste, 1) if waste]


@dataclass(frozen=True)
class Score:
    lesson: list[TaxiStep]
    literal: Verdict
    cooperative: Verdict

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {"literal": self.literal, "cooperative": self.cooperative}


class Scorer:
    """Solves the domain once, then scores any number of lessons."""

    def __init__(self, taxi: Taxi, actions: str = "all") -> None:
        self._taxi = taxi
        self._literal = _Judge(taxi, actions, "td")
        self._cooperative = _Judge(taxi, actions, "std")

    def score(self, actions: str | Iterable[str | TaxiAction]) -> Score:
        lesson = play(self._taxi, actions)
        return Score(lesson, self._literal.verdict(lesson), self._cooperative.verdict(lesson))


class _Judge:
    def __init__(self, taxi: Taxi, actions: str, teacher: Teacher) -> None:
        self._taxi, self._actions, self._learner = taxi, actions, LEARNERS[teacher]
        self._curriculum = taxi_curriculum(taxi, actions, teacher)
        self._solver = ExactSolver(self._curriculum)

    def verdict(self, lesson: list[TaxiStep]) -> Verdict:
        left = self._solver.steps_left(lesson)
        mdp, shows = self._curriculum.mdp, self._curriculum.shows
        untaught = self._curriculum.items.difference(
            *(shows[mdp.position[step.state]][mdp.actions.index(step.action)] for step in lesson)
        )
        return Verdict(
            exam=examine(self._learner, self._taxi, lesson, self._actions),
            untaught=sorted(cast(frozenset[Evidence], untaught)),
            taught_after=left.index(0) if left[-1] == 0 else None,
            exact_steps=left[0],
            waste=[1 + after - before for before, after in pairwise(left)],
            completion=self._solver.lesson(after=lesson),
        )
