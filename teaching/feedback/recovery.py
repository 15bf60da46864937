"""Does the choice model recover the truth? Fit it to simulated teachers whose account is known."""

from collections import Counter
from random import Random

from teaching.feedback.accounts import fit_accounts
from teaching.feedback.decisions import review
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.simulation import lesson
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
