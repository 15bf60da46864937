import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import f, linregress, t, ttest_ind, ttest_rel

from analysis.models.model import fit_model
from analysis.models.plan import AnalysisPlan
from analysis.models.planned import carry_out
from analysis.power.design import Crossed, Design
from analysis.power.rejection import rejection_rates
from teaching.errors import InputError
from tests.support.marks import without_warnings
from tests.support.reports import dogs_table


def mixed_design(people=24, levels="xy", dogs=2, seed=0):
    """`group` is between people, and `level` within, with an effect that differs between them."""
    rng = np.random.default_rng(seed)
    cells = pd.MultiIndex.from_product([range(people), list(levels), range(1, dogs + 1)])
    table = cells.to_frame(index=False, name=["participant", "level", "dog"])
    own = rng.normal(size=(people, len(levels))) + rng.normal(size=(people, 1))
    table["group"] = np.where(table["participant"] % 2, "b", "a")
    table["score"] = own.repeat(dogs) + rng.normal(size=len(table)) + (table["group"] == "a")
    return table.assign(success=(table["score"] > 0.5).astype(int))


def by_person(table):
    return table.pivot_table("score", "participant", "level")


def test_a_handful_of_people_get_no_narrower_an_interval_than_students():
    table = dogs_table(a=[[9, None], [None, None]], b=[[9, 9], *[[None, None]] * 4])
    [effect] = fit_model(table, "success ~ condition").effects
    student = ttest_ind([0.5, 0], [1, 0, 0, 0, 0]).confidence_interval()
    assert (effect.low, effect.high) == pytest.approx(student, abs=1e-3)


def test_two_levels_within_people_get_the_paired_t_test():
    table = mixed_design()
    model, exact = fit_model(table, "score ~ level"), ttest_rel(*by_person(table).to_numpy().T)

    [term], [effect] = model.tests, model.effects
    assert (term.F, term.df2, term.p) == pytest.approx((exact.statistic**2, 23, exact.pvalue))
    assert (effect.low, effect.high) == pytest.approx(exact.confidence_interval())
    assert "assume no model of how participants differ" in model.method


@pytest.mark.parametrize("people", [18, 60])
def test_when_all_who_change_do_so_one_way_the_interval_and_the_test_still_agree(people):
    table = mixed_design(people)
    # A third always fail, a third always succeed, and the rest do a little better at x.
    kind, odd_one = table["participant"] % 6, table["dog"] == table["participant"] // 6 % 2 + 1
    at_x = table["level"] == "x"
    success = (kind >= 4) | ((kind == 2) & at_x & odd_one) | ((kind == 3) & (at_x | odd_one))
    model = fit_model(table.assign(success=success), "success ~ level")

    [effect], [term] = model.effects, model.tests
    se = (effect.high - effect.low) / 2 / t.ppf(0.975, term.df2)
    assert effect.estimate / se == pytest.approx(term.F**0.5, rel=0.2)


def test_items_that_everyone_meets_do_not_drown_an_effect_between_people():
    table = mixed_design(12, levels="stuvwxyz", dogs=1)
    table["score"] = table["score"] / 10 + table["level"].map("stuvwxyz".index)
    means = table.groupby(["group", "participant"])["score"].mean()
    model, exact = fit_model(table, "score ~ group"), ttest_ind(means["a"], means["b"])

    assert (model.tests[0].F, model.tests[0].p) == pytest.approx((exact.statistic**2, exact.pvalue))
    assert "as when all meet the same items" in " ".join(model.notes)


def test_three_levels_within_people_get_hotellings_test():
    table = mixed_design(levels="xyz")
    gaps = np.diff(by_person(table), axis=1)
    squared = 24 * gaps.mean(axis=0) @ np.linalg.solve(np.cov(gaps.T), gaps.mean(axis=0))

    [term] = fit_model(table, "score ~ level").tests

    assert term.p == pytest.approx(f.sf(squared * 22 / (2 * 23), 2, 22))


def test_slopes_that_differ_between_people_get_the_test_on_their_own_slopes():
    table = mixed_design(levels="x", dogs=8)
    table["score"] += np.random.default_rng(1).normal(size=24).repeat(8) * table["dog"]
    slopes = [linregress(own["dog"], own["score"]).slope for _, own in table.groupby("participant")]

    model = fit_model(table, "score ~ dog")

    assert model.tests[0].p == pytest.approx(ttest_rel(slopes, np.zeros(24)).pvalue)
    assert model.effects[0].estimate == pytest.approx(np.mean(slopes))


def test_a_yes_or_no_effect_that_differs_between_people_is_tested_at_its_level():
    factors = Crossed("group", ("a", "b")), Crossed("level", ("x", "y"), within=True)
    design = Design(dict.fromkeys("abcd", 0.4), 1, dogs=6, factors=factors, effect_sd=1)

    assert rejection_rates(design, 60, simulations=1000) == pytest.approx([0.05] * 3, abs=0.02)


def test_rates_near_the_ceiling_do_not_make_a_test_within_people_liberal():
    factors = Crossed("group", ("a", "b")), Crossed("level", ("x", "y"), within=True)
    design = Design(dict.fromkeys("abcd", 0.9), factors=factors, effect_sd=0.7)

    assert rejection_rates(design, 24, simulations=1000).max() < 0.05


def test_a_logistic_models_means_are_rates_over_people_and_its_intervals_cover():
    rng, covered = np.random.default_rng(2), 0
    table = mixed_design(people=120, levels="x", dogs=3)
    truth = expit(1 + 2 * rng.normal(size=400_000)).mean() - 0.5
    for _ in range(40):
        logits = 2 * rng.normal(size=120).repeat(3) + (table["group"] == "a")
        table["success"] = rng.random(360) < expit(logits)
        model = fit_model(table, "success ~ group")
        covered += model.effects[0].low < truth < model.effects[0].high

    observed = table.groupby("group")["success"].mean()
    assert list(model.means["group"]["estimate"]) == pytest.approx(list(observed), abs=0.01)
    assert covered >= 35


def test_the_terms_are_a_table_and_an_interaction_has_means_and_a_difference_of_differences():
    table = mixed_design()
    model = fit_model(table, "score ~ group * level + (1 | participant)")

    cells = table.groupby(["group", "level"])["score"].mean().to_numpy()
    assert list(model.terms["term"]) == ["group", "level", "group:level"]
    assert model.terms[["F", "p"]].notna().all(axis=None)
    assert list(model.means["group:level"]["estimate"]) == pytest.approx(cells)
    assert model.effects[-1].label == "(a − b) × (x − y)"
    assert model.effects[-1].estimate == pytest.approx(cells @ [1, -1, -1, 1])


def test_yes_and_no_empty_cells_and_odd_names_give_the_clean_result():
    table = mixed_design()
    typed = table.assign(success=table["success"].map({0: " No", 1: "YES"}))
    typed = pd.concat([typed, typed.head(2).assign(success=None)]).rename(
        columns={"group": "my group"}
    )

    model = fit_model(typed, "success ~ `my group`")

    assert model.tests[0].p == fit_model(table, "success ~ group").tests[0].p
    assert model.notes == ["Rows left out for an empty value: 2 of 98."]


def test_an_answer_that_is_repeated_on_each_of_a_persons_rows_counts_once():
    table = mixed_design()
    table["score"] = table.groupby("participant")["score"].transform("first")
    a, b = (own["score"] for _, own in table.drop_duplicates("participant").groupby("group"))

    assert fit_model(table, "score ~ group").tests[0].p == pytest.approx(ttest_ind(a, b).pvalue)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("score ~ grup", "needs a column grup, and there is none. Did you mean group"),
        ("score ~ group + twin", "twin cannot be estimated: it is confounded with group,"),
        ("score ~ level + dog + gap * group", "no row has gap = late and group = b"),
        ("score ~ group:level", "cannot be tested without"),
        ("score ~ group + (dog | participant)", "leave out the random effects"),
        ("score ~ 0 + group", "always has an intercept"),
        ("score group", "needs one ~"),
        ("score ~ group +", "cannot be used"),
        ("score ~ (group + dog)^99", "only power allowed"),
        ("score ~ score", "on both sides"),
        ("level ~ group", "“x” of level is not a number"),
        ("log(score) ~ group", "has no logarithm"),
    ],
)
def test_a_formula_that_cannot_be_fitted_gets_its_cause(formula, cause):
    table = mixed_design()
    late = (table["dog"] > 1) & (table["group"] == "a")
    table = table.assign(twin=table["group"] + "2", gap=np.where(late, "late", "early"))

    with pytest.raises(InputError, match=cause):
        fit_model(table, formula)


@pytest.mark.parametrize("code", ["open('ran','w')", "{open('ran','w')}", "log(open('ran','w'))"])
def test_a_formula_runs_no_code(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="runs no code"):
        fit_model(mixed_design(), f"score ~ {code}")
    assert not list(tmp_path.iterdir())


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(1, 18),
    st.integers(0, 10**6),
    st.sampled_from([0.3, 0.8, 1.0]),
    st.sampled_from(["success", "score", "rare"]),
    st.sampled_from(["group", "group * level + dog", "level * factor(dog)", "group * dog"]),
)
@without_warnings
def test_any_thin_sample_gets_sensible_numbers_or_a_reason(people, seed, kept, outcome, terms):
    table = mixed_design(people, seed=seed).sample(frac=kept, random_state=seed)
    table["rare"] = table["score"] > 2.5
    plan = AnalysisPlan(models=(f"{outcome} ~ {terms}",))

    [model] = carry_out(plan, [table]).models

    json.dumps(model.to_json(), allow_nan=False)
    assert all(0 <= term.p <= 1 if term.p is not None else model.notes for term in model.tests)
    assert all(each.low <= each.high for each in model.effects if each.low is not None)


def planned(table, **plan):
    return carry_out(
        AnalysisPlan(models=("score ~ group * level",), **plan), [table[["dog"]], table]
    )


def test_contrasts_are_corrected_as_stated_and_one_that_cannot_be_made_says_why():
    table, on = mixed_design(), {"outcome": "score"}
    contrasts = [
        {"name": "groups", "term": "group", "weights": {"a": 1, "b": -1}, **on},
        {"name": "in x", "term": "level:group", "weights": {"x:a": 1, "x:b": -1}, **on},
        {"name": "lost", "term": "group", "weights": {"a": 1, "c": -1}, **on},
    ]

    found = planned(table, contrasts=contrasts)

    groups, in_x, lost = found.contrasts
    first, second = sorted([groups, in_x], key=lambda each: each.p_unadjusted)
    assert groups.p_unadjusted == pytest.approx(found.models[0].tests[0].p)
    cells = table[table["level"] == "x"].groupby("group")["score"].mean()
    assert in_x.estimate == pytest.approx(cells["a"] - cells["b"])
    assert first.p == pytest.approx(3 * first.p_unadjusted)
    assert second.p == pytest.approx(max(first.p, 2 * second.p_unadjusted))
    assert (lost.p, "has no level c" in lost.note, "Holm" in found.method) == (None, True, True)
    plain = planned(table, contrasts=contrasts, correction="none").contrasts[0]
    assert plain.p == groups.p_unadjusted


def test_equivalence_is_two_one_sided_t_tests():
    table = mixed_design()
    a, b = (by_person(own).mean(axis=1) for _, own in table.groupby("group"))
    test = {"name": "alike", "outcome": "score", "term": "group", "weights": {"a": 1, "b": -1}}

    [found] = planned(table, equivalence=[test | {"bounds": 2}]).equivalence

    gap = a.mean() - b.mean()
    se = gap / ttest_ind(a, b).statistic
    assert found.p == pytest.approx(t.sf((2 - abs(gap)) / se, 22), rel=1e-4)
    assert (found.low, found.high) == pytest.approx(ttest_ind(a, b).confidence_interval(0.9), 1e-4)
