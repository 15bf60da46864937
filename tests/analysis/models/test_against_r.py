"""Synthetic data sets, with the answers of lme4, lmerTest, car and emmeans beside them."""

import json
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pytest

from analysis.models.model import fit_model
from analysis.models.steps import fit_steps
from analysis.models.success import fit_success

REFERENCE = Path(__file__).parent / "reference"
SETS = ["paper_sized", "pilot", "separation", "singular", "unbalanced_missing"]


def load(name):
    answers = json.loads((REFERENCE / f"{name}.json").read_text())
    return pd.read_csv(REFERENCE / f"{name}.csv"), answers


def assert_matches(ours, theirs, path=()):
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_matches(ours[key], value, (*path, key))
    elif isinstance(theirs, list):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_matches(*pair, (*path, index))
    elif isinstance(theirs, str):
        assert ours == theirs, path
    elif path[-1] in ("df", "df2") or path == ("wald", "chi2"):
        assert ours == pytest.approx(theirs, rel=1e-3), path
    else:
        assert ours == pytest.approx(theirs, abs=5e-3 if path[-1] == "z" else 1e-3), path


@pytest.mark.parametrize("name", [name for name in SETS if name != "separation"])
def test_the_logistic_model_matches_glmer_with_quadrature(name):
    model = fit_success(load(name)[0])
    integrated = (REFERENCE / f"{name}.integrated.json").read_text()
    assert_matches(asdict(model), json.loads(integrated))
    assert model.test.chi2 == pytest.approx(model.wald.chi2)


@pytest.mark.parametrize("name", [name for name in SETS if name != "separation"])
def test_the_papers_method_matches_glmers_default(name):
    dogs, answers = load(name)
    assert_matches(asdict(fit_success(dogs).laplace), answers["success"])


@pytest.mark.parametrize("name", ["two_by_two", "two_by_three_unbalanced"])
def test_factorial_models_match_r(name):
    dogs, answers = load(name)
    for answer in answers["models"]:
        assert_matches(fit_model(dogs, answer["model"]).to_json(), answer)


def test_an_unbalanced_mixed_design_matches_lmer_between_people_and_club_sandwich_within():
    """CR2 takes a matrix's square root, and clubSandwich's choice of root is not quite ours."""
    table, answers = load("mixed_unbalanced")
    ours = {each.term: [each.F, each.df2] for each in fit_model(table, answers["model"]).tests}

    for package, tolerance in (("lmerTest", 1e-5), ("clubSandwich", 1e-2)):
        for term, theirs in answers[package].items():
            assert ours[term] == pytest.approx(theirs, rel=tolerance)


@pytest.mark.parametrize("name", SETS)
def test_the_linear_model_matches_lmer_with_kenward_roger(name):
    dogs, answers = load(name)
    assert_matches(asdict(fit_steps(dogs)), answers["steps"])


def test_a_condition_that_never_succeeds_has_no_estimate_and_the_rest_match_glmer():
    dogs, answers = load("separation")
    model = fit_success(dogs)
    ours = asdict(model.laplace)

    assert ours["conditions"].pop() == {"condition": "q0.9", "estimate": None, "se": None}
    assert_matches(ours, answers["success_without_separated"] | {"lrt": answers["success"]["lrt"]})
    assert model.separated == ["q0.9"]
    assert "no dog was trained in “q0.9”" in model.notes[0]
    assert (model.test.test, len(model.pairwise)) == ("permutation", 10)
    [pair] = [each for each in model.pairwise if (each.a, each.b) == ("q0", "q0.9")]
    assert pair.difference == pytest.approx(dogs[dogs["condition"] == "q0"]["success"].mean())
    assert (pair.estimate, pair.p < 0.01, pair.low > 0) == (None, True, True)


def test_a_singular_fit_is_named():
    dogs, _ = load("singular")
    for model in (fit_success(dogs), fit_steps(dogs)):
        assert model.singular
        assert "singular fit" in model.notes[0]


def test_an_ordinary_fit_has_no_notes():
    dogs, _ = load("paper_sized")
    assert fit_success(dogs).notes == fit_steps(dogs).notes == []
