from dataclasses import dataclass, replace

import pytest
from scipy.stats import binomtest

from teaching.feedback.baselines import baseline, best_teacher
from teaching.feedback.garden import corridor, from_drawing
from teaching.feedback.learners import ActionSignaling, Learner, QLearner
from teaching.feedback.optimum.navigator import STYLES, steering_teacher
from teaching.feedback.optimum.solver import solve
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.published import HUMAN_RESULTS, PUBLISHED_PARTICIPANTS, human_result
from teaching.feedback.settings import PAPER_CONDITIONS, Condition, GardenSettings, QLearning
from teaching.feedback.simulation import estimate_mean, estimate_share, train, train_many
from teaching.feedback.training import BUTTONS, DogTask
from teaching.progress import watched
from tests.support.dogs import FLOWERS, PAPER_TASKS, SARSA, SQUARE

PAPER = PAPER_TASKS["q0.9"]


@pytest.mark.parametrize("task", PAPER_TASKS.values())
def test_the_papers_task_has_the_published_baseline_first_and_the_exact_one_beside_it(task):
    result = baseline(task)
    assert result.summary == "published 11.0 steps; optimal teacher 8.63 steps (exact)"
    assert (result.exact, result.reason, result.warning) == (True, None, None)
    assert len(result.trained_by_step) == 40
    assert result.trained_by_step[:3] == (0, 0, 0)
    assert result.success > 0.9999


@pytest.mark.parametrize(
    "change",
    [
        {"max_steps": 10},
        {"epsilon": 0.2},
        {"garden": corridor(4, 0)},
        {"garden": corridor(slip=0.1)},
    ],
)
def test_the_published_baseline_is_not_shown_for_another_task(change):
    result = baseline(replace(PAPER, **change))
    assert result.exact
    assert result.published_steps is None


def test_a_subclass_of_the_papers_learners_is_not_assumed_to_meet_theorem_1():
    class Tweaked(QLearner):
        pass

    assert "this learner is neither" in why_not_exact(DogTask(corridor(), Tweaked()))


@pytest.mark.parametrize(
    ("task", "reason", "at_most"),
    [
        (DogTask(FLOWERS, QLearner()), "the solver's limit is 2,000,000", 18),
        (DogTask(corridor(), ActionSignaling(), feedbacks=BUTTONS), "buttons", 14),
        (DogTask(corridor(), SARSA), "this learner is neither", 11),
    ],
)
def test_where_no_optimum_is_known_the_baseline_is_simulated_and_says_why(task, reason, at_most):
    result = baseline(task)
    assert reason in result.reason
    assert result.summary.startswith("navigating teacher")
    assert "optimal" not in result.summary
    assert result.steps_interval[0] < result.steps < result.steps_interval[1] < at_most
    assert 0.98 < result.success_interval[0] <= result.success <= result.success_interval[1]
    assert result.warning is None


@pytest.mark.parametrize("garden", [corridor(), corridor(8), corridor(6, 2), SQUARE])
def test_the_navigating_teacher_comes_within_a_third_of_the_optimum(garden):
    task = DogTask(garden, QLearner(), max_steps=1000)
    samples = [train_many(task, steering_teacher(task, *style), 1500) for style in STYLES]
    best = min(estimate_mean(sample) for sample in samples)
    assert best.low * 3 / 4 < solve(garden, 0.1).expected_steps < best.high


def test_in_a_maze_the_navigating_teacher_never_undoes_one_remote_lesson_to_give_another():
    maze = from_drawing("""
        >  > > > > > > H
        ^  # ^ < < # ^ ^
        ^  < # ^ # > ^ ^
        ^  ^ < ^ > ^ # ^
        ^  # ^ < < # > ^
        S^ < < < < > > ^
    """)
    task = DogTask(maze, ActionSignaling(), max_steps=1000)
    assert None not in train_many(task, steering_teacher(task, 1, 0), budget=0, fewest=5)


@pytest.mark.parametrize("feedbacks", [PAPER.feedbacks, BUTTONS])
def test_the_limited_mean_counts_every_dog_and_a_failed_one_at_the_limit(feedbacks):
    task = replace(PAPER, max_steps=8, feedbacks=feedbacks)
    dogs = [train(task, best_teacher(task), 5, number).steps for number in range(1000)]
    result = baseline(task)
    assert result.limited_steps == pytest.approx(sum(dogs) / 1000, abs=0.15)
    assert result.limited_steps < 8 < result.steps
    assert result.exact or sum(result.limited_interval) / 2 == pytest.approx(result.limited_steps)


def test_the_solver_reports_progress_that_ends_near_the_whole():
    shares = []
    with watched(lambda done, total: total and shares.append(done / total)):
        solve(corridor(5), 0.321)
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.8 < shares[-1] <= 1


def test_a_step_limit_that_even_the_baseline_misses_gets_a_warning():
    assert baseline(replace(PAPER, max_steps=3)).warning.startswith(
        "Even the optimal teacher fails on 100% of dogs within 3 steps."
    )


@dataclass
class Deaf(Learner):
    """Not frozen, so it cannot be hashed."""

    def newborn(self, garden):
        return [[0.0] * len(garden.actions) for _ in garden.tiles]

    def learn(self, mind, move, feedback):
        return mind

    def values(self, mind):
        return mind


def test_a_learner_that_cannot_be_taught_gets_no_number():
    result = baseline(DogTask(corridor(1), Deaf()))
    assert (result.steps, result.steps_interval, result.success) == (None, None, 0)
    assert "does not train every dog" in result.summary
    assert "fails on 100% of dogs" in result.warning
    assert baseline(DogTask(corridor(1), Deaf())) is result


def test_human_results_follow_the_settings_and_not_the_name():
    for condition in PAPER_CONDITIONS:
        assert human_result(condition) == HUMAN_RESULTS[condition.name]
    renamed = Condition(name="as", learner=QLearning(gamma=0), garden=GardenSettings(tiles=4))
    assert human_result(renamed).success == 0.5614
    assert sum(result.participants for result in HUMAN_RESULTS.values()) == PUBLISHED_PARTICIPANTS


@pytest.mark.parametrize(
    "change",
    [{"scanner": "hidden"}, {"max_steps": 50}, {"control": "buttons"}, {"garden": {"tiles": 5}}],
)
def test_human_results_are_not_offered_for_another_task(change):
    assert human_result(Condition(name="q0.9", **change)) is None


@pytest.mark.parametrize(("count", "total"), [(0, 30), (7, 30), (500, 500)])
def test_a_share_has_wilsons_interval(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert estimate_share(count, total) == pytest.approx((count / total, *expected))
