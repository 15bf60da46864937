"""A bare table of dogs, and samples too small or too uniform to model."""

import re

import pandas as pd
import pytest

from analysis.api import analyze, draw_figures, fit_steps, fit_success, result_paragraphs
from analysis.dataset.model import StudySettings
from analysis.report.apa import probability
from app.study.loading import build_study
from teaching.errors import InputError
from tests.support.marks import without_warnings
from tests.support.reports import REFERENCE, dogs_table, page_text

pytestmark = pytest.mark.usefixtures("rough_yardstick")

VARIED = [[12, None, 20], [None, None, 9], [None, None, None], [15, 30, 11]]
FAILED = [[None] * 3] * 4


def test_the_results_paragraph_gives_rs_numbers_in_apa_style():
    text = page_text(analyze(REFERENCE / "paper_sized.csv"))

    assert "Wald χ²(4) = 26.30, p < .001" in text
    assert re.search(r"higher for γ = 0 than for AS by 20\.\d percentage [^;]*, p = \.007", text)
    assert re.search(r"the paper’s method \(Laplace\) χ²\(4\) = 28\.24", text)
    assert "did not differ significantly between conditions, F(4, 189.41) = 1.65, p = .164" in text
    assert "success fell with γ" in text
    assert "assume the paper's task" in text


def test_missing_dogs_exclude_nobody_from_a_bare_table():
    found = analyze(REFERENCE / "unbalanced_missing.csv")

    assert len(found.dogs) == 435


def test_a_bare_table_claims_no_drop_out_and_no_reason_for_its_exclusions():
    dogs = dogs_table(a=VARIED, b=VARIED)
    text = page_text(analyze(dogs.assign(excluded=dogs["participant"] == "a-0")))

    assert "We excluded 1 who had been marked for exclusion." in text
    assert "Dropped out" not in text


def test_a_table_with_more_steps_than_its_study_allows_is_refused():
    study = build_study({"max_steps": 20, "conditions": [{"name": "a"}, {"name": "b"}]})
    settings = StudySettings.parse(study.version, study.document)
    with pytest.raises(InputError, match="row 3: steps is 40, and the study file allows 20"):
        analyze(dogs_table(a=VARIED, b=VARIED), study=settings)


def test_an_interval_of_steps_ends_at_its_own_conditions_limit():
    study = build_study({"conditions": [{"name": "a", "max_steps": 20}, {"name": "b"}]})
    settings = StudySettings.parse(study.version, study.document)
    found = analyze(dogs_table(a=[[4], [19]], b=[[4], [19]]), study=settings)
    assert found.outcomes["steps_high"].tolist() == [20, 40]


def test_a_handful_of_people_gets_no_interval_of_no_width():
    text = page_text(analyze(dogs_table(a=[[12] * 3] * 2, b=FAILED[:2])))

    assert "[12.00, 12.00]" not in text


@pytest.mark.parametrize(
    "dogs",
    [
        dogs_table(treat=VARIED, control=VARIED),
        dogs_table(q0=VARIED, **{"as": VARIED}),
        pd.read_csv(REFERENCE / "pilot.csv").replace({"steps": {40: 60}}),
    ],
    ids=["other names", "some of the paper's names", "another step limit"],
)
def test_a_table_that_may_not_be_the_papers_task_gets_no_baseline(dogs):
    found = analyze(dogs)
    text = page_text(found)

    assert (found.published_steps, found.exact_steps, found.trends) == (None, None, [])
    assert "so there are no baselines" in text
    assert "8.63" not in text
    assert "Chuang" not in text


@pytest.mark.parametrize(
    ("dogs", "statement"),
    [
        (dogs_table(a=VARIED, b=VARIED, c=FAILED), "no dog was trained in “c”"),
        (dogs_table(a=[[9, 12, 10]] * 3, b=FAILED), "no dog was trained in “b” and every dog was"),
        (dogs_table(a=VARIED), "only one condition"),
        (dogs_table(a=VARIED[:1], b=VARIED[1:2]), "one participant a condition"),
        (dogs_table(a=[[7]]), "Every dog was trained"),
        (dogs_table(a=FAILED, b=FAILED).assign(steps=None), "No dog was trained"),
        (dogs_table(a=[[9], [None], [20]], b=[[None], [14], [8]]), "Every participant had one"),
        (dogs_table(a=VARIED, b=VARIED).assign(excluded=1), "No participant is included"),
    ],
    ids=[
        "separation",
        "opposites",
        "one condition",
        "two people",
        "one dog",
        "no successes",
        "a dog each",
        "nobody",
    ],
)
@without_warnings
def test_what_cannot_be_estimated_is_said_plainly_and_the_figures_still_draw(dogs, statement):
    found = analyze(dogs)

    assert statement in page_text(found)
    for figure in draw_figures(found).values():
        assert all(axes.get_ylim()[1] >= 1 for axes in figure.axes)


def test_under_separation_the_text_leads_with_the_test_that_is_valid():
    success = result_paragraphs(analyze(REFERENCE / "separation.csv"))["Success"].striptags()
    success = " ".join(success.split())

    assert "Success differed between conditions, permutation p < .001" in success


def test_figure_2_has_the_rates_both_baselines_and_a_bracket_for_each_pair_that_differs():
    found = analyze(REFERENCE / "paper_sized.csv")
    success, steps = draw_figures(found)["outcomes"].axes

    assert [bar.get_height() for bar in success.patches] == pytest.approx(
        [70 / 198, 96 / 171, 88 / 171, 72 / 171, 58 / 204]
    )
    assert sorted(text.get_text() for text in success.texts) == ["**", "**", "***"]
    assert [line.get_ydata()[0] for line in steps.lines] == pytest.approx([11, 8.632964])


@pytest.mark.parametrize("p", [0.0494, 0.04951, 0.049999, 0.05, 0.0504])
def test_rounding_never_carries_a_p_value_across_the_threshold(p):
    assert (float(probability(p)) < 0.05) == (p < 0.05)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda dogs: dogs.drop(columns="success"), "no column success"),
        (lambda dogs: dogs.replace({"success": {1: 2}}), "At index 0 .* success is not 0 or 1"),
        (lambda dogs: dogs.assign(participant="same"), "At index 12 .* in a second condition"),
        (lambda dogs: dogs.assign(condition=None), "condition is empty"),
    ],
)
@pytest.mark.parametrize("fit", [fit_success, fit_steps])
def test_a_model_refuses_a_malformed_table(fit, change, fault):
    with pytest.raises(InputError, match=fault):
        fit(change(dogs_table(a=VARIED, b=VARIED)))


def test_a_dataframe_meets_the_same_checks_as_a_file():
    dogs = dogs_table(a=VARIED)
    with pytest.raises(InputError, match=r"^The DataFrame .*row 14"):
        analyze(pd.concat([dogs, dogs.head(1)]))


def test_no_pair_is_said_not_to_differ_when_it_could_not_be_tested():
    text = page_text(analyze(dogs_table(a=VARIED, b=VARIED, c=VARIED, d=FAILED)))

    assert text.count("No pair of conditions that could be tested differed") == 1


def test_three_people_a_condition_get_no_test_that_needs_more():
    text = page_text(analyze(dogs_table(a=[[9], [None], [12]], b=[[None], [None], [20]])))

    assert "Success: permutation test" in text
    assert "Wald" not in text
