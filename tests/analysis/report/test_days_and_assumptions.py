"""The report's measures of training in days, and of the assumed learner."""

import pytest

from analysis.api import analyze, draw_figures, read_dataset
from tests.support.datasets import simulated
from tests.support.reports import AS, Q0, page_text

pytestmark = pytest.mark.usefixtures("rough_yardstick")

GARDEN = {"drawing": "> > H \n ^ *^ *^ \n S^ *< *^", "bumps": False}
LABELS = {"Shock": -2, "Nothing": 0, "Treat": 2}
HO = {"dogs": 1, "garden": GARDEN, "scanner": "hidden", "control": "buttons", "labels": LABELS}
SCRIPT = ["right left", "up up right left right right"]
RATINGS = [
    {"id": "good", "kind": "slider", "prompt": "How good?", "labels": ["Bad", "Good"]},
    {"id": "alone", "prompt": "Could it go alone?", "options": ["Yes", "No"]},
]


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    conditions = [
        AS | {"days": {"count": 4, "steps": 8}},
        {"name": "script", "learner": {"kind": "scripted", "script": SCRIPT}},
    ]
    folder = tmp_path_factory.mktemp("days") / "export"
    study = HO | {"conditions": conditions, "epsilon": 0, "ratings": RATINGS}
    export = simulated(folder, 8, teacher="praise", **study)
    return analyze(read_dataset(export))


def test_each_day_is_measured_from_its_own_moves(days):
    table = days.own.by_day.set_index(["condition", "day"])
    measures = ["went_home", "on_path", "steps", "feedback"]
    assert list(table.loc[("script", 1), measures]) == [0, 0.5, 2, 0]
    assert list(table.loc[("script", 2), [*measures, "went_in"]]) == [1, 1, 6, 8, 0.5]
    assert table.loc["script", "solo"].isna().all()


def test_going_home_alone_on_the_last_day_is_success(days):
    last = days.own.days.query("condition == 'as' and day == 4").set_index("participant")["solo"]
    trained = days.rounds.set_index("participant")["success"]
    assert last.any()
    assert list(last) == list(trained[last.index])


def test_mean_feedback_runs_to_the_strongest_button(days):
    moves = days.own.feedback
    assert list(moves["feedback"]) == [2 if target else -2 for target in moves["target"]]


def test_the_method_states_the_days_the_buttons_and_the_script(days):
    text = page_text(days)
    for phrase in (
        "based on Ho et al. (2019)",
        "Training lasted 4 days",
        "buttons for “Shock” (−2), “Nothing” (0) and “Treat” (2)",
        "a script that ignored feedback (right left / up up",
        "“How good?” (good), from 0 (“Bad”) to 100 (“Good”); “Could it go alone?” (alone).",
        "Positive cycles",
    ):
        assert phrase in text
    assert "Dogs trained by each step" not in text
    assert {"days", "moves", "assumed"} <= set(draw_figures(days))


def test_a_dog_that_ignores_feedback_is_not_reported_as_a_failure_to_teach(tmp_path):
    conditions = [{"name": "moves", "learner": {"kind": "scripted"}}]
    export = simulated(
        tmp_path / "export", 3, teacher="praise", conditions=conditions, **HO | {"dogs": 22}
    )
    results = analyze(read_dataset(export))
    text = page_text(results)
    assert len(results.own.feedback) == 22
    assert "ignored feedback, so none could be trained" in text
    assert not any(words in text for words in ("participants trained", "Steps when successful"))


def test_teachers_who_go_by_their_own_dog_are_shared_out_by_condition(tmp_path):
    export = simulated(tmp_path / "export", 16, teacher="noisy", conditions=[Q0, AS])
    results = analyze(read_dataset(export))
    shares = results.own.assumed.set_index(["condition", "assumed"])
    for name in ("q0", "as"):
        assert shares.loc[(name, name), "participants"] >= 7
        assert (
            shares.loc[("(all)", name), "share_low"]
            < 0.5
            < shares.loc[("(all)", name), "share_high"]
        )
    assert shares["share"].groupby("condition").sum().tolist() == pytest.approx([1, 1, 1])
    assert "no evidence of an assumption" in page_text(results)


def test_someone_who_meets_two_learners_gets_one_fit(tmp_path):
    levels = {each["name"]: {"learner": each["learner"]} for each in (Q0, AS)}
    factors = [{"name": "learner", "within": True, "levels": levels}]
    export = simulated(tmp_path / "export", 4, teacher="praise", factors=factors, dogs=1)
    results = analyze(read_dataset(export))
    assert list(results.participants["assumed"]) == ["none"] * 4
    assert set(results.own.assumed["condition"]) == {"(all)"}
    assert "The assumed learner" in page_text(results)
