import math
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given

from teaching.chance import draw
from teaching.errors import InputError
from teaching.feedback.garden import HOME, corridor
from teaching.feedback.learners import QLearner
from teaching.feedback.simulation import train
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import BUTTONS, SLIDER, DogTask, new_dog, replay
from teaching.tasks.play import is_idle
from tests.support.dogs import (
    FLOWERS,
    LEFT,
    PAPER_TASKS,
    RIGHT,
    feedback_lists,
    gardens,
    learners,
    seeds,
)

TASK = PAPER_TASKS["q0"]


def assert_share(count, total, chance):
    assert abs(count / total - chance) < 4 * math.sqrt(chance * (1 - chance) / total)


@pytest.mark.parametrize(
    ("key", "digest"),
    [
        ((0, 1, 1, "squirrel"), 0xB53413EAA537),
        ((0, 1, 1, "action"), 0x4E78B06ACE8D),
        ((2**31 - 1, 3, 40, "slip"), 0x4EA55CB8E573),
        ((12345, 100, 1000, "way"), 0xB2EA6FC76B30),
    ],
)
def test_draws_never_change_because_stored_data_replays_through_them(key, digest):
    # From: printf 0/1/1/squirrel | b2sum -l 48
    assert draw(*key) == digest / 2**48


@pytest.mark.parametrize(
    ("garden", "expected"),
    [
        (corridor(), "3< 2> 3>s 3< 2< 1< 0> 1> 2> 3< 2<s 1< 0> 1<s"),
        (replace(FLOWERS, slip=0.3), "5< 5< 5^s 2<! 5^ 2< 2<! 3v 6v 6>! 6<s 5v 5v! 6>s"),
    ],
)
def test_a_seed_gives_the_same_walk_in_every_release(garden, expected):
    dog, walk = new_dog(DogTask(garden, QLearner(), epsilon=0.3), 2025, 2), []
    for step in range(14):
        tile, action, _, squirrel, slipped = dog.move
        walk.append(f"{tile}{'<>^v'[action]}{'s' * squirrel}{'!' * slipped}")
        dog = dog.respond([0.5, -0.6, None][step % 3])
    assert " ".join(walk) == expected


def test_squirrels_come_one_step_in_ten_and_pick_any_action():
    firsts = (new_dog(TASK, seed) for seed in range(20_000))
    moves = [dog.respond(1.0).move for dog in firsts if dog.move.went_home]
    chased = Counter(move.action for move in moves if move.squirrel)
    assert_share(chased.total(), len(moves), 0.1)
    assert_share(chased[LEFT], chased.total(), 0.5)
    assert {move.action for move in moves if not move.squirrel} == {RIGHT}


@pytest.mark.parametrize("garden", [corridor(), FLOWERS])
def test_a_tie_is_broken_evenly_and_without_a_squirrel(garden):
    moves = [new_dog(DogTask(garden, QLearner(), epsilon=0), 7, dog).move for dog in range(8000)]
    counts = Counter(move.action for move in moves)
    assert not any(move.squirrel for move in moves)
    for action in range(len(garden.actions)):
        assert_share(counts[action], len(moves), 1 / len(garden.actions))


def test_a_slip_goes_each_other_way_as_often_and_keeps_the_action_chosen():
    garden = replace(FLOWERS, start=3, slip=0.3)
    moves = [new_dog(DogTask(garden, QLearner()), seed).move for seed in range(12_000)]
    assert all(move.slipped == (move.landed != garden.moves[3][move.action]) for move in moves)
    landings = Counter(move.landed for move in moves if move.action == LEFT)
    for action, landed in enumerate(garden.moves[3]):
        assert_share(landings[landed], landings.total(), 0.7 if action == LEFT else 0.1)


@given(gardens, learners, seeds, feedback_lists)
def test_a_dog_walks_on_from_where_it_landed_and_replays_exactly(garden, learner, seed, feedbacks):
    task, answered = DogTask(garden, learner), []
    dog, tile = new_dog(task, seed, 2), garden.start
    while dog.move and len(answered) < len(feedbacks):
        assert dog.move.tile == tile
        tile = garden.start if dog.move.landed == HOME else dog.move.landed
        answered.append(feedbacks[len(answered)])
        dog = dog.respond(answered[-1])
    assert replay(task, seed, 2, answered) == dog


def test_doing_nothing_is_feedback_zero_and_still_updates():
    seed = next(s for s in range(99) if replay(TASK, s, 1, [1.0]).move[:2] == (3, RIGHT))
    assert replay(TASK, seed, 1, [1.0, None]) == replay(TASK, seed, 1, [1.0, 0.0])
    assert replay(TASK, seed, 1, [1.0, None]).shown(3) == [0, 0.09]


def test_a_dog_fails_at_the_step_limit_and_takes_no_more_feedback():
    dog = replay(TASK, 1, 1, [None] * 40)
    assert (dog.steps, dog.trained, dog.move) == (40, False, None)
    with pytest.raises(InputError, match="finished training, after 40 steps"):
        dog.respond(0.5)


def test_success_on_the_very_last_step_counts():
    teacher = make_teacher("optimal", TASK, None)
    needed = train(TASK, teacher, 5).steps
    assert train(replace(TASK, max_steps=needed), teacher, 5).trained
    assert not train(replace(TASK, max_steps=needed - 1), teacher, 5).trained


def test_every_slider_position_is_accepted_as_a_browser_computes_it():
    assert tuple(TASK.read_feedback(-1 + 0.01 * notch) for notch in range(201)) == SLIDER
    assert TASK.read_feedback(None) is None
    assert math.copysign(1, TASK.read_feedback(-0.0)) == 1


@pytest.mark.parametrize("value", [1.01, -2, 0.005, math.nan, math.inf, 10**400, True, "1", [1]])
def test_feedback_that_the_slider_cannot_give_is_refused(value):
    with pytest.raises(InputError, match="Feedback"):
        TASK.read_feedback(value)


def test_buttons_accept_only_their_own_values():
    task = replace(TASK, feedbacks=BUTTONS)
    assert [task.read_feedback(value) for value in (1, -1, None)] == [1.0, -1.0, None]
    with pytest.raises(InputError, match="buttons"):
        task.read_feedback(0.5)


def test_idle_means_more_than_nine_steps_in_ten():
    assert [is_idle(count, 120) for count in (0, 108, 109, 120)] == [False, False, True, True]
