"""Two learners of preconditions. Each sees only the facts of a step and whether it worked."""

from collections.abc import Iterable
from dataclasses import dataclass

from teaching.demonstration.conjunctions import CooperativeLearner, LiteralLearner
from teaching.demonstration.mdp import Step
from teaching.demonstration.taxi.curriculum import Teacher, action_names
from teaching.demonstration.taxi.domain import Taxi, TaxiAction, TaxiState, predicates

TaxiStep = Step[TaxiState, TaxiAction]
Learner = type[LiteralLearner[str]] | type[CooperativeLearner[str]]
LEARNERS: dict[Teacher, Learner] = {"td": LiteralLearner, "std": CooperativeLearner}


@dataclass(frozen=True)
class Exam:
    """A learner's predictions for every reachable situation, marked against the truth."""

    right: int
    wrong: int
    unsure: int

    @property
    def passed(self) -> bool:
        return self.wrong == self.unsure == 0

    def __str__(self) -> str:
        return f"{self.right} right, {self.wrong} wrong, {self.unsure} unsure"


def examine(kind: Learner, taxi: Taxi, lesson: Iterable[TaxiStep], actions: str = "all") -> Exam:
    """Show the lesson to a fresh learner, then ask it whether each action would work."""
    learners = {name: kind(predicates(name)) for name in action_names(actions)}
    for before, action, after in lesson:
        if action.name in learners:
            # In Taxi, every action that works changes the state.
            learners[action.name].observe(taxi.facts(before, action), before != after)
    marks = [
        None if (guess := learner.predict(facts)) is None else guess == works
        for name, learner in learners.items()
        for facts, works in taxi.situations[name].items()
    ]
    return Exam(right=marks.count(True), wrong=marks.count(False), unsure=marks.count(None))
