"""Ho et al.'s settings of the dog's task."""

import re
import tomllib
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from app.study.loading import build_study
from app.study.rendering import pages
from teaching.errors import InputError
from teaching.feedback.baselines import baseline
from teaching.feedback.contract import learner_checks
from teaching.feedback.kind import KIND
from teaching.feedback.learners import plan
from teaching.feedback.scripted import every_move
from teaching.feedback.settings import Condition
from teaching.feedback.simulation import lesson, train
from teaching.feedback.strategies import pays_to_circle
from teaching.feedback.teachers import TEACHERS, make_teacher
from teaching.feedback.training import DogTask
from teaching.tasks.contract import ContractError, check_task
from teaching.tasks.play import begin, taught, trial_cells
from tests.support.dogs import SARSA

GARDEN = {"drawing": "> > H \n ^ *^ *^ \n S^ *< *^", "bumps": False}
LABELS = {"Biscuit": 2, "Shock": -2, "Nothing": 0, "Praise": 1, "Scold": -1}
HO = {
    "garden": GARDEN,
    "days": {"count": 4, "steps": 6},
    "epsilon": 0.2,
    "random_moves": "others",
    "squirrels": False,
    "show_targets": False,
    "scanner": "hidden",
    "control": "buttons",
    "labels": LABELS,
}
LEARNERS = [
    {"kind": "q-learning"},
    {"kind": "q-traces", "initial": 3.5},
    {"kind": "model-based", "initial": 1},
    {"kind": "action-signaling", "kappa": 2},
    {"kind": "action-signaling", "kappa": 2, "prior": "state-rewards"},
]


def condition(**changes):
    return Condition(name="ho", **HO | changes)


def scripted(script):
    return condition(days=None, learner={"kind": "scripted", "script": script}).build()


def at_random(task, seed):
    rng = Random(seed)
    return list(taught(begin(task, seed), lambda play: rng.choice(task.choices(play.state))))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(LEARNERS), st.integers(0, 10**6))
def test_every_day_runs_from_the_start_to_the_door_or_its_limit(learner, seed):
    task = condition(learner=learner).build()
    plays = at_random(task, seed)
    trials = [trial_cells(*pair) for pair in pairwise(plays)]
    days = [list(day) for _, day in groupby(trials, lambda trial: trial["day"])]
    assert [day[0]["day"] for day in days] == [1, 2, 3, 4]
    for day in days:
        assert day[0]["tile"] == task.garden.start
        assert all(a["next_tile"] == b["tile"] and not a["went_home"] for a, b in pairwise(day))
        assert len(day) == 6 or (len(day) < 6 and day[-1]["went_home"])
        assert all(trial["went_home"] or trial["next_tile"] != trial["tile"] for trial in day)
    pauses = [(play.steps, pause["day"]) for play in plays if (pause := task.pause(play.state))]
    assert pauses == [(sum(map(len, days[:day])), day) for day in (1, 2, 3, 4)]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_dog_is_trained_exactly_when_it_would_walk_the_path_alone(learner):
    task, verdicts = condition(learner=learner, days={"count": 10, "steps": 10}).build(), set()
    for seed, name in enumerate(["optimal", "noisy", "random"] * 3):
        dog = train(task, make_teacher(name, task, Random(seed)), seed)
        path = [task.preferred(dog.mind, tile, seed, 1) for tile in (5, 2, 0, 1)]
        assert dog.trained == (path == [(2,), (2,), (1,), (1,)])
        verdicts.add(dog.trained)
    assert verdicts == {True, False}


def test_a_random_move_is_never_a_preferred_one_and_the_browser_is_not_told():
    task, counts = condition().build(), Counter()
    for play in (play for seed in range(150) for play in at_random(task, seed)[:-1]):
        move, best = play.state.move, plan(play.state.mind[play.state.move.tile])
        assert move.squirrel == (move.action not in best)
        assert task.view(play.state)["squirrel"] is False
        counts[move.squirrel] += len(best) < len(task.garden.legal[move.tile])
    assert counts[True] / counts.total() == pytest.approx(0.2, abs=0.03)


def test_hidden_targets_do_not_reach_the_browser():
    assert condition().build().scene()["garden"]["targets"] == [[]] * 8


def test_a_model_based_dog_breaks_ties_in_one_order_of_its_own():
    task = condition(learner={"kind": "model-based"}, epsilon=0).build()
    firsts = set()
    for seed in range(10):
        moves = [move for move, _ in lesson(task, lambda *_: None, seed)]
        assert len({move[:2] for move in moves}) == len({move.tile for move in moves})
        firsts.add(moves[0].action)
    assert len(firsts) == 2


def test_buttons_give_their_values_and_no_others():
    task = condition(scanner="live").build()
    assert [task.read_feedback(value) for value in (-2, 1, None)] == [-2, 1, None]
    for value in (0, 1.5, 3):
        with pytest.raises(InputError):
            task.read_feedback(value)
    dog = task.start(0, 1)
    [preview] = task.view(dog)["scanner"]["preview"]
    assert [(at, values) for at, values, _ in preview["knots"]] == [
        (100 * value, dog.respond(value).shown(dog.move.tile)) for value in range(-2, 3)
    ]


def test_a_scripted_dog_makes_the_same_moves_whatever_it_is_told():
    task = scripted(["up, up right RIGHT", "right left"])
    for seed in range(3):
        trials = [trial_cells(*pair) for pair in pairwise(at_random(task, seed))]
        assert [f"{trial['day']}{trial['action'][0]}" for trial in trials] == [
            *("1u", "1u", "1r", "1r", "2r", "2l")
        ]
    assert baseline(task).summary == "none: the dog ignores feedback"


def test_with_no_script_each_dog_makes_another_move_away_from_the_last():
    task = scripted(None)
    for seed in range(20):
        moves = [move for n in range(1, 23) for move, _ in lesson(task, lambda *_: 1.0, seed, n)]
        assert len(set(moves)) == len(moves) == 22
        assert all(first.landed != second.tile for first, second in pairwise(moves))
    assert every_move(task.garden, 1) != every_move(task.garden, 2)


@pytest.mark.parametrize("learner", [*LEARNERS[1:3], {"kind": "scripted"}])
def test_the_task_keeps_the_shared_contract_and_every_teacher_can_play_it(learner):
    days = None if learner["kind"] == "scripted" else {"count": 2, "steps": 3}
    settings = condition(learner=learner, days=days)
    task = settings.build()
    assert not any(check_task(KIND, settings, task))
    for name in TEACHERS:
        for _, feedback in lesson(task, make_teacher(name, task, Random(0)), 0):
            assert task.read_feedback(feedback) == feedback


def test_an_own_learner_that_values_a_move_off_the_grid_is_told_what_to_do():
    with pytest.raises(ContractError, match=r"not in `garden\.legal` has the value -inf"):
        list(learner_checks(DogTask(condition().garden.build(), SARSA)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"days": {"count": 100, "steps": 11}}, "1,100 steps"),
        ({"control": "slider"}, "slider runs from -1 to 1"),
        ({"labels": {"A": 1, "B": 1}}, "same value"),
        ({"labels": {"A": 1, "B": 0.005}}, "two decimals"),
        ({"labels": {"A": True, "B": 0}}, "valid number"),
        ({"learner": {"kind": "scripted"}}, "Remove `days`"),
        ({"learner": {"kind": "scripted"}, "days": None, "scanner": "live"}, "no mind to scan"),
        ({"learner": {"kind": "scripted", "script": ["down"]}, "days": None}, "Use right or up"),
        ({"learner": {"kind": "scripted", "script": [" "]}, "days": None}, "has no moves"),
        ({"learner": LEARNERS[2], "garden": {"slip": 0.1}}, "no `slip`"),
        ({"learner": LEARNERS[4], "garden": {"tiles": 10}}, "at most 9 tiles"),
        ({"garden": {"tiles": 1, "bumps": False}}, "nothing to learn"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_fix(changes, message):
    with pytest.raises(ValidationError, match=message):
        condition(**changes)


def test_the_manuals_versions_of_the_first_two_experiments_are_valid_studies():
    page = (Path(__file__).parents[3] / "docs" / "days.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    moves, improving = (build_study(tomllib.loads(example)) for example in examples)
    assert "22 different dogs" in pages(moves, "moves").instructions
    assert "8 days" in pages(improving, "improving").instructions


def test_a_person_pays_to_circle_if_a_loop_earns_more_than_going_home():
    task = scripted(None)

    def rate(feedback):
        return [(move, feedback(move)) for move in every_move(task.garden, 0)]

    def is_target(move):
        return move.action in task.garden.targets[move.tile]

    assert pays_to_circle(task.garden, rate(lambda move: 1 if is_target(move) else -0.5))
    assert not pays_to_circle(task.garden, rate(lambda move: 0.5 if is_target(move) else -2))
    assert not pays_to_circle(task.garden, rate(lambda move: None))
