"""The dog's simulated teachers and its baseline, as the rest of Pawlab asks for them."""

from random import Random

from teaching.feedback import teachers
from teaching.feedback.baselines import baseline
from teaching.feedback.published import CITATION, human_result
from teaching.feedback.scripted import ScriptedTask
from teaching.feedback.settings import Condition
from teaching.feedback.training import DogTask
from teaching.tasks.machines import Benchmark, Published
from teaching.tasks.play import Teacher

TEACHERS = teachers.TEACHERS


def pick(name: str, task: DogTask, rng: Random) -> str:
    mixture = teachers.MIXTURE
    return rng.choices(list(mixture), list(mixture.values()))[0] if name == "mixed" else name


def make_teacher(name: str, task: DogTask, rng: Random) -> Teacher:
    teacher = teachers.make_teacher(name, task, rng)
    return lambda play: teacher(play.state.mind, play.state.move)


def benchmark(task: DogTask) -> Benchmark | None:
    if isinstance(task, ScriptedTask):
        return None
    best = baseline(task)
    figures = best.teacher, best.success, best.limited_steps, best.dogs
    return Benchmark(*figures, wording=best.summary)


def published(condition: Condition) -> Published | None:
    result = human_result(condition)
    return Published(CITATION, result.success, result.steps) if result else None
