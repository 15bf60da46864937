"""The taxi template, and lessons to give in it."""

from app.study.templates import write_template
from teaching.demonstration.taxi import Taxi, exact_lesson
from teaching.demonstration.taxi.task import TEACHER_OF


def taxi_template(folder):
    """The text of its study file, cut down to one round."""
    text = write_template("taxi", folder)[0].read_text(encoding="utf-8")
    return text.replace("rounds = 3", "rounds = 1")


def exact_actions(learner):
    return [str(step.action) for step in exact_lesson(Taxi(), "pickup", TEACHER_OF[learner])]
