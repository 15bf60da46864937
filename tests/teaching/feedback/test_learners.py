import math
import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given

from teaching.feedback.garden import corridor
from teaching.feedback.learners import ActionSignaling, QLearner, plan
from teaching.feedback.training import DogTask, new_dog
from tests.support.dogs import (
    LEFT,
    RIGHT,
    feedback_lists,
    gardens,
    learn_in_fractions,
    learners,
    seeds,
    teach,
)

LESSONS = [(3, RIGHT, -0.5), (3, LEFT, 0.2), (2, RIGHT, 1.0), (3, LEFT, 0.0), (2, RIGHT, -0.1)]


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (QLearner(gamma=0), [-0.45, 0.18, 0.9, 0.018, 0]),
        (QLearner(gamma=0.9), [-0.45, 0.18, 1.0458, 0.865098, 0.71530938]),
        (ActionSignaling(), [0.377541, 0.668188, 0.731059, 0.668188, 0.710950]),
    ],
)
def test_updates_match_independently_computed_values(learner, expected):
    for count, ((tile, action, _), value) in enumerate(zip(LESSONS, expected, strict=True), 1):
        shown = learner.shown(teach(learner, *LESSONS[:count])[tile])
        assert shown[action] == pytest.approx(value, abs=5e-7)


@given(gardens, learners, seeds, feedback_lists)
def test_values_plans_and_success_equal_those_in_fractions(garden, learner, seed, feedbacks):
    table = [[Fraction(0)] * len(garden.actions) for _ in garden.tiles]
    dog = new_dog(DogTask(garden, learner), seed)
    for feedback in feedbacks:
        if not dog.move:
            break
        row = table[dog.move.tile]
        assert dog.move.squirrel or row[dog.move.action] == max(row)
        learn_in_fractions(learner, table, dog.move, feedback)
        dog = dog.respond(feedback)
        assert [list(map(Fraction, row)) for row in learner.values(dog.mind)] == table
        assert dog.trained == all(
            value < max(row) or action in targets
            for row, targets in zip(table, garden.targets, strict=True)
            for action, value in enumerate(row)
            if targets
        )


@given(gardens, seeds, feedback_lists)
def test_action_signaling_shows_the_probabilities_of_equation_1(garden, seed, feedbacks):
    kappa, actions = 0.7, len(garden.actions)
    beliefs = [[1 / actions] * actions for _ in garden.tiles]
    dog = new_dog(DogTask(garden, ActionSignaling(kappa)), seed)
    for feedback in feedbacks:
        if not dog.move:
            break
        tile, row = dog.move.tile, beliefs[dog.move.tile]
        row[dog.move.action] *= math.exp(kappa * feedback)
        beliefs[tile] = [belief / sum(row) for belief in row]
        dog = dog.respond(feedback)
        assert dog.shown(tile) == pytest.approx(beliefs[tile], rel=1e-9)


@pytest.mark.parametrize(
    ("learner", "feedbacks"),
    [(QLearner(gamma=0), [1.0, -0.1]), (ActionSignaling(), [0.3, -0.1, -0.2])],
)
def test_feedback_that_cancels_leaves_a_tie(learner, feedbacks):
    mind = teach(learner, *[(3, RIGHT, feedback) for feedback in feedbacks])
    assert plan(mind[3]) == (LEFT, RIGHT)
    assert len(set(learner.shown(mind[3]))) == 1


@pytest.mark.parametrize("waits", [10, 999])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_value_that_has_only_decayed_is_no_tie_and_keeps_its_sign(waits, sign):
    learner = QLearner(gamma=0)
    mind = teach(learner, (3, RIGHT, sign * 0.01), *[(3, RIGHT, 0.0)] * waits)
    assert plan(mind[3]) == (RIGHT if sign > 0 else LEFT,)
    assert sign * learner.shown(mind[3])[RIGHT] > 0


@pytest.mark.parametrize("kappa", [1.0, 100.0])
def test_action_signaling_never_saturates(kappa):
    learner, there = ActionSignaling(kappa), [(3, RIGHT, 1.0)] * 39
    assert plan(teach(learner, *there, *[(3, RIGHT, -1.0)] * 38)[3]) == (RIGHT,)
    assert learner.shown(teach(learner, *there, *[(3, RIGHT, -1.0)] * 39)[3]) == [0.5, 0.5]


def test_going_home_bootstraps_from_zero_and_not_from_the_start():
    learner = QLearner()
    assert teach(learner, (3, LEFT, 1.0), (3, RIGHT, 0.0))[3][RIGHT] == 0


@given(seeds, feedback_lists)
def test_proposition_2_kappa_never_changes_the_policy(seed, feedbacks):
    dogs = [
        new_dog(DogTask(corridor(), ActionSignaling(kappa)), seed) for kappa in (0.01, 1.0, 5.0)
    ]
    for feedback in feedbacks:
        if not dogs[0].move:
            break
        dogs = [dog.respond(feedback) for dog in dogs]
        policies = {tuple(plan(dog.shown(tile)) for tile in range(4)) for dog in dogs}
        assert len(policies) == len({dog.move for dog in dogs}) == 1


def test_alpha_unlike_kappa_can_change_the_policy():
    lessons = (3, RIGHT, 1.0), (3, RIGHT, -0.5)
    assert plan(teach(QLearner(alpha=0.9), *lessons)[3]) == (LEFT,)
    assert plan(teach(QLearner(alpha=0.1), *lessons)[3]) == (RIGHT,)


def test_what_the_server_needs_loads_no_numpy():
    modules = "training", "scanner", "settings", "kind", "days", "contract"
    imports = "; ".join(f"import teaching.feedback.{name}" for name in modules)
    subprocess.run(
        [sys.executable, "-c", f"{imports}; import sys; assert 'numpy' not in sys.modules"],
        check=True,
    )
