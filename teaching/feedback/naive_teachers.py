"""How often teachers with no model of the learner succeed: the yardstick for a condition effect."""

from random import Random
from statistics import fmean
from typing import NamedTuple

from teaching.feedback.baselines import per_task
from teaching.feedback.simulation import estimate_share, train_dogs
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import DogTask

NO_MODEL_TEACHERS = {
    "praise": "Always praise the target",
    "random": "Random feedback",
    "punish": "Always punish",
}


class Rate(NamedTuple):
    """The share of simulated dogs trained within `max_steps`, with its 95% interval."""

    success: float
    low: float
    high: float
    dogs: int
    steps: float
    """The mean over all dogs, a failed one at the limit."""


@per_task
def no_model_rates(task: DogTask, budget: int = 12_000, seed: int = 0) -> dict[str, Rate]:
    """Each teacher's success, from about `budget` simulated steps.

    Tasks share their luck for one seed, so differences between them are sharper than the rates.
    """
    rates = {}
    for name in NO_MODEL_TEACHERS:
        dogs = train_dogs(task, make_teacher(name, task, Random(seed)), budget, seed)
        success = estimate_share(sum(dog.trained for dog in dogs), len(dogs))
        rates[name] = Rate(*success, len(dogs), fmean(dog.steps for dog in dogs))
    return rates
