from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from teaching.feedback.learners import POSITIONS, QLearner, plan
from teaching.feedback.scanner import scan
from teaching.feedback.training import DogTask, new_dog
from tests.support.dogs import (
    LEFT,
    RIGHT,
    SARSA,
    feedback_lists,
    gardens,
    learn_in_fractions,
    learners,
    seeds,
    step,
    teach,
)


def last_dog(task, seed, feedbacks):
    dog = new_dog(task, seed)
    for feedback in feedbacks:
        if (following := dog.respond(feedback)).move:
            dog = following
    return dog


def assert_previews_match(learner, mind, move, tolerance):
    now = scan(learner, mind, move)
    tables = [learner.values(learner.learn(mind, move, at / 100)) for at in POSITIONS]
    previews = {preview["tile"]: preview["knots"] for preview in now["preview"]}
    for tile, rows in enumerate(zip(*tables, strict=True)):
        still = [(end, now["values"][tile], now["plans"][tile]) for end in (-100, 100)]
        positions, values, plans = zip(*previews.get(tile, still), strict=True)
        assert (positions[0], positions[-1]) == (-100, 100)
        left_knots = np.searchsorted(positions, POSITIONS, side="right") - 1
        assert [plans[knot] for knot in left_knots] == [plan(row) for row in rows]
        drawn = np.array([np.interp(POSITIONS, positions, each) for each in np.transpose(values)]).T
        committed = np.array([learner.shown(row) for row in rows])
        assert (np.sign(drawn) == np.sign(committed)).all()
        assert np.abs(drawn - committed).max() <= tolerance


@settings(max_examples=150)
@given(gardens, learners, seeds, feedback_lists)
def test_the_preview_is_what_the_dog_would_learn_at_all_201_positions(
    garden, learner, seed, feedbacks
):
    dog = last_dog(DogTask(garden, learner), seed, feedbacks)
    tolerance = 1e-12 if isinstance(learner, QLearner) else 0.0031
    assert_previews_match(learner, dog.mind, dog.move, tolerance)


@settings(max_examples=15)
@given(gardens, seeds, feedback_lists)
def test_an_own_learner_is_previewed_on_every_tile_that_it_changes(garden, seed, feedbacks):
    dog = last_dog(DogTask(garden, SARSA), seed, feedbacks)
    assert_previews_match(SARSA, dog.mind, dog.move, tolerance=0)


@given(gardens, learners, seeds, feedback_lists)
def test_each_knot_has_the_plan_that_fractions_give(garden, learner, seed, feedbacks):
    dog = last_dog(DogTask(garden, learner), seed, feedbacks)
    [preview] = scan(learner, dog.mind, dog.move)["preview"]
    for position, _, planned in preview["knots"]:
        table = [list(map(Fraction, row)) for row in dog.mind]
        learn_in_fractions(learner, table, dog.move, position / 100)
        row = table[dog.move.tile]
        assert planned == tuple(action for action, value in enumerate(row) if value == max(row))


def test_a_tie_on_one_notch_has_a_knot_of_its_own():
    learner = QLearner(gamma=0)
    [preview] = scan(learner, teach(learner, (3, RIGHT, 1.0)), step(3, RIGHT))["preview"]
    assert [(position, planned) for position, _, planned in preview["knots"]] == [
        (-100, (LEFT,)),
        (-11, (LEFT,)),
        (-10, (LEFT, RIGHT)),
        (-9, (RIGHT,)),
        (100, (RIGHT,)),
    ]


def test_without_a_move_there_is_no_preview():
    learner = QLearner()
    scanned = scan(learner, teach(learner, (3, RIGHT, -0.5)))
    assert scanned["preview"] == []
    assert scanned["values"][3] == pytest.approx([0, -0.45])
    assert scanned["plans"] == [(LEFT, RIGHT)] * 3 + [(LEFT,)]
