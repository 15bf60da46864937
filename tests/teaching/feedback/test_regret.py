from dataclasses import replace
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.errors import InputError
from teaching.feedback.decisions import review
from teaching.feedback.garden import corridor
from teaching.feedback.learners import QLearner
from teaching.feedback.optimum.orders import order_of
from teaching.feedback.optimum.solver import solve
from teaching.feedback.regret import score_steps
from teaching.feedback.simulation import estimate_mean, lesson
from teaching.feedback.strategies import led_away_first, rewarded_positive_cycle
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import BUTTONS, SLIDER, DogTask
from tests.support.dogs import (
    FLOWERS,
    LEFT,
    PAPER_TASKS,
    RIGHT,
    SARSA,
    SQUARE,
    feedback_lists,
    learners,
    seeds,
    step,
)


def walk(*lessons):
    return [(step(tile, action), feedback) for tile, action, feedback in lessons]


def scores(task, steps):
    return score_steps(task, review(task, steps))


@pytest.mark.parametrize(
    ("action", "feedback", "regret"),
    [
        (RIGHT, -0.7, 0),
        (RIGHT, None, 8.632964 - 8.159280),
        (RIGHT, 1.0, 9.106648 - 8.159280),
        (LEFT, -1.0, 0),
        (LEFT, 0.0, 7.789875 - 7.106648),
        (LEFT, 0.01, 7.440251 - 7.106648),
    ],
)
def test_the_first_feedbacks_regret_matches_independently_computed_values(action, feedback, regret):
    [score] = scores(PAPER_TASKS["q0.9"], walk((3, action, feedback)))
    assert score == pytest.approx((-0.01, regret, 0), abs=2e-6)


def test_an_order_beyond_the_slider_is_charged_apart_and_depends_on_the_learner():
    steps = walk((3, RIGHT, 1.0), (3, RIGHT, 1.0), (3, RIGHT, -1.0))
    assert scores(PAPER_TASKS["as"], steps)[2][1:] == pytest.approx((0, 0.947368), abs=2e-6)
    assert scores(PAPER_TASKS["q0"], steps)[2] == (-0.12, 0, 0)


@pytest.mark.parametrize("task", [*PAPER_TASKS.values(), DogTask(SQUARE, QLearner())])
def test_the_optimal_teacher_has_no_regret_and_is_its_own_advice(task):
    for seed in range(40):
        steps = list(lesson(task, make_teacher("optimal", task, Random()), seed))
        assert [score[:2] for score in scores(task, steps)] == [(given, 0) for _, given in steps]


@settings(max_examples=40)
@given(st.sampled_from([corridor(), corridor(5, 1, 0.2), SQUARE]), learners, seeds, feedback_lists)
def test_scores_equal_those_from_trying_every_position(garden, learner, seed, feedbacks):
    task, solution, answers = DogTask(garden, learner), solve(garden, 0.1), iter(feedbacks)
    *earlier, (move, given_last) = steps = list(
        islice(lesson(task, lambda *_: next(answers), seed), len(feedbacks))
    )
    mind = learner.newborn(garden)
    for each in earlier:
        mind = learner.learn(mind, *each)

    def steps_left(feedback):
        orders = [order_of(row) for row in learner.learn(mind, move, feedback)]
        return solution.steps_left[garden.standing(move.landed)][solution.place(orders)]

    least, score = min(map(steps_left, SLIDER)), scores(task, steps)[-1]
    assert score.regret == steps_left(given_last) - least
    assert steps_left(score.optimal_feedback) == least
    assert score.out_of_reach >= 0


def test_regret_and_reach_account_for_every_step_beyond_the_optimum():
    task = replace(PAPER_TASKS["as"], max_steps=1000)
    teacher, unexplained, lost = make_teacher("noisy", task, Random(0)), [], []
    for seed in range(1000):
        scored = scores(task, lesson(task, teacher, seed))
        lost.append(sum(score.regret + score.out_of_reach for score in scored))
        unexplained.append(len(scored) - lost[-1])
    assert estimate_mean(lost).low > 1
    assert estimate_mean(unexplained).value == pytest.approx(8.632964, abs=0.35)


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (DogTask(FLOWERS, QLearner()), "solver's limit"),
        (DogTask(corridor(), QLearner(), feedbacks=BUTTONS), "buttons"),
        (DogTask(corridor(), SARSA), "this learner is neither"),
    ],
)
def test_without_an_exact_optimum_regret_is_refused_with_the_reason(task, reason):
    with pytest.raises(InputError, match=reason):
        scores(task, lesson(task, lambda *_: 1.0, 0))


def test_feedback_off_the_slider_is_refused():
    with pytest.raises(InputError, match=r"cannot give the feedback 0\.123"):
        review(PAPER_TASKS["as"], walk((3, LEFT, 0.123)))


@pytest.mark.parametrize(
    ("lessons", "expected"),
    [
        ([(3, RIGHT, -0.2)], True),
        ([(3, RIGHT, None), (3, LEFT, 0.5)], True),
        ([(3, LEFT, -1.0), (2, RIGHT, -1.0)], True),
        ([(3, RIGHT, 0.1), (3, RIGHT, -1.0), (3, LEFT, 1.0)], False),
        ([(3, LEFT, -1.0), (2, LEFT, -1.0), (1, LEFT, -1.0), (0, RIGHT, -1.0)], False),
        ([(3, RIGHT, None), (3, LEFT, 0.0)], False),
    ],
)
def test_leading_away_first_is_a_push_away_before_any_reward_for_going_home(lessons, expected):
    assert led_away_first(corridor(), walk(*lessons)) is expected


@pytest.mark.parametrize(
    ("lessons", "expected"),
    [
        ([(3, LEFT, -0.5), (2, RIGHT, 0.51)], True),
        ([(3, LEFT, -0.5), (2, RIGHT, 0.5)], False),
        ([(3, LEFT, 0.1), (2, LEFT, 0.2), (1, RIGHT, -0.3), (2, RIGHT, None)], False),
        ([(1, LEFT, -1.0), (0, LEFT, 0.01)], True),
        ([(3, RIGHT, 1.0), (3, RIGHT, 1.0)], False),
        ([(2, RIGHT, 1.0), (3, RIGHT, 1.0), (3, LEFT, 1.0)], False),
    ],
)
def test_a_positive_cycle_is_a_net_reward_round_a_loop_that_avoids_the_door(lessons, expected):
    assert rewarded_positive_cycle(walk(*lessons)) is expected
