import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from teaching.errors import InputError
from teaching.feedback.contract import CONTRARY, ROUNDING, ContractError, check_learner
from teaching.feedback.garden import corridor
from teaching.feedback.learners import ActionSignaling, Learner, QLearner
from teaching.feedback.settings import Condition, OwnLearner, load_learner
from teaching.feedback.simulation import lesson
from teaching.feedback.training import SLIDER, DogTask
from tests.support.dogs import FLOWERS, PAPER_TASKS, SARSA, SARSA_SOURCE


@pytest.mark.parametrize(
    "learner",
    [*(task.learner for task in PAPER_TASKS.values()), ActionSignaling(100), SARSA],
    ids=repr,
)
def test_every_learner_that_ships_keeps_the_contract(learner):
    assert check_learner(learner) == []


class Tally(Learner):
    def newborn(self, garden):
        return [[0.0] * len(garden.actions) for _ in garden.tiles]

    def learn(self, mind, move, feedback):
        copy = [list(row) for row in mind]
        copy[move.tile][move.action] += feedback
        return copy

    def values(self, mind):
        return mind


def tally(**methods):
    return type("Faulty", (Tally,), methods)()


def learn_in_place(self, mind, move, feedback):
    mind[move.tile][move.action] += feedback
    return mind


def newborn_counting(self, garden):
    self.born = getattr(self, "born", 0) + 1
    return Tally.newborn(self, garden)


def learn_by_count(self, mind, move, feedback):
    return Tally.learn(self, mind, move, feedback / self.born)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"learn": learn_in_place}, "changed the mind that it was given"),
        ({"learn": lambda s, m, move, _: Tally.learn(s, m, move, random.random())}, "use chance"),
        ({"newborn": newborn_counting, "learn": learn_by_count}, "a second dog"),
        ({"learn": lambda s, m, move, _: Tally.learn(s, m, move, np.nan)}, "2 finite numbers"),
        ({"values": lambda _, mind: np.array(mind)}, "A row is a list or tuple"),
        ({"values": lambda _, mind: mind[1:]}, "3 rows for 4 tiles"),
        ({"newborn": lambda _, garden: [[0, 1]] * 4}, "already trained"),
        ({"shown": lambda _, row: list(np.array(row))}, "finite Python floats"),
        ({"shown": lambda _, row: [-value for value in row]}, "hides the plan"),
        ({"knots": lambda *_: [0, 100]}, "not rising whole numbers from -100 to 100"),
        ({"knots": lambda *_: [-100, 100]}, "the scanner would preview"),
        ({"learn": lambda *_: 1 / 0}, r"ZeroDivisionError: division by zero \(line \d+\)"),
    ],
)
def test_each_broken_rule_is_named(methods, message):
    with pytest.raises(ContractError, match=f"Faulty .*{message}"):
        check_learner(tally(**methods))


def test_a_class_in_place_of_an_instance_is_named():
    with pytest.raises(ContractError, match="Pass an instance"):
        check_learner(Tally)


def test_floats_that_should_cancel_and_do_not_get_a_warning():
    assert check_learner(Tally(), [corridor()]) == [ROUNDING]


def test_a_subclass_that_reward_puts_off_is_previewed_rightly_and_gets_a_warning():
    class Contrary(QLearner):
        def learn(self, mind, move, feedback):
            return super().learn(mind, move, -feedback)

    assert check_learner(Contrary(), [corridor()]) == [CONTRARY]


@pytest.mark.parametrize("garden", [corridor(), FLOWERS])
def test_the_documented_example_is_textbook_sarsa(garden):
    rng, rate = random.Random(1), Fraction(9, 10)
    steps = list(lesson(DogTask(garden, SARSA), lambda *_: rng.choice(SLIDER), seed=4))
    assert len(steps) > 10
    table = [[Fraction(0)] * len(garden.actions) for _ in garden.tiles]
    mind = SARSA.learn(SARSA.newborn(garden), *steps[0])
    for (move, reward), (following, feedback) in pairwise(steps):
        future = 0 if move.went_home else table[following.tile][following.action]
        old = table[move.tile][move.action]
        table[move.tile][move.action] += rate * (Fraction(str(reward)) + rate * future - old)
        mind = SARSA.learn(mind, following, feedback)
        assert np.array(mind[0], float) == pytest.approx(np.array(table, float), abs=1e-15)


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("class Other: ...", {}, r"own\.py has no class named Sarsa"),
        ("class Sarsa: ...", {}, "must subclass"),
        ("\nclass Sarsa(", {}, r"SyntaxError.*line 2"),
        ("\n\nimport missing", {}, r"No module named 'missing' \(line 3\)"),
        (SARSA_SOURCE, {"gama": 1}, "unexpected keyword argument 'gama'"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_give_a_learner_is_refused_with_the_cause(source, settings, message):
    with pytest.raises(InputError, match=message):
        load_learner(source, "own.py", "Sarsa", settings)


def test_a_condition_never_finds_code_by_itself():
    condition = Condition(name="own", learner=OwnLearner(file="sarsa.py", name="Sarsa"))
    with pytest.raises(InputError, match="name it with --learner"):
        condition.build()
    assert condition.build({"sarsa.py": SARSA_SOURCE}).learner.gamma == 0.9
