import math
from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean, stdev

import pytest

from teaching.errors import InputError
from teaching.feedback.baselines import baseline
from teaching.feedback.garden import corridor, from_drawing
from teaching.feedback.learners import ActionSignaling, QLearner
from teaching.feedback.naive_teachers import no_model_rates
from teaching.feedback.optimum.solver import solve
from teaching.feedback.simulation import lesson, train_many
from teaching.feedback.teachers import MIXTURE, TEACHERS, make_teacher
from teaching.feedback.training import BUTTONS, DogTask
from tests.support.dogs import FLOWERS, PAPER_TASKS, SARSA, SQUARE

NO_MODEL_PERCENT = {
    "as": {"praise": 25.3, "random": 12.6, "punish": 27.3},
    "q0": {"praise": 25.1, "random": 26.7, "punish": 27.3},
    "q0.1": {"praise": 24.7, "random": 26.4, "punish": 76.8},
    "q0.45": {"praise": 24.6, "random": 25.8, "punish": 74.2},
    "q0.9": {"praise": 25.4, "random": 16.8, "punish": 73.8},
}


def test_theorem_1_every_learner_takes_the_same_path_from_the_same_seed():
    extremes = QLearner(1, 1), QLearner(0.001, 0.5), QLearner(1, 0), ActionSignaling(100)
    tasks = [*PAPER_TASKS.values(), *(DogTask(corridor(), learner) for learner in extremes)]
    teachers = [(task, make_teacher("optimal", task, Random())) for task in tasks]
    for seed in range(150):
        paths = {tuple(move for move, _ in lesson(*each, seed)) for each in teachers}
        assert len(paths) == 1


@pytest.mark.parametrize(
    ("garden", "learner", "epsilon"),
    [
        (corridor(), QLearner(), 0.1),
        (corridor(6, start=2, slip=0.2), ActionSignaling(), 0),
        (corridor(3), QLearner(gamma=0), 1),
        (SQUARE, QLearner(), 0.1),
        (replace(SQUARE, slip=0.1), ActionSignaling(), 0.1),
        (from_drawing("S> H \n ^ <"), QLearner(gamma=0), 0.1),
    ],
)
def test_the_real_slider_reaches_the_exact_optimum(garden, learner, epsilon):
    task = DogTask(garden, learner, epsilon, max_steps=1000)
    steps = train_many(task, make_teacher("optimal", task, Random()), budget=15_000)
    error = stdev(steps) / math.sqrt(len(steps))
    assert fmean(steps) == pytest.approx(solve(garden, epsilon).expected_steps, abs=3 * error)
    for step in (5, 10, 15):
        share = fmean(each <= step for each in steps)
        assert share == pytest.approx(baseline(task).trained_by_step[step - 1], abs=0.04)


@pytest.mark.parametrize("condition", NO_MODEL_PERCENT)
def test_teachers_with_no_model_succeed_as_often_as_independently_computed(condition):
    for name, rate in no_model_rates(PAPER_TASKS[condition], budget=30_000).items():
        expected = NO_MODEL_PERCENT[condition][name] / 100
        # The independent figures come from 20,000 dogs each.
        error = math.sqrt(expected * (1 - expected) * (1 / rate.dogs + 1 / 20_000))
        assert rate.success == pytest.approx(expected, abs=3 * error)
        assert rate.low < rate.success < rate.high


@pytest.mark.parametrize("name", TEACHERS)
@pytest.mark.parametrize(
    "task",
    [
        PAPER_TASKS["as"],
        DogTask(FLOWERS, QLearner(), feedbacks=BUTTONS),
        DogTask(corridor(1), QLearner(), epsilon=1),
        DogTask(corridor(), SARSA),
    ],
)
def test_every_teacher_gives_only_what_the_control_accepts_and_repeats_for_a_seed(name, task):
    first, again = (list(lesson(task, make_teacher(name, task, Random(3)), 9)) for _ in range(2))
    assert first == again
    assert all(task.read_feedback(feedback) == feedback for _, feedback in first)


def test_only_the_idle_teacher_is_excluded_as_idle():
    task = PAPER_TASKS["as"]
    for name in set(TEACHERS) - {"mixed"}:
        answers = [answer for _, answer in lesson(task, make_teacher(name, task, Random(1)), 1)]
        assert (answers.count(None) > 0.9 * len(answers)) == (name == "idle")


def test_the_mixed_population_holds_each_kind_in_its_stated_share():
    task, rng, people = replace(PAPER_TASKS["as"], max_steps=12), Random(0), 600
    teachers = [make_teacher("mixed", task, rng) for _ in range(people)]
    answers = Counter(frozenset(given for _, given in lesson(task, each, 1)) for each in teachers)
    for name, only in {"idle": None, "punish": -1.0}.items():
        assert answers[frozenset([only])] / people == pytest.approx(MIXTURE[name] / 100, abs=0.03)


def test_an_unknown_teacher_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no teacher 'kind'\. Choose from optimal, noisy"):
        make_teacher("kind", PAPER_TASKS["as"], Random())
