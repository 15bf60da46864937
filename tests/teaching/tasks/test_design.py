from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.study.loading import build_study
from app.study.rendering import condition_facts
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.design import Design
from teaching.tasks.factors import williams

SCANNER = {"name": "scanner", "levels": {"live": {}, "hidden": {"scanner": "hidden"}}}


def discounts(*gammas, within=True):
    levels = {f"g{g}": {"learner": {"kind": "q-learning", "gamma": g}} for g in gammas}
    return {"name": "learner", "within": within, "levels": levels}


def wordings(name, count, within=False):
    return {"name": name, "within": within, "levels": {f"{name}{n}": {} for n in range(count)}}


@pytest.mark.parametrize("count", range(2, 13))
def test_orders_are_balanced_for_position_and_for_carry_over(count):
    orders = williams(count)
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (count * (count - 1), 1)


@given(
    st.lists(st.tuples(st.integers(2, 3), st.booleans()), min_size=1, max_size=3).filter(
        lambda factors: sum(within for _, within in factors) <= 1
    ),
    st.integers(1, 3),
    st.integers(0, 2),
)
def test_everyone_meets_each_within_level_once_and_keeps_their_cell(shape, dogs, practice):
    factors = [wordings(name, *each) for name, each in zip("abc", shape, strict=False)]
    design = Design.parse({"factors": factors, "dogs": dogs, "practice": {"dogs": practice}})
    met = Counter()
    for cell in design.cells:
        for order in design.orders:
            rounds = design.schedule(cell.name, order)
            assert [each.number for each in rounds] == list(range(1, len(rounds) + 1))
            assert [each.practice for each in rounds].count(True) == practice
            theirs = Counter(each.condition for each in rounds[practice:])
            assert set(theirs.values()) == {dogs}
            assert all(cell.levels.items() <= design.levels[name].items() for name in theirs)
            met += theirs
    assert met == dict.fromkeys(design.levels, dogs * len(design.orders))


def test_a_list_of_conditions_is_one_factor():
    listed = Design.parse(
        {"conditions": [{"name": "live"}, {"name": "hidden", "scanner": "hidden"}]}
    )
    crossed = Design.parse({"factors": [SCANNER]})
    assert [each.model_dump() for each in listed.conditions] == [
        each.model_dump() for each in crossed.conditions
    ]
    assert listed.schedule("hidden") == crossed.schedule("hidden")


def test_two_factors_may_set_different_parts_of_one_table():
    rates = {f"a{n}": {"learner": {"kind": "q-learning", "alpha": n / 10}} for n in (1, 5)}
    design = Design.parse({"factors": [discounts(0, 0.9), {"name": "rate", "levels": rates}]})
    learner = design.build("g0.9_a1").learner
    assert (learner.alpha, learner.gamma) == (0.1, 0.9)


def test_a_stored_design_keeps_its_levels_in_order():
    study = build_study({"factors": [SCANNER, discounts(0.9, 0)], "practice": {"max_steps": 5}})
    stored = Study.from_document(study.document)
    assert (stored.version, list(stored.orders)) == (study.version, ["g0.9 g0", "g0 g0.9"])
    assert [cell.name for cell in stored.cells] == ["live", "hidden"]


def test_practice_has_its_own_settings_on_top_of_the_first_condition():
    design = Design.parse({"factors": [SCANNER], "practice": {"dogs": 2, "max_steps": 5}})
    first, _, third, *_ = design.schedule("hidden")
    practice, real = (design.build(each.condition, each.practice) for each in (first, third))
    assert (practice.max_steps, practice.display.scanner, real.max_steps) == (5, "hidden", 40)


def test_texts_know_each_factors_level():
    study = build_study({"factors": [wordings("tone", 2)]})
    assert condition_facts(study, "tone1")["tone"] == "tone1"


def level(**settings):
    return {"name": "other", "within": True, "levels": {"one": settings, "two": {}}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"factors": [SCANNER, level(scanner="after")]}, "both set `scanner`.*one factor only"),
        ({"factors": [discounts(0, 1), level(learner={"gamma": 0.5})]}, "both set `learner.gamma`"),
        ({"factors": [SCANNER, discounts(0, 0.5, 1)], "participants": 10}, "multiple of 12"),
        ({"factors": [level(dogs=2)]}, "`dogs`, which cannot change between rounds"),
        ({"factors": [level(weight=2)]}, "`weight`, which cannot change between rounds"),
        ({"factors": [level(arrows={})]}, "`arrows`, which cannot change"),
        ({"factors": [level(texts={})]}, 'if other == "one"'),
        ({"factors": [level(max_step=3)]}, r"`factors\[1\].levels.max_step`.*mean `max_steps`"),
        ({"factors": [wordings("a", 8), wordings("b", 7)]}, "56 conditions, and the limit is 50"),
        ({"factors": [wordings("a", 7, within=True)]}, "14 orders, and the limit is 12"),
        ({"factors": [wordings("a", 1)]}, "at least two levels"),
        ({"factors": [wordings("success", 2)]}, "already has a column `success`"),
        ({"factors": [wordings("a", 2), wordings("a", 2)]}, "'a' 2 times"),
        ({"factors": [SCANNER], "conditions": [{"name": "a"}]}, "not both"),
        ({"factors": [wordings("a", 4, within=True)], "dogs": 60}, "240 dogs"),
        ({"practice": {"max_steps": 0}}, "`practice.max_steps`: should be greater"),
        ({"practice": {"dogs": "two"}}, "`practice.dogs` is a whole number"),
        ({"task": "cat"}, "There is no task 'cat'"),
        ({"colour": "red"}, "unknown key. Use one of"),
        ({"rounds": 2}, "unknown key"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_the_fix(settings, message):
    with pytest.raises(InputError, match=message):
        build_study(settings)
