import math
from random import Random

import pytest

from teaching.feedback.accounts import ACCOUNTS, LAPSES, fit_accounts
from teaching.feedback.decisions import review
from teaching.feedback.garden import corridor
from teaching.feedback.learners import ActionSignaling, QLearner
from teaching.feedback.recovery import confusion_matrix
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
    positive, lapse = 0.45 + 0.1 * 100 / 201, LAPSES.mean()
    agreed, missed = math.log(lapse + (1 - lapse) / positive), math.log(lapse)
    assert result.log_evidence == pytest.approx(
        {"praise": agreed, "fix": agreed, "plan": missed, "punish": missed, "random": 0}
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
