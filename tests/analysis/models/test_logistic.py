import json
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm

from analysis.models.formula import parse_formula
from analysis.models.likelihood import Likelihood
from analysis.models.methods import infer
from analysis.models.success import fit_success
from analysis.models.table import observe
from analysis.models.trend import fit_trend
from analysis.power.design import Design
from analysis.power.population import Population
from analysis.power.rejection import rejection_rates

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


@pytest.mark.parametrize("formula", ["success ~ condition", "success ~ condition + x"])
def test_the_derivatives_are_those_of_the_likelihood(formula):
    dogs = dogs_of(head_counts(1, [-1, 0.5], 1.5, 20, 1)[0]).iloc[2:]
    seen = observe(dogs.assign(x=np.arange(len(dogs)) % 7), parse_formula(formula))
    likelihood = Likelihood.of(seen.sample)
    point = np.array([0.3, -0.4, 0.9, 1.3])[-len(seen.coding.within) - 1 :]

    def part(index):
        return lambda x: likelihood.surface(np.array([0]), x[None, :])[index][0]

    assert part(1)(point) == pytest.approx(approx_fprime(point, part(0)), abs=1e-4)
    assert -part(2)(point) == pytest.approx(approx_fprime(point, part(1)), abs=1e-4)


def test_nearly_all_or_nothing_teachers_get_the_true_likelihood_and_no_laplace_fit():
    heads = np.array([[20, 3, 2, 17], [12, 2, 3, 25]])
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
    assert model.participant_sd > 5
    assert model.loglik == pytest.approx(true, abs=1e-5)
    assert model.laplace is None


@pytest.mark.parametrize(
    ("each", "dogs", "sd", "least"),
    [(61, 3, 1.67, 0.035), (3, 3, 1, 0), (5, 3, 0, 0), (10, 20, 2, 0.02)],
)
def test_with_no_effect_the_tests_hold_their_level(each, dogs, sd, least):
    design = Design(dict.fromkeys("abcde", 0.45), sd, dogs)
    overall, *pairs = rejection_rates(design, 5 * each, simulations=1000)

    assert least <= overall <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 1000)
    assert max(pairs) < 0.02


def test_three_people_a_condition_get_the_exact_permutation_test():
    trained = np.array([0, 0, 1, 2, 3, 3])
    model = fit_success(dogs_of(np.array([[2, 1, 0, 0], [0, 0, 1, 2]])))

    gaps = [abs(2 * trained[list(some)].sum() - 9) for some in combinations(range(6), 3)]
    assert model.test.p == pytest.approx(np.mean(np.array(gaps) >= 7), abs=0.015)
    assert model.test.test == "permutation"
    assert (model.wald, model.lrt, model.laplace.wald) == (None, None, None)
    [pair] = model.pairwise
    assert (pair.p, pair.difference) == pytest.approx((model.test.p, -7 / 9))
    assert pair.low < 0 <= round(pair.high, 9)


def test_the_order_of_the_rows_changes_no_result():
    dogs = dogs_of(np.array([[2, 1, 1, 0], [0, 2, 1, 2], [1, 1, 1, 1]]))
    assert fit_success(dogs.sample(frac=1, random_state=1)) == fit_success(dogs)


def test_many_data_sets_at_once_give_what_each_gives_alone():
    population = Population.of(Design({"c0": 0.04, "c1": 0.5, "c2": 0.7}, 1))
    batch, together = population.draw(36, 12, np.random.default_rng(3)), np.empty(12)
    for chosen, inference in infer(batch, binary=True):
        together[chosen] = inference.test(np.eye(3)[1:]).p

    alone = [
        fit_success(dogs_of((trained.reshape(3, 12, 1) == OUTCOMES).sum(axis=1))).test
        for trained in batch.totals
    ]
    assert {test.test for test in alone} == {"Wald", "permutation"}
    for test, p in zip(alone, together, strict=True):
        assert test.p == pytest.approx(p, abs=1e-5 if test.test == "Wald" else 0.01)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4), min_size=1, max_size=4))
def test_any_small_sample_gets_sensible_numbers_or_a_reason(heads):
    dogs = dogs_of(np.array(heads)).reindex(columns=["participant", "condition", "success"])
    model = fit_success(dogs)

    json.dumps(asdict(model), allow_nan=False)
    assert (model.test and model.test.test.startswith("Wald")) or model.notes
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

    assert (model.test, model.wald, model.lrt, model.pairwise) == (None, None, None, [])
    assert reason in " ".join(model.notes)


def test_people_whose_dogs_all_end_alike_count_once():
    model = fit_success(dogs_of(np.array([[6, 0, 0, 4], [2, 0, 0, 8]])))

    assert model.participant_sd is None
    assert model.pairwise[0].estimate == pytest.approx(np.log(4 / 6 * 2 / 8))
    variance = (1 / 6 + 1 / 4 + 1 / 2 + 1 / 8) * 20 / 18
    assert (model.pairwise[0].se ** 2, model.test.df2) == pytest.approx((variance, 18))


def test_the_trend_recovers_the_slope_and_ignores_other_learners():
    gammas = {"c0": 0, "c1": 0.1, "c2": 0.45, "c3": 0.9}
    logits = [0.5 - 2 * gamma for gamma in gammas.values()] + [3]
    trend = fit_trend(dogs_of(head_counts(4, logits, 0.5, 400, 1)[0]), gammas)

    assert trend.conditions == list(gammas)
    assert trend.slope == pytest.approx(-2, abs=2.5 * trend.se)
    assert trend.se < 0.15
    assert trend.lrt.p < 1e-6
    assert trend.low < trend.difference < trend.high < -0.3


@pytest.mark.parametrize(
    ("heads", "reason"),
    [
        ([[1, 2, 2, 1], [2, 2, 1, 1]], "three or more"),
        ([[2, 3, 3, 2], [9, 0, 0, 0], [9, 0, 0, 0]], "no finite estimate"),
        ([[5, 0, 0, 0]] * 3, "No Q-learner was trained"),
        ([[0, 1, 0, 0]] * 3, "one participant"),
    ],
)
def test_a_trend_that_cannot_be_estimated_says_why(heads, reason):
    trend = fit_trend(dogs_of(np.array(heads)), {"c0": 0, "c1": 0.5, "c2": 0.9})

    assert trend.slope is None
    assert reason in trend.notes[0]
