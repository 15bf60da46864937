"""Let a simulated teacher train dogs, through the same code that serves participants."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from teaching.feedback.garden import Move
from teaching.feedback.optimum.teacher import Teacher
from teaching.feedback.training import Dog, DogTask, Feedback, new_dog
from teaching.progress import checkpoint

Z = NormalDist().inv_cdf(0.975)

Step = tuple[Move, Feedback]


class Estimate(NamedTuple):
    """A simulated figure with its 95% interval."""

    value: float
    low: float
    high: float


def lesson(task: DogTask, teacher: Teacher, seed: int, number: int = 1) -> Iterator[Step]:
    """Each move of one dog, with the teacher's answer."""
    dog = new_dog(task, seed, number)
    while dog.move:
        feedback = teacher(dog.mind, dog.move)
        yield dog.move, feedback
        dog = dog.respond(feedback)


def train(task: DogTask, teacher: Teacher, seed: int, number: int = 1) -> Dog:
    """One dog, at the end of its training."""
    dog = new_dog(task, seed, number)
    while dog.move:
        checkpoint()
        dog = dog.respond(teacher(dog.mind, dog.move))
    return dog


def train_dogs(
    task: DogTask, teacher: Teacher, budget: int, seed: int = 0, fewest: int = 30
) -> list[Dog]:
    """Train dogs until `budget` steps are spent."""
    dogs: list[Dog] = []
    spent = 0
    while spent < budget or len(dogs) < fewest:
        checkpoint(min(spent * fewest, len(dogs) * budget), budget * fewest)
        dogs.append(train(task, teacher, seed, len(dogs) + 1))
        spent += dogs[-1].steps
    return dogs


def train_many(
    task: DogTask, teacher: Teacher, budget: int, seed: int = 0, fewest: int = 30
) -> list[int | None]:
    """The same, giving each dog's steps, or `None` if it failed."""
    dogs = train_dogs(task, teacher, budget, seed, fewest)
    return [dog.steps if dog.trained else None for dog in dogs]


def estimate_mean(sample: Sequence[int]) -> Estimate:
    mean, margin = fmean(sample), Z * stdev(sample) / math.sqrt(len(sample))
    return Estimate(mean, mean - margin, mean + margin)


def limited_mean(outcomes: Sequence[int | None], limit: int) -> Estimate:
    """The mean steps over all dogs, with any that was not trained by the limit at the limit."""
    return estimate_mean([min(steps or limit, limit) for steps in outcomes])


def estimate_share(count: int, total: int) -> Estimate:
    """With Wilson's interval, which stays honest at 0% and 100%."""
    centre = (count + Z**2 / 2) / (total + Z**2)
    margin = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    share = count / total
    return Estimate(share, min(max(centre - margin, 0), share), max(min(centre + margin, 1), share))
