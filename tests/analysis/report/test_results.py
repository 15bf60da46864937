"""The numbers, from exports of simulated and stored participants."""

import shutil

import pandas as pd
import pytest

from analysis.api import analyze
from analysis.dataset import parts
from teaching.errors import InputError
from tests.support.datasets import edit, rows_of, simulated
from tests.support.reports import AS, Q0, page_text

SIGNED = """
from pathlib import Path
from teaching.feedback.learners import Learner, exact

Path({mark!r}).touch()


class Tally(Learner):
    def newborn(self, garden):
        return [[exact(0)] * len(garden.actions) for _ in garden.tiles]

    def learn(self, mind, move, feedback):
        mind = [list(row) for row in mind]
        mind[move.tile][move.action] += exact(feedback)
        return mind

    def values(self, mind):
        return mind
"""


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    out = tmp_path_factory.mktemp("results") / "export"
    return simulated(out, 60, dropout=0.15, conditions=[Q0, AS])


@pytest.fixture(scope="module")
def results(export):
    return analyze(export)


def table(export, name):
    return pd.read_csv(export / "data" / f"description-{name}_data.csv")


def test_the_flow_accounts_for_everyone_once(export, results):
    people = table(export, "participants")
    flow = results.flow.set_index("condition")

    assert flow["assigned"].to_dict() == {"q0": 30, "as": 30}
    assert flow["incomplete"].sum() == (people["finished_task"] == 0).sum() > 0
    assert flow["idle"].sum() == people["idle"].sum() > 0
    assert (flow.loc[:, "withdrew":"analysed"].sum(axis=1) == flow["assigned"]).all()
    assert set(results.dogs["participant"]) == set(people.query("excluded == 0")["participant"])


def test_rates_and_steps_are_those_of_the_included_dogs(export, results):
    dogs = table(export, "dogs").query("excluded == 0")
    for row in results.outcomes.itertuples():
        own = dogs[dogs["condition"] == row.condition]
        assert row.success == pytest.approx(own["success"].mean())
        assert row.steps == pytest.approx(own.query("success == 1")["steps"].mean())
        assert row.success_low < row.success < row.success_high
        curve = results.trained_by_step.query("condition == @row.condition").set_index("step")
        assert curve["trained"][10] == pytest.approx((own["steps"] <= 10).mean())
        assert curve["trained"][40] == pytest.approx(row.success)


def test_the_bounds_take_unknown_dogs_as_failed_and_then_as_trained(export, results):
    finished = table(export, "dogs").query("condition == 'as'")["success"]
    bounds = results.bounds.set_index("condition").loc["as"]

    assert len(finished) < 90
    assert bounds["lowest"] == pytest.approx(finished.sum() / 90)
    assert bounds["highest"] == pytest.approx(1 - (finished == 0).sum() / 90)


def test_each_dog_is_set_against_both_baselines(results):
    assert (results.published_steps, results.exact_steps) == (11, pytest.approx(8.632964))
    assert (results.dogs["over_published"] == results.dogs["steps"] - 11).all()
    assert list(results.dogs["over_computed"]) == pytest.approx(results.dogs["steps"] - 8.632964)


def test_a_dogs_regret_is_the_sum_over_its_steps(results):
    summed = results.trials.groupby(["participant", "dog"])["regret"].sum()
    assert list(results.dogs["regret"]) == pytest.approx(list(summed))
    assert results.participants["regret"].sum() == pytest.approx(summed.sum())
    assert summed.max() > 10


def test_replaying_in_parts_changes_nothing(export, results, monkeypatch):
    monkeypatch.setattr(parts, "PEOPLE_A_PART", 13)
    parted = analyze(export)

    assert parted.to_json() == results.to_json()
    pd.testing.assert_frame_equal(parted.trials, results.trials)


def test_notes_on_the_replay_are_true_of_the_whole_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PEOPLE_A_PART", 3)
    check = {"id": "check", "kind": "scale", "prompt": "Choose 4.", "answer": 4}
    export = simulated(tmp_path / "export", 8, "optimal", conditions=[Q0], survey=[check])
    edit(export, "survey", 2, answer="3", correct="0")
    missed = {"attention_misses": "1", "inattentive": "1", "exclusion_reason": "attention"}
    edit(export, "participants", 2, excluded="1", **missed)
    for row in (3, 9):
        edit(export, "participants", row, task_finished_ms="", completed_ms="")

    [note] = analyze(export).notes
    assert "set back while 2 people took part" in note


def test_optimal_teachers_have_no_regret_and_are_fitted_as_planning(tmp_path):
    found = analyze(simulated(tmp_path / "export", 8, "optimal", conditions=[Q0, AS]))

    assert (found.dogs["regret"] == 0).all()
    assert set(found.participants["account"]) == {"plan"}
    assert "Every dog was trained" in page_text(found)


def test_praise_shows_in_the_feedback_by_tile_and_action(tmp_path):
    found = analyze(simulated(tmp_path / "export", 8, "praise", conditions=[Q0]))

    assert set(
        zip(
            found.feedback["action"],
            found.feedback["target"],
            found.feedback["feedback"],
            strict=True,
        )
    ) == {
        ("left", False, -1),
        ("right", True, 1),
    }
    assert found.strategies["led_away"].item() == 0


def test_a_log_that_fails_replay_is_an_experiment_error(export, results, tmp_path):
    copy = shutil.copytree(export, tmp_path / "export")
    who = results.dogs["participant"][0]
    row = 2 + [each["participant"] for each in rows_of(copy, "trials")].index(who)
    edit(copy, "trials", row, tile="0")
    found = analyze(copy)

    assert found.flow["error"].sum() == 1
    assert who not in set(found.dogs["participant"])
    assert found.bounds["unknown_dogs"].sum() == results.bounds["unknown_dogs"].sum() + 3
    assert f"row {row} (participant {who}): tile is 0" in page_text(found)


def test_the_report_says_it_is_simulated_and_draws_no_conclusion_about_beliefs(results):
    text = page_text(results)

    assert text.startswith("Simulated data.")
    assert "no people took part" in text
    claims = text.replace("assumed learner", "").replace("figures/assumed", "")
    assert claims.count("assume") == text.count("does not by itself show what people assume") == 2
    assert "need not be what they believed" in text
    assert "56.14%" in text


def test_a_templated_question_is_never_run_or_shown_raw(results):
    assert any("[…]" in answers.prompt for answers in results.survey)
    assert "{{" not in page_text(results)
    for answers in results.survey:
        assert sum(answers.counts.values()) in (0, answers.answered)


def test_another_task_gets_its_own_baselines_and_none_of_the_papers_figures(tmp_path):
    conditions = [Q0 | {"garden": {"tiles": 3}}, AS | {"garden": {"tiles": 2}}]
    found = analyze(simulated(tmp_path / "export", 8, "noisy", conditions=conditions))

    assert list(found.baselines["steps"]) == pytest.approx([5.105263, 2.526316])
    assert (found.published_steps, found.exact_steps) == (None, None)
    assert found.published.empty
    assert "Published" not in page_text(found)


def test_the_trend_takes_only_q_learners_that_differ_in_gamma_alone(tmp_path, results):
    def q(name, gamma, **more):
        return {"name": name, "learner": {"kind": "q-learning", "gamma": gamma}, **more}

    conditions = [q("a", 0), q("b", 0.45), q("c", 0.9), q("hidden", 0.1, scanner="hidden")]
    found = analyze(simulated(tmp_path / "export", 24, conditions=conditions))

    assert [trend.conditions for trend in found.trends] == [["a", "b", "c"]]
    assert "Across the Q-learners" in page_text(found)
    assert results.trends == []


def test_a_custom_learner_runs_only_from_a_file_that_the_analyst_names(tmp_path):
    mark, file = tmp_path / "ran", tmp_path / "tally.py"
    file.write_text(SIGNED.format(mark=str(mark)))
    learner = {"kind": "python", "file": "tally.py", "name": "Tally"}
    conditions = [{"name": "own", "learner": learner, "garden": {"tiles": 2}}, Q0]
    export = simulated(tmp_path / "export", 6, "praise", conditions=conditions)
    mark.unlink()
    # Another spelling of the same code, so that no cache of loaded learners can hide a run.
    file.write_text(file.read_text() + "\n\n")

    untrusted = analyze(export)
    assert not mark.exists()
    assert list(untrusted.outcomes["participants"]) == [3, 3]
    assert list(untrusted.accounts["condition"].unique()) == ["q0"]
    assert "name it with --learner" in page_text(untrusted)

    trusted = analyze(export, learners=[file])
    assert mark.exists()
    assert list(trusted.baselines["teacher"]) == ["navigating teacher", "optimal teacher"]
    assert list(trusted.regret["condition"]) == ["q0"]
    assert f"Regret is left out For own: {trusted.baselines['reason'][0]}" in page_text(trusted)


def test_with_nobody_included_the_flow_is_still_reported(tmp_path):
    found = analyze(simulated(tmp_path / "export", 4, "idle", conditions=[Q0, AS]))
    text = page_text(found)

    assert "No participant is included" in text
    assert "We excluded 4 who chose “Do nothing”" in text


def test_an_unknown_wave_is_refused_with_the_choices(export):
    with pytest.raises(InputError, match=r"No participant is in wave pilot\. Choose from main"):
        analyze(export, waves=["pilot"])


def test_a_tiny_study_of_unusual_gardens_is_described_truly(tmp_path):
    gardens = {"far": {"start": 0}, "near": {}, "one": {"tiles": 1}}
    conditions = [{"name": name, "garden": garden} for name, garden in gardens.items()]
    export = simulated(
        tmp_path / "export", 6, "optimal", dogs=1, max_steps=12, conditions=conditions
    )

    found = analyze(export)
    text = page_text(found)

    assert (
        "4 tiles with the start on tile 1 from the left (far), a corridor of 4 tiles (near)" in text
    )
    assert found.outcomes["steps_high"].max() == 12
    assert found.participants.query("condition == 'one'")["account"].tolist() == ["tie", "tie"]
    assert "Two or more tie" in text
    assert "each with a 95% margin of up to" in text


def test_the_text_tells_conditions_apart_and_says_which_it_means(tmp_path):
    conditions = [
        *({"name": f"g{g}", "learner": {"kind": "q-learning", "gamma": g}} for g in (0, 0.5, 1)),
        {"name": "last", "garden": {"drawing": ". . . S> H"}, "max_steps": 4},
        {"name": "short", "max_steps": 7},
    ]
    found = analyze(simulated(tmp_path / "export", 60, "mixed", conditions=conditions))
    text = page_text(found)

    assert "with a target action on 1 (“. . . S> H”" in text
    assert "Across the Q-learners in g0, g0.5 and g1" in text
    assert "of dogs within the limit" in text
