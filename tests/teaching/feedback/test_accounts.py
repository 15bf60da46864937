import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta

from teaching.feedback.accounts import ACCOUNTS, LAPSES, fit_accounts
from teaching.feedback.approval import candidates
from teaching.feedback.decisions import equipment, review
from teaching.feedback.garden import corridor, without_bumps
from teaching.feedback.imagined import as_reviewed, imagine
from teaching.feedback.learners import ActionSignaling, QLearner
from teaching.feedback.recovery import Believer, confusion_matrix
from teaching.feedback.shares import estimate_shares
from teaching.feedback.simulation import lesson
from teaching.feedback.teachers import lapsing, make_teacher
from teaching.feedback.training import BUTTONS, DogTask
from tests.support.dogs import FLOWERS, PAPER_TASKS, RIGHT, SARSA, step


def fit(task, teacher, dogs=3):
    reviews = [review(task, lesson(task, teacher, 0, number)) for number in range(dogs)]
    return fit_accounts(task, [decision for each in reviews for decision in each])


@pytest.mark.parametrize("condition", PAPER_TASKS)
def test_the_true_account_is_recovered_within_each_condition(condition):
    matrix = confusion_matrix(PAPER_TASKS[condition], people=25)
    assert list(matrix) == list(ACCOUNTS)
    assert all(fits[truth] >= 20 for truth, fits in matrix.items())


@pytest.mark.parametrize(
    "task",
    [
        DogTask(FLOWERS, QLearner()),
        DogTask(corridor(), ActionSignaling(), feedbacks=BUTTONS),
        DogTask(corridor(), SARSA),
    ],
)
def test_without_an_exact_optimum_the_other_accounts_are_still_recovered(task):
    matrix = confusion_matrix(task, people=8)
    assert "plan" not in matrix
    assert all(fits.most_common(1)[0][0] == truth for truth, fits in matrix.items())


def test_one_step_gives_the_evidence_that_the_formula_does():
    task = PAPER_TASKS["q0"]
    result = fit_accounts(task, review(task, [(step(3, RIGHT), 1.0)]))
    # The habit puts 0.45 on each end of the slider and 0.1 on all 201 positions.
    # With the two ends so far from zero, a wobble changes next to nothing.
    positive, lapse = 0.45 + 0.1 * 100 / 201, LAPSES.mean()
    # The gentle half of teachers would have given so much only in a lapse.
    chances = (lapse + (1 - lapse) / positive, lapse)
    agreed, missed = (math.log((chance + lapse) / (1 + lapse)) for chance in chances)
    assert result.log_evidence == pytest.approx(
        {"praise": agreed, "fix": agreed, "plan": missed, "punish": missed, "random": 0}, abs=1e-4
    )
    assert sum(result.probabilities.values()) == pytest.approx(1)


def test_the_lapse_rate_is_recovered():
    task, rng = PAPER_TASKS["as"], Random(0)
    result = fit(task, lapsing(make_teacher("praise", task, rng), task, rng, 0.3), dogs=40)
    assert (result.best, result.lapse) == ("praise", pytest.approx(0.3, abs=0.05))


def test_someone_who_always_praises_softly_is_still_a_praiser():
    assert (
        fit(PAPER_TASKS["q0"], lambda _, move: 0.2 if move.action == RIGHT else -0.2).best
        == "praise"
    )


def test_with_no_feedback_nothing_beats_random():
    assert fit_accounts(PAPER_TASKS["as"], []).best == "random"
    assert fit(PAPER_TASKS["as"], lambda *_: None)[::3] == ("random", None)


def test_accounts_that_approve_the_same_feedback_tie_and_neither_takes_the_credit():
    task = DogTask(corridor(1), QLearner())

    result = fit(task, make_teacher("optimal", task, Random(0)))

    assert result.probabilities["praise"] == pytest.approx(result.probabilities["plan"])
    assert (result.best, result.lapse) == ("tie", None)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.sampled_from([corridor(), FLOWERS, without_bumps(FLOWERS)]),
    st.sampled_from([task.learner for task in PAPER_TASKS.values()]),
    st.integers(0, 10**6),
)
def test_imagining_a_learner_in_floats_agrees_with_reviewing_it_exactly(garden, learner, seed):
    task, rng = DogTask(garden, learner, max_steps=12), Random(seed)
    lessons = [lesson(task, lambda *_: rng.choice([-1, -0.1, 0, 0.1, 1]), seed, n) for n in (1, 2)]
    decisions = [decision for each in lessons for decision in review(task, each)]
    options = np.array(equipment(task)[0].options)

    def order_after_each_option(ladders):
        rungs = (ladders.edges[1:, ..., None] <= np.arange(len(options))).sum(axis=0)
        return np.take_along_axis(ladders.orders[:, 0].T, rungs[0], axis=1)

    imagined = order_after_each_option(imagine(garden, [learner], options, decisions))
    assert (imagined == order_after_each_option(as_reviewed(garden, decisions))).all()


@pytest.mark.parametrize("assumed", candidates(PAPER_TASKS["q0"]))
def test_a_planner_for_any_learner_is_a_planner_and_its_learner_is_named(assumed):
    tasks = enumerate([*PAPER_TASKS.values()] * 4)
    fits = [Believer().fit(task, assumed, seed) for seed, task in tasks]
    assert {each.best for each in fits} == {"plan"}
    assert Counter(each.assumed for each in fits)[assumed] >= 14


def test_feedback_that_suits_every_learner_is_put_down_to_none_of_them():
    task = PAPER_TASKS["q0"]
    result = fit(task, make_teacher("fix", task, Random(0)))
    assert (result.best, result.assumed) == ("fix", "unclear")


def test_an_unsteady_hand_does_not_make_a_planner_random():
    fits = [Believer(wobble=0.1).fit(PAPER_TASKS["q0.9"], "q0", seed) for seed in range(10)]
    assert Counter(each.best for each in fits)["plan"] >= 8


@pytest.mark.parametrize("teacher", ["praise", "punish", "random"])
def test_a_teacher_with_no_model_assumes_no_learner(teacher):
    task = PAPER_TASKS["as"]
    assert fit(task, make_teacher(teacher, task, Random(0))).assumed == "none"


def test_a_learner_that_is_none_of_the_papers_is_a_candidate_too():
    task = DogTask(corridor(), QLearner(gamma=0.7))
    teacher = lapsing(make_teacher("fix", task, Random(0)), task, Random(0))
    assert fit(task, teacher).assumed == "actual"


def test_with_no_evidence_every_assumption_is_as_likely():
    result = fit_accounts(PAPER_TASKS["as"], [])
    assert result.assumed == "unclear"
    assert list(result.learners.values()) == pytest.approx([1 / 6] * 6)


def test_with_everyone_certain_the_shares_are_jeffreys_intervals():
    people = np.eye(3)[[0] * 30 + [1] * 10]
    people[:, 2] = np.nan
    [(first, _, untried)] = estimate_shares(people, np.zeros(40, int))
    assert first == pytest.approx([30.5 / 41, *beta(30.5, 10.5).interval(0.95)], abs=0.015)
    assert np.isnan(untried).all()


def test_near_ties_leave_the_shares_open_where_counting_best_fits_would_not():
    people = np.array([[0.501, 0.499]] * 20 + [[0.0, 1.0]] * 20)
    (unsure, _), (sure, _) = estimate_shares(people, np.repeat([0, 1], 20))
    assert unsure[1] < 0.05 < 0.95 < unsure[2]
    assert sure[2] < 0.15
