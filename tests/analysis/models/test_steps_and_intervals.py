import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import f_oneway, studentized_range

from analysis.models.inference import tukey_p
from analysis.models.intervals import Interval, mean_interval, rate_interval
from analysis.models.steps import fit_steps


def dogs_of(conditions):
    """Trained dogs, from each condition's list of each person's steps."""
    return pd.DataFrame(
        {"participant": f"{c}-{p}", "condition": f"c{c}", "success": 1, "steps": steps}
        for c, people in enumerate(conditions)
        for p, person in enumerate(people)
        for steps in person
    )


@pytest.mark.parametrize("dogs", [1, 3])
def test_a_balanced_design_gives_the_exact_test_on_peoples_means(dogs):
    rng = np.random.default_rng(0)
    steps = 20 + 5 * rng.normal(size=(3, 6, 1)) + rng.normal(size=(3, 6, dogs))
    model = fit_steps(dogs_of(steps))
    exact = f_oneway(*steps.mean(axis=2))

    assert (model.anova.F, model.anova.p) == pytest.approx(tuple(exact), rel=1e-5)
    assert model.anova.df2 == pytest.approx(15)
    assert model.mixed == (dogs > 1)


@pytest.mark.parametrize(
    ("conditions", "reason"),
    [
        ([[[9, 12]], [[14, 20]]], "No condition has two participants"),
        ([[[9, 9], [9]], [[14], [14]]], "do not vary"),
        ([[[9, 12], [15, 11], [30]]], "Only one condition"),
    ],
)
def test_steps_that_cannot_be_tested_say_why(conditions, reason):
    model = fit_steps(dogs_of(conditions))

    assert (model.anova, model.pairwise) == (None, [])
    assert len(model.conditions) == len(conditions)
    assert reason in " ".join(model.notes)


def test_with_no_trained_dog_there_is_no_model():
    model = fit_steps(dogs_of([[[40]]]).assign(success=0))
    assert model.conditions == []
    assert model.notes == ["No dog was trained, so there are no steps to model."]


person = st.lists(st.integers(7, 40), min_size=1, max_size=3)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.lists(person, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_small_sample_gets_finite_numbers_or_a_reason(conditions):
    model = fit_steps(dogs_of(conditions))

    json.dumps(asdict(model), allow_nan=False)
    assert model.anova is not None or model.notes
    for mean in model.conditions:
        assert 7 - 1e-6 <= mean.estimate <= 40 + 1e-6
        assert mean.se is None or 0 < mean.se < 100
        assert mean.df is None or mean.df > 0


@pytest.mark.parametrize(("people", "sd"), [(8, 1), (60, 0), (60, 3)])
def test_intervals_cover_the_truth_when_a_persons_dogs_are_alike(people, sd):
    rng = np.random.default_rng(1)
    skill = sd * rng.normal(size=(1500, people))
    dogs = np.full(people, 3)
    rates = [rate_interval(row, dogs) for row in rng.binomial(3, expit(skill))]
    means = [mean_interval(row, dogs) for row in 3 * skill + rng.normal(size=skill.shape)]

    assert 0.935 < np.mean([found.low <= 0.5 <= found.high for found in rates]) < 0.985
    assert 0.935 < np.mean([found.low <= 0 <= found.high for found in means]) < 0.965


def test_a_rate_of_zero_still_has_an_upper_limit():
    found = rate_interval([0] * 20, [3] * 20)
    assert (found.estimate, found.low) == (0, pytest.approx(0))
    assert 0.15 < found.high < 0.2


def test_one_person_gives_no_interval_and_nobody_no_estimate():
    assert rate_interval([2], [4]) == Interval(0.5)
    assert mean_interval([0, 0], [0, 0]) == Interval()


@pytest.mark.parametrize("conditions", [2, 5, 50])
@pytest.mark.parametrize("df", [1, 2.5, 30, 5000, np.inf])
def test_tukeys_adjustment_matches_scipy(conditions, df):
    for statistic in (0, 1, 3, 5):
        expected = studentized_range.sf(statistic * np.sqrt(2), conditions, df)
        assert tukey_p(statistic, conditions, df) == pytest.approx(expected, rel=1e-4)
