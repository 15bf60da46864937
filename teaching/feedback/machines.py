"""The dog's simulated teachers and its baseline, as the rest of Pawlab asks for them."""

from random import Random

from teaching.feedback import teachers
from teaching.feedback.baselines import baseline
from teaching.feedback.training import DogTask
from teaching.tasks.machines import Benchmark
from teaching.tasks.play import Teacher

TEACHERS = teachers.TEACHERS


def pick(name: str, task: DogTask, rng: Random) -> str:
    mixture = teachers.MIXTURE
    return rng.choices(list(mixture), list(mixture.values()))[0] if name == "mixed" else name


def make_teacher(name: str, task: DogTask, rng: Random) -> Teacher:
    teacher = teachers.make_teacher(name, task, rng)
    return lambda play: teacher(play.state.mind, play.state.move)


def benchmark(task: DogTask) -> Benchmark:
    best = baseline(task)
    steps = 1 + sum(1 - trained for trained in best.trained_by_step[:-1])
    return Benchmark(best.teacher, best.success, steps, best.dogs)
