from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm

from analysis.models.likelihood import evaluate
from analysis.models.logistic import compare_conditions, prepare
from analysis.models.success import fit_success, fit_trend

OUTCOMES = np.arange(4)


def head_counts(seed, logits, sd, people, sets):
    rng = np.random.default_rng(seed)
    skill = sd * rng.normal(size=(sets, len(logits), people))
    trained = rng.binomial(3, expit(np.array(logits)[:, None] + skill))
    return (trained[..., None] == OUTCOMES).sum(axis=2)


def dogs_of(heads):
    return pd.DataFrame(
        {"participant": f"{c}-{k}-{i}", "condition": f"c{c}", "success": int(dog < k)}
        for (c, k), count in np.ndenumerate(heads)
        for i in range(count)
        for dog in range(3)
    )


@pytest.mark.parametrize("quadrature", [False, True])
def test_the_derivatives_are_those_of_the_likelihood(quadrature):
    counts = prepare(head_counts(1, [-1, 0.5], 1.5, 20, 1), 3, OUTCOMES)
    counts = replace(counts, quadrature=np.array([quadrature]))
    point = np.array([-0.4, 0.9, 2.3])

    def part(index):
        return lambda x: evaluate(counts, np.eye(2), x[None, :])[index][0]

    assert part(1)(point) == pytest.approx(approx_fprime(point, part(0)), abs=1e-4)
    assert -part(2)(point) == pytest.approx(approx_fprime(point, part(1)), abs=1e-4)


@pytest.mark.parametrize(
    "heads", [[[20, 2, 1, 17], [12, 1, 2, 25]], [[20, 1, 0, 40], [12, 0, 1, 45]]]
)
def test_all_or_nothing_teachers_get_the_true_likelihood_and_a_note(heads):
    heads = np.array(heads)
    model = fit_success(dogs_of(heads))

    def chance(mean, k):
        def integrand(z):
            p = expit(mean + model.participant_sd * z)
            return p**k * (1 - p) ** (3 - k) * norm.pdf(z)

        edge = (np.array([-20, 0, 20]) - mean) / model.participant_sd
        return quad(integrand, -8, 8, points=edge)[0]

    true = sum(
        count * np.log(chance(model.conditions[c].estimate, k))
        for (c, k), count in np.ndenumerate(heads)
    )
    assert model.quadrature
    assert model.loglik == pytest.approx(true, abs=1e-6)
    assert "integrated numerically" in model.notes[0]


# Laplace's approximation underestimates a moderate variance, here as in lme4, which lifts the
# false positives to a little over 6%. At a large variance it would reach 30% without quadrature.
@pytest.mark.parametrize(
    ("sd", "sets", "rate"), [(0, 1000, 0.05), (1, 2000, 0.0625), (6, 80, 0.05)]
)
def test_with_no_effect_the_tests_rarely_reject(sd, sets, rate):
    found = compare_conditions(head_counts(2, [0] * 5, sd, 60, sets), 3, OUTCOMES)

    assert found.converged.all()
    for rejected in (found.wald.p < 0.05, found.lrt.p < 0.05, found.significant_pairs().any(1)):
        assert rejected.mean() == pytest.approx(rate, abs=3 * np.sqrt(rate * (1 - rate) / sets))


def test_many_data_sets_at_once_give_what_each_gives_alone():
    batch = head_counts(3, [-2.5, 0, 1], 1, 6, 20)
    together = compare_conditions(batch, 3, OUTCOMES)

    assert together.separated.any()
    for index, heads in enumerate(batch):
        alone = fit_success(dogs_of(heads))
        assert alone.lrt.chi2 == pytest.approx(together.lrt.chi2[index], abs=1e-6)
        assert alone.wald.chi2 == pytest.approx(together.wald.chi2[index], abs=1e-4)
        significant = sum(pair.p < 0.05 for pair in alone.pairwise)
        assert significant == together.significant_pairs()[index].sum()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4), min_size=1, max_size=4))
def test_any_small_sample_gets_sensible_numbers_or_a_reason(heads):
    dogs = dogs_of(np.array(heads)).reindex(columns=["participant", "condition", "success"])
    model = fit_success(dogs)

    if model.wald is None or model.lrt is None:
        assert model.notes
    assert not any("converge" in note for note in model.notes)
    for logit in model.conditions:
        assert logit.estimate is None or abs(logit.estimate) < 30
        assert logit.se is None or 0 < logit.se < 30
    assert all(0 <= pair.p <= 1 for pair in model.pairwise)


@pytest.mark.parametrize(
    ("heads", "reason"),
    [
        ([[9, 0, 0, 0], [7, 0, 0, 0]], "No dog was trained"),
        ([[0, 0, 0, 9], [0, 0, 0, 7]], "Every dog was trained"),
        ([[3, 4, 2, 3]], "only one condition"),
        ([[0, 1, 0, 0], [0, 0, 1, 0]], "one participant a condition"),
    ],
)
def test_a_sample_that_cannot_be_tested_says_why(heads, reason):
    model = fit_success(dogs_of(np.array(heads)))

    assert (model.wald, model.lrt, model.pairwise) == (None, None, [])
    assert reason in " ".join(model.notes)


def test_people_whose_dogs_all_end_alike_count_once():
    model = fit_success(dogs_of(np.array([[6, 0, 0, 4], [2, 0, 0, 8]])))

    assert model.participant_sd is None
    assert model.pairwise[0].estimate == pytest.approx(np.log(4 / 6 * 2 / 8))
    assert model.pairwise[0].se == pytest.approx(np.sqrt(1 / 6 + 1 / 4 + 1 / 2 + 1 / 8))


def test_the_trend_recovers_the_slope_and_ignores_other_learners():
    gammas = {"c0": 0, "c1": 0.1, "c2": 0.45, "c3": 0.9}
    logits = [0.5 - 2 * gamma for gamma in gammas.values()] + [3]
    trend = fit_trend(dogs_of(head_counts(4, logits, 0.5, 400, 1)[0]), gammas)

    assert trend.conditions == list(gammas)
    assert trend.slope == pytest.approx(-2, abs=2.5 * trend.se)
    assert trend.se < 0.15
    assert trend.lrt.p < 1e-6


@pytest.mark.parametrize(
    ("heads", "reason"),
    [
        ([[1, 2, 2, 1], [2, 2, 1, 1]], "three or more"),
        ([[1, 2, 2, 1], [5, 0, 0, 0], [5, 0, 0, 0]], "no finite estimate"),
        ([[5, 0, 0, 0]] * 3, "no finite estimate"),
        ([[0, 1, 0, 0]] * 3, "one participant"),
    ],
)
def test_a_trend_that_cannot_be_estimated_says_why(heads, reason):
    trend = fit_trend(dogs_of(np.array(heads)), {"c0": 0, "c1": 0.5, "c2": 0.9})

    assert trend.slope is None
    assert reason in trend.notes[0]
