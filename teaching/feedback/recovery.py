"""Does the choice model recover the truth? Fit it to simulated teachers whose account is known."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from teaching.feedback.accounts import Fit, fit_accounts
from teaching.feedback.approval import candidates
from teaching.feedback.decisions import review
from teaching.feedback.garden import Move
from teaching.feedback.observation import nearest_feedback
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.simulation import Step, lesson
from teaching.feedback.teachers import LAPSE, lapsing, make_teacher
from teaching.feedback.training import DogTask

TEACHER_OF = {
    "praise": "praise",
    "fix": "fix",
    "plan": "optimal",
    "punish": "punish",
    "random": "random",
}


def confusion_matrix(
    task: DogTask, people: int = 100, dogs: int = 3, lapse: float = LAPSE, seed: int = 0
) -> dict[str, Counter[str]]:
    """For each true account, how many of its simulated `people` each account fitted best."""
    rng, matrix = Random(seed), {}
    for account, name in TEACHER_OF.items():
        if account == "plan" and why_not_exact(task):
            continue
        teacher = lapsing(make_teacher(name, task, rng), task, rng, lapse)
        fits = matrix[account] = Counter[str]()
        for person in range(people):
            numbers = range(person * dogs + 1, (person + 1) * dogs + 1)
            reviews = (review(task, lesson(task, teacher, seed, number)) for number in numbers)
            fits[fit_accounts(task, [step for steps in reviews for step in steps]).best] += 1
    return matrix


class Believer(NamedTuple):
    """A simulated teacher with a picture of the dog, which may be wrong."""

    teacher: str = "optimal"
    lapse: float = LAPSE
    wobble: float = 0.0
    """The standard deviation of an error in each feedback."""
    watching: float = 0.0
    """The share of steps on which they go by the scanner, and so by the real dog."""
    push: float = 0.0
    """How much stronger each reward or punishment is than it need be."""

    def lesson(
        self, task: DogTask, assumed: str, rng: Random, seed: int, dog: int
    ) -> Iterator[Step]:
        learner = candidates(task)[assumed]
        by_belief = make_teacher(self.teacher, replace(task, learner=learner), rng)
        by_scanner = make_teacher(self.teacher, task, rng)
        belief = learner.newborn(task.garden)

        def intend(mind: object, move: Move) -> float:
            watches = rng.random() < self.watching
            meant = by_scanner(mind, move) if watches else by_belief(belief, move)
            pushed = meant + math.copysign(self.push, meant) if meant else 0.0
            return nearest_feedback(task, rng.gauss(pushed, self.wobble))

        for move, feedback in lesson(task, lapsing(intend, task, rng, self.lapse), seed, dog):
            belief = learner.learn(belief, move, feedback or 0.0)
            yield move, feedback

    def fit(self, task: DogTask, assumed: str, seed: int, dogs: int = 3) -> Fit:
        rng = Random(seed)
        lessons = (self.lesson(task, assumed, rng, seed, dog + 1) for dog in range(dogs))
        return fit_accounts(task, [step for each in lessons for step in review(task, each)])
