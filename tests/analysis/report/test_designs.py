"""Factors, plans and formulas, and a task that brings no report of its own."""

import json
import tomllib
from dataclasses import replace

import pandas as pd
import pytest

from analysis.api import analyze, draw_figures, fit_model, read_dataset
from analysis.dataset.model import StudySettings
from analysis.results.variables import formula_columns
from analysis.tasks.feedback import measuring
from teaching.errors import InputError
from tests.support.datasets import pawlab, simulated
from tests.support.reports import dogs_table, page_text

STUDY = tomllib.loads("""
dogs = 2
max_steps = 14
participants = 40
practice = { dogs = 1 }

[[factors]]
name = "scanner"
levels = { live = { scanner = "live" }, hidden = { scanner = "hidden" } }

[[factors]]
name = "size"
within = true
levels = { short = { garden = { tiles = 2 } }, long = { garden = { tiles = 4 } } }

[[ratings]]
id = "ease"
kind = "scale"
prompt = "How easy was it?"
labels = ["Hard. I gave up", "Easy"]
required = true

[[intake]]
id = "fond"
kind = "scale"
prompt = "How fond are you of dogs?"
required = true

[[intake]]
id = "participant"
kind = "number"
prompt = "Which seat is yours?"

[analysis]
models = ["success ~ scanner * size + dog", "feedback ~ size"]
contrasts = [{ name = "Length", term = "size", weights = { short = 1, long = -1 } }]

[[analysis.equivalence]]
name = "Scanner"
term = "scanner"
weights = { live = 1, hidden = -1 }
bounds = 0.9
""")


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return read_dataset(simulated(tmp_path_factory.mktemp("design") / "export", 32, **STUDY))


@pytest.fixture(scope="module")
def results(dataset):
    return analyze(dataset, models=["regret ~ scanner + age + ease"])


def test_each_dog_counts_in_its_own_condition_and_practice_never_does(dataset, results):
    dogs = dataset.dogs.query("not excluded and not practice")
    rates = dogs.groupby("condition", observed=True)["success"].mean()

    assert results.outcomes.set_index("condition")["success"].to_dict() == rates.to_dict()
    assert results.dogs["dog"].min() == results.trials["dog"].min() == 2
    assert len(results.trials) == dogs["steps"].sum()
    assert list(results.flow["condition"]) == ["live", "hidden"]


def test_the_declared_models_are_fitted_each_to_its_own_table(results):
    success, feedback, regret = results.to_json()["models"]
    direct = fit_model(results.dogs, "success ~ scanner * size + dog").terms

    assert [each["term"] for each in success["terms"]] == ["scanner", "size", "dog", "scanner:size"]
    assert [each["p"] for each in success["terms"]] == pytest.approx(list(direct["p"]))
    assert (success["standing"], feedback["rows"]) == ("planned", len(results.trials))
    assert (regret["standing"], regret["rows"]) == ("exploratory", len(results.dogs))


def test_each_models_own_table_is_enough_to_fit_it_again(results):
    tables = results.tables()
    for number, (_, model) in enumerate(results.analyses.models, 1):
        again = fit_model(tables[f"model_{number}_data"], model.formula)
        assert (again.rows, again.tests) == (model.rows, model.tests)
    assert set(tables["model_3_data"]) == {"participant", "regret", "scanner", "age", "ease"}


def test_planned_results_stand_apart_from_exploratory_ones_with_each_departure(results):
    text = page_text(results)
    opening = text[: text.index("Participants analysed")]
    planned, exploratory = text[text.index(" Results Success.") :].split("Exploratory results")

    assert "Success depended on size" in opening
    assert "“Scanner”, any difference was too small to matter" in opening
    assert "regret" not in opening + planned
    assert "Model of regret" in exploratory
    assert "For “Length”, the difference in success (short − long) was" in planned
    analysed = results.flow["analysed"].sum()
    assert results.departures == [f"The plan was for 40 participants, and we analysed {analysed}."]
    assert results.departures[0] in planned


def test_a_rating_is_summarised_under_the_condition_of_its_dog(dataset, results):
    given = dataset.ratings.merge(results.dogs[["participant", "dog"]]).astype({"answer": int})
    means = given.groupby("condition", observed=True)["answer"].mean()

    ease = results.scales.query("question == 'ease'")
    assert ease.set_index("condition")["mean"].to_dict() == pytest.approx(means.to_dict())
    described = "“How easy was it?” (ease), from 1 (“Hard. I gave up”) to 5 (“Easy”)."
    assert described in page_text(results)


def test_a_scale_that_is_asked_once_is_summarised_by_group(results):
    assert list(results.scales.query("question == 'fond'")["condition"]) == ["live", "hidden"]
    assert "“How fond are you of dogs?” (fond)" in page_text(results)


def test_the_method_describes_the_design(results):
    text = page_text(results)

    assert "a 2 × 2 design, crossing scanner (live or hidden; between participants) and" in text
    assert "a corridor of 2 tiles (short) or a corridor of 4 tiles (long)" in text
    assert "Participants began with 1 more dog for practice, which we did not analyse." in text


def test_the_figure_of_a_model_has_its_main_effects_and_its_interaction(results):
    figure = draw_figures(results)["model1_success"]
    cells = results.analyses.main.models[0].means["scanner:size"]

    titles = [axes.get_title("left") for axes in figure.axes]
    assert titles == ["A  scanner", "B  size", "C  dog", "D  scanner × size"]
    drawn = [y for line in figure.axes[3].lines for y in line.get_ydata()]
    assert sorted(drawn) == pytest.approx(sorted(cells["estimate"]))


def test_a_plan_edited_after_launch_does_not_replace_the_first(dataset):
    (first,) = dataset.studies.values()
    edited = first.document | {"analysis": {"models": ["steps ~ size"]}}
    second = StudySettings.parse("vsecond", json.dumps(edited))
    people = dataset.participants.copy()
    people.loc[people.index[16:], "study_version"] = "vsecond"
    studies = dataset.studies | {"vsecond": second}

    found = analyze(replace(dataset, participants=people, studies=studies))

    standings = {model.formula: standing for standing, model in found.analyses.models}
    assert standings["success ~ scanner * size + dog"] == "planned"
    assert standings["steps ~ size"] == "exploratory"
    assert "plan was edited after people had taken part (vsecond)" in found.departures[0]


def _with_plans(dataset, *plans):
    """The same people, shared out among versions that differ only in their plans."""
    (study,) = dataset.studies.values()
    documents = {f"v{n}": study.document | {"analysis": plan} for n, plan in enumerate(plans)}
    studies = {name: StudySettings.parse(name, json.dumps(x)) for name, x in documents.items()}
    versions = [f"v{n % len(plans)}" for n in range(len(dataset.participants))]
    people = dataset.participants.assign(study_version=versions)
    return replace(dataset, participants=people, studies=studies)


def test_a_pilot_with_no_plan_does_not_hide_the_plan_of_the_main_wave(dataset):
    pooled = _with_plans(dataset, {}, STUDY["analysis"])

    assert "add --study-version v1" in " ".join(analyze(pooled).notes)
    main = analyze(pooled, versions=["v1"])
    assert [each.name for each in main.analyses.main.contrasts] == ["Length"]
    assert "--study-version" not in " ".join(main.notes)


def test_the_opening_gives_the_direction_of_a_contrast_that_came_out_against_its_name(dataset):
    wrong = {"name": "Long is easier", "term": "size", "weights": {"short": -1, "long": 1}}
    practice = {"name": "Practice", "term": "dog", "weights": {"5": 1, "2": -1}}
    plan = {"models": ["success ~ size + dog"], "contrasts": [wrong, practice]}

    text = page_text(analyze(_with_plans(dataset, plan)))

    assert "For “Long is easier”, long − short was −" in text[: text.index("Participants analysed")]
    assert "The p values are adjusted by Holm’s method." in text


def test_check_knows_the_columns_that_a_formula_will_find(dataset, results):
    (study,) = dataset.studies.values()
    assert set(formula_columns(study)) >= {*results.dogs, *results.trials, "age"}


def test_a_model_on_one_csv_may_name_its_other_columns_which_stay_out_of_the_tables():
    dogs = dogs_table(a=[[9, None], [12, 20], [None, 7]] * 3, b=[[None, 30], [8, None]] * 3)
    dogs = dogs.assign(cohort=dogs.index // 2 % 2, email="someone@example.org")

    found = analyze(dogs.drop(columns="condition"), models=["steps ~ cohort + dog"])

    assert [each["model"] for each in found.to_json()["models"]] == ["steps ~ cohort + dog"]
    assert "example.org" not in page_text(found) + str(found.tables())
    with pytest.raises(InputError, match=r"needs a column cohorts.*Did you mean cohort"):
        analyze(dogs, models=["steps ~ cohorts"])


def test_a_labs_own_task_gets_a_report_and_its_code_runs_only_with_its_study(tmp_path):
    study, export, out = tmp_path / "own" / "study.toml", tmp_path / "export", tmp_path / "out"
    pawlab("init", study.parent, "--template", "own-task")
    pawlab("simulate", export, "--study", study, "-n", 12)

    untrusted = analyze(export)
    assert untrusted.benchmarks.empty
    assert "name its study file with --study" in page_text(untrusted)
    assert "dog" not in page_text(untrusted).lower()

    done = pawlab("analyze", export, "--out", out, "--study", study, "--jobs=1", "--json")
    rounds, numbers = pd.read_csv(out / "tables" / "rounds.csv"), json.loads(done.stdout)
    means = rounds.groupby("condition", sort=False)["extra"].mean()
    assert {row["condition"]: row["extra"] for row in numbers["measures"]} == pytest.approx(
        means.to_dict()
    )
    assert {row["teacher_steps"] for row in numbers["benchmarks"]} == {2}


def test_a_kind_may_read_a_csv_of_its_own(dataset, tmp_path, monkeypatch):
    def read_routes(path, study):
        rounds = pd.read_csv(path).assign(dog=1, success=True, condition="live_short")
        table = rounds.assign(steps=rounds.pop("route").str.len())
        table.to_csv(tmp_path / "rounds.csv", index=False)
        return read_dataset(tmp_path / "rounds.csv", study=study)

    monkeypatch.setattr(measuring, "MEASURES", replace(measuring.MEASURES, read_csv=read_routes))
    (tmp_path / "routes.csv").write_text("participant,route\na,UUL\nb,UL\n")
    (study,) = dataset.studies.values()

    assert analyze(tmp_path / "routes.csv", study=study).rounds["steps"].tolist() == [3, 2]
