import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.demonstration.conjunctions import CooperativeLearner, LiteralLearner
from teaching.demonstration.exact import ExactSolver
from teaching.demonstration.heuristic import READINGS, HeuristicTeacher
from teaching.demonstration.mdp import Curriculum, Mdp
from teaching.demonstration.taxi import Scorer, Taxi, baselines, exact_lesson, play
from teaching.demonstration.taxi.curriculum import taxi_curriculum
from teaching.demonstration.taxi.domain import ACTIONS
from teaching.demonstration.taxi.learners import LEARNERS, examine
from teaching.errors import InputError

TAXI = Taxi()
EXACT = {
    "pickup": {"td": 27, "std": 15},
    "pickup-dropoff": {"td": 31, "std": 17},
    "movement": {"td": 21, "std": 17},
    "all": {"td": 38, "std": 22},
}
# Literal and flexible, from an independent program's own 200 random tie-breaks.
MEDIANS = {
    "pickup": {"td": (30, 37), "std": (15, 15)},
    "pickup-dropoff": {"td": (34, 32), "std": (17, 17)},
    "movement": {"td": (59, 27), "std": (47, 22)},
    "all": {"td": (74, 51), "std": (54, 39)},
}


@pytest.fixture(scope="module")
def scorer():
    return Scorer(TAXI)


@pytest.fixture(scope="module")
def shortest(scorer):
    return [step.action for step in scorer.score([]).literal.completion]


def test_the_papers_grid_has_75_states():
    assert len(TAXI.mdp.states) == 75


@pytest.mark.parametrize("actions", EXACT)
def test_table_one_has_its_known_values_and_every_step_of_an_exact_lesson_is_needed(actions):
    for teacher, found in baselines(TAXI, actions).items():
        assert len(found.exact) == EXACT[actions][teacher]
        assert found.exam.passed
        assert not examine(LEARNERS[teacher], TAXI, found.exact[:-1], actions).passed
        medians = [found.greedy[reading].median for reading in READINGS]
        # These are sampled medians, and Algorithm 1 leaves open how its ties are broken.
        assert medians == pytest.approx(MEDIANS[actions][teacher], abs=2)
        assert min(spread.least for spread in found.greedy.values()) >= len(found.exact)


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("teacher", LEARNERS)
def test_heuristic_lessons_teach_their_learner(teacher, reading):
    heuristic = HeuristicTeacher(taxi_curriculum(TAXI, "all", teacher), reading)
    for seed in range(10):
        lesson = heuristic.lesson(seed=seed)
        assert play(TAXI, [step.action for step in lesson]) == lesson
        assert examine(LEARNERS[teacher], TAXI, lesson).passed


@pytest.mark.parametrize("actions", ["pickup", "pickup-dropoff", "all"])
def test_always_naming_the_passenger_first_costs_no_step(actions):
    allowed = [action for action in ACTIONS if action.arguments[:1] in ((), ("P",))]
    mdp = Mdp(TAXI.start, allowed, lambda state, action: {TAXI.move(state, action): 1})
    for teacher, steps in EXACT[actions].items():
        full = taxi_curriculum(TAXI, actions, teacher)
        narrow = Curriculum(mdp, lambda s, a, c=full: c.shows[c.mdp.position[s]][ACTIONS.index(a)])
        assert narrow.items == full.items
        assert len(ExactSolver(narrow).lesson()) == steps


@pytest.mark.parametrize("size", [3, 4])
def test_exact_lessons_teach_on_other_grids(size):
    taxi = Taxi(size)
    for teacher, learner in LEARNERS.items():
        assert examine(learner, taxi, exact_lesson(taxi, "all", teacher)).passed


def test_a_shortest_lesson_wastes_nothing(scorer, shortest):
    verdict = scorer.score(shortest).literal
    assert (verdict.teaches, verdict.taught_after, verdict.exact_steps) == (True, 38, 38)
    assert verdict.wasted_steps == verdict.untaught == verdict.completion == []


def test_a_useless_failure_and_a_step_after_the_end_each_waste_one(scorer, shortest):
    verdict = scorer.score(["pickup(L0,L1)", *shortest, "down"]).literal
    assert (verdict.wasted_steps, sum(verdict.waste), verdict.taught_after) == ([1, 40], 2, 39)


def test_a_step_that_must_be_walked_back_wastes_two():
    assert Scorer(TAXI, "pickup").score("left right").cooperative.waste == [0, 2]


def test_successes_alone_teach_a_cooperative_learner_but_leave_a_literal_one_unsure(scorer):
    score = scorer.score(step.action for step in scorer.score([]).cooperative.completion)
    assert score.cooperative.teaches
    assert (score.literal.teaches, score.literal.exam.wrong) == (False, 0)
    assert len(score.literal.untaught) == 10
    assert "up fails without ClearNorth(taxi)" in map(str, score.literal.untaught)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(ACTIONS[:4]) | st.sampled_from(ACTIONS), max_size=60))
def test_any_lesson_is_finished_by_its_completion_and_its_waste_adds_up(scorer, actions):
    for learner, verdict in scorer.score(actions).verdicts.items():
        assert verdict.teaches == (not verdict.untaught)
        assert min(verdict.waste, default=0) >= 0
        whole = [*actions, *(step.action for step in verdict.completion)]
        assert len(whole) == verdict.exact_steps + sum(verdict.waste)
        kind = LiteralLearner if learner == "literal" else CooperativeLearner
        assert examine(kind, TAXI, play(TAXI, whole)).passed


def test_the_learners_pass_exactly_when_nothing_is_left_untaught(scorer, shortest):
    for dropped in range(len(shortest)):
        score = scorer.score(shortest[:dropped] + shortest[dropped + 1 :])
        assert not score.literal.teaches
        assert score.literal.untaught
        assert score.cooperative.teaches == (not score.cooperative.untaught)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Taxi(16), "from 3 to 15"),
        (lambda: exact_lesson(TAXI, "driving"), "Unknown action set"),
        (lambda: exact_lesson(TAXI, "all", "ntd"), "Unknown teacher"),
        (lambda: baselines(TAXI, tie_breaks=0), "from 1 to 2,000"),
        (lambda: play(TAXI, ["up"] * 10_001), "over 10,000 steps"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
