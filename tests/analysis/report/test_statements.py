"""What the report says is so."""

import re
from dataclasses import replace

import pytest
from scipy.stats import ttest_ind

from analysis.api import analyze, read_dataset
from analysis.dataset.model import StudySettings
from analysis.results.texts import text_differences
from app.study.loading import build_study
from tests.support.datasets import simulated
from tests.support.reports import REFERENCE, dogs_table, page_text

INSTRUCTIONS = """Train the dog.
{% if condition == "hint" %}Try punishing it.{% elif max_steps > 5 %}Take your time.{% endif %}"""


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("statements")
    (folder / "told.md").write_text(INSTRUCTIONS)
    study = {"conditions": [{"name": "hint"}, {"name": "plain"}], "max_steps": 10}
    texts = {"instructions": "told.md"}
    return read_dataset(simulated(folder / "export", 24, dropout=0.2, texts=texts, **study))


@pytest.fixture(scope="module")
def results(dataset):
    return analyze(dataset)


def test_people_meet_the_baseline_on_all_dogs_under_the_same_limit(results):
    row = results.benchmarks.set_index("condition").loc["hint"]
    dogs = results.dogs.query("condition == 'hint'")
    untrained = 1 - results.trained_by_step.query("condition == 'hint'")["baseline"]

    assert (dogs.loc[~dogs["success"], "steps"] == 10).all()
    assert row["all_steps"] == pytest.approx(dogs["steps"].mean())
    assert row["teacher_steps"] == pytest.approx(1 + untrained.iloc[:-1].sum())
    assert row["teacher_steps"] < 8.6
    assert (
        row["extra_steps_low"] < row["all_steps"] - row["teacher_steps"] < row["extra_steps_high"]
    )
    assert not re.search(r"[Pp]ublished baseline|took 11 steps", page_text(results))


def test_the_text_quotes_every_teacher_with_no_model(results):
    text = page_text(results)
    for habit in ("always praised the target", "gave random feedback", "always punished"):
        assert f"one that {habit} trained" in text


def test_the_method_says_how_the_instructions_differed(results):
    assert (
        "The conditions differed only in their instructions. Where the instructions differed, "
        "participants read “Try punishing it.” (hint) or “Take your time.” (plain)."
    ) in page_text(results)


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("{% if condition != 'a' %}B{% endif %}", {"a": "", "b": "B"}),
        ("{{ 'A' if condition in ['a'] else 'B' }}", {"a": "A", "b": "B"}),
        ("{% if not (condition == 'a' or condition == 'c') %}B{% endif %}", {"a": "", "b": "B"}),
        ("You are in {{ condition }}.", {"a": "a", "b": "b"}),
        ("{% if dogs > 1 %}Several{% endif %}", None),
    ],
)
def test_differences_in_a_text_are_found_without_running_it(tmp_path, text, passages):
    (tmp_path / "text.md").write_text(text)
    study = build_study({"texts": {"debrief": "text.md"}}, tmp_path)
    settings = StudySettings.parse(study.version, study.document)

    found = text_differences(settings, {name: {"condition": name} for name in "ab"})
    assert [each.passages for each in found] == [passages] * bool(passages)


def test_someone_idle_whom_the_researchers_kept_is_mentioned(dataset):
    people = dataset.participants.copy()
    idle = people.index[people["exclusion_reason"] == "idle"][0]
    people.loc[idle, ["decision", "excluded", "exclusion_reason"]] = "include", False, ""

    text = page_text(analyze(replace(dataset, participants=people)))
    assert re.search("We chose to keep 1( more)? who chose “Do nothing”", text)


def test_options_that_a_public_export_withholds_are_not_counted_as_zero(dataset):
    survey = dataset.survey.copy()
    survey.loc[survey["answer"].isin(["The reward", "I am not sure"]), "answer"] = "withheld"

    text = page_text(analyze(replace(dataset, survey=survey)))
    assert "The reward withheld I am not sure withheld" in text


@pytest.mark.parametrize("steps", [None, 9], ids=["nobody succeeds", "everybody does"])
def test_a_sample_with_one_outcome_gets_no_sentence_about_a_model(steps):
    names = ["q0", "q0.1", "q0.45", "q0.9", "as"]
    text = page_text(analyze(dogs_table(**dict.fromkeys(names, [[steps] * 3] * 3))))

    for untrue in ("overlap", "understates", "leaves that out", "Model estimates", "We analysed s"):
        assert untrue not in text
    assert "– –" not in text


def test_notes_call_a_condition_what_the_method_calls_it():
    text = page_text(analyze(REFERENCE / "separation.csv"))

    assert "no dog was trained in “γ = 0.9”" in text
    assert "“q0.9”" not in text


@pytest.mark.parametrize(
    ("people", "trained", "test"),
    [(30, (9, 20, 19, 9, 24, 21), "Wald F"), (14, (4, 10, 9, 4, 12, 11), "permutation")],
)
def test_an_interval_leaves_out_zero_just_when_its_pair_differs(people, trained, test):
    groups = ([[9]] * n + [[None]] * (people - n) for n in trained)
    found = analyze(dogs_table(**dict(zip("abcdef", groups, strict=True))))

    assert found.success.test.test == test
    assert any(0.05 < pair.p < 0.1 for pair in found.success.pairwise)
    for pair in found.success.pairwise:
        assert (pair.low < 0 < pair.high) == (pair.p >= 0.05)


def test_with_no_plan_the_report_opens_on_success_and_tests_no_exploratory_score(results):
    text = page_text(results)

    assert [model.outcome for _, model in results.analyses.models] == ["success", "steps"]
    assert "Success by condition" in text[: text.index("Figure 1")]


def test_three_people_a_condition_get_an_interval_no_narrower_than_students():
    one, none = [9, None, None], [None] * 3
    dogs = dogs_table(a=[none, one, one], b=[none, one, [9, 9, 9]])

    (pair,) = analyze(dogs).success.pairwise

    student = ttest_ind([0, 1 / 3, 1 / 3], [0, 1 / 3, 1]).confidence_interval()
    assert pair.high == pytest.approx(student.high, abs=1e-3)


def test_a_further_model_does_not_displace_the_test_of_success(dataset):
    text = page_text(analyze(dataset, models=["regret ~ condition"]))
    opening = text[: text.index("Figure 1")]

    assert "Success by condition" in opening
    assert "regret" in opening.lower()


def test_a_range_names_every_condition_at_its_ends():
    table = dogs_table(a=[[None], [None]], b=[[None], [None]], c=[[9], [None]])
    assert "from 0.0% (a and b) to 50.0% (c)" in page_text(analyze(table))


def test_a_table_of_doses_keeps_their_order_and_claims_no_steps_that_it_omits():
    table = dogs_table(**{x: [[9, None], [8, 12], [7, None], [None, 9]] for x in ("10", "5", "0")})
    table["steps"] = table["steps"].where(table["success"] == 1)
    found = analyze(table, models=["steps ~ condition"])

    assert list(found.outcomes["condition"]) == ["0", "5", "10"]
    text = page_text(found)
    assert "left out the failed dogs whose steps the table omits" in text
    assert "Pairs of levels had Tukey’s adjustment." in text
