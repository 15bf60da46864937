"""The meadow: its observer, its best showing, its rounds and its notation."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.study.loading import build_study
from app.study.rendering import pages
from teaching.demonstration.meadow import machines
from teaching.demonstration.meadow.notation import read_route
from teaching.demonstration.meadow.observer import beliefs
from teaching.demonstration.meadow.scoring import score_route
from teaching.demonstration.meadow.showing import TOLERANCE, best_showing, fewest_dangers
from teaching.demonstration.meadow.task import MeadowTask
from teaching.demonstration.meadow.world import COLOURS, MOVES, PUBLISHED, RULES
from teaching.errors import InputError
from teaching.tasks.play import begin, moments, resume, taught

# From an exhaustive search: the dangerous tiles that cannot be avoided, and the best belief within
# 5, 7, 9, 11 and 13 steps.
BEST = {
    "ooo": (0, [0.5822, 0.9820, 0.9989, 0.9998, 1.0000]),
    "oox": (0, [None, 0.9575, 0.9979, 0.9991, 0.9995]),
    "oxo": (0, [None, None, 0.9986, 0.9999, 1.0000]),
    "oxx": (0, [None, None, 0.7440, 0.8836, 0.9374]),
    "xoo": (0, [None, None, 0.9989, 0.9999, 0.9999]),
    "xox": (1, [None, 0.6327, 0.7526, 0.7716, 0.8635]),
    "xxo": (0, [None, None, 0.6973, 0.7651, 0.8389]),
    "xxx": (4, [0.3950, 0.9110, 0.9959, 0.9998, 1.0000]),
}


def played(task, teacher, seed=0, number=1):
    return list(taught(begin(task, seed, number), machines.make_teacher(teacher, task, Random(1))))[
        -1
    ]


def safest_routes(rule, steps, tile=PUBLISHED.start, route="", entered=0):
    if tile == PUBLISHED.goal:
        yield route
    for move, to in PUBLISHED.exits[tile].items():
        (x, y), dangers = PUBLISHED.place(to), entered + (PUBLISHED.points(rule, to) < 0)
        if len(route) + 5 - x + abs(2 - y) < steps and dangers <= fewest_dangers(rule):
            yield from safest_routes(rule, steps, to, route + move, dangers)


@pytest.mark.parametrize("rule", RULES)
def test_the_best_showing_has_the_known_beliefs(rule):
    found = [best_showing(rule, steps) for steps in (5, 7, 9, 11, 13)]
    assert (fewest_dangers(rule), [x and round(x.belief, 4) for x in found]) == BEST[rule]


@pytest.mark.parametrize(("rule", "steps"), [("oox", 11), ("xxo", 15), ("xox", 15), ("xxx", 9)])
def test_no_route_at_all_beats_the_best_showing(rule, steps):
    every = {route: beliefs(rule, route)[-1] for route in safest_routes(rule, steps)}
    best = best_showing(rule, steps)
    assert every[best.route] == best.belief == pytest.approx(max(every.values()), abs=TOLERANCE)


def test_a_long_route_is_scored_too():
    scores = score_route("oxx", "RU" + "DU" * 13 + "URRRRDD")
    assert (scores.revisits, scores.colours, scores.needless_dangers) == (26, 1, 0)
    assert 0 < scores.shortfall < scores.best_belief < 1
    assert scores.best_belief > best_showing("oxx", 33).belief


def test_a_short_cut_through_danger_has_nothing_to_be_compared_with():
    scores = score_route("xxo", "RRRRR")
    assert scores[:5] == (None, None, 2, 0, 3)
    assert (scores.colour_share, scores.colour_entropy) == (0.8, 1.5)


@given(st.integers(0, 2**31 - 1), st.integers(1, 20))
def test_any_eight_rounds_in_a_row_have_each_rule_once(seed, first):
    assert sorted(MeadowTask().start(seed, first + n).rule for n in range(8)) == sorted(RULES)


def test_training_teaches_each_rule_on_one_meadow_and_tries_it_on_another():
    task = MeadowTask(training=True)
    walks = [task.start(5, number) for number in range(1, 17)]
    assert sorted(walk.rule for walk in walks[::2]) == sorted(RULES)
    for first, second in zip(walks[::2], walks[1::2], strict=True):
        assert (first.part, second.part, first.rule) == ("explore", "recall", second.rule)
        assert first.meadow != second.meadow
    for seed in range(20):
        state = played(task, "doer", seed).state
        assert {state.meadow.grounds[x] for x in state.meadow.walk(state.route)} > {
            *COLOURS.values()
        }


def test_the_browser_learns_nothing_that_the_person_does_not():
    def views(task, number, rule, answers):
        play = begin(task, 0, number)
        play = play._replace(state=play.state._replace(rule=rule))
        return [task.view(each.state) for each in moments(play, answers)]

    training, across = MeadowTask(training=True), ["right"] * 5
    assert views(training, 2, "ooo", across) == views(training, 2, "xxx", across)
    assert views(training, 1, "ooo", ["up", "up"]) == views(training, 1, "xxx", ["up", "up"])
    assert [each["points"] for each in views(training, 1, "xxx", across)] == [0, 0, -2, -4, -6, 4]
    for view in views(MeadowTask("show"), 1, "oxo", across):
        assert view.keys() == {"part", "rows", "route", "dangerous"}


def test_the_partners_points_are_in_the_score_only_where_one_watches():
    def summary(**settings):
        end = resume(begin(MeadowTask(partner_points=10, **settings), 0), ["right"] * 5)
        found = end.task.summary(end.state, end.answers)
        return found.score - found.cells["points"]

    assert [summary(aim="show"), summary(), summary(aim="show", training=True)] == [10, 0, 0]


@pytest.mark.parametrize("value", ["left", "Up", "", 1, None, ["up"], {"up": 1}])
def test_a_move_that_cannot_be_made_is_refused(value):
    with pytest.raises(InputError, match=r"leave the meadow|not a move"):
        begin(MeadowTask(), 0).read(value)


@pytest.mark.parametrize("number", range(1, 9))
def test_the_optimal_teacher_wastes_nothing_and_the_doer_loses_no_points(number):
    shown, done = (played(MeadowTask(), name, 3, number).state for name in ("optimal", "doer"))
    assert score_route(shown.rule, shown.route).shortfall == 0
    assert PUBLISHED.earned(done.rule, done.route) == 10 - 2 * fewest_dangers(done.rule)
    assert beliefs(shown.rule, shown.route)[-1] > beliefs(done.rule, done.route)[-1]
    assert played(MeadowTask(), "noisy", 3, number).state.tile == PUBLISHED.goal


def test_the_texts_follow_the_aim_and_the_practice():
    plain = build_study({"task": "meadow"})
    assert [len(plain.schedule(name)) for name in ("do", "show")] == [8, 8]
    assert "partner" not in pages(plain, "do").instructions
    assert "no\nsuch person" in pages(plain, "show").debrief
    for practice, is_told in (({"rounds": 2}, False), ({"rounds": 2, "training": True}, True)):
        study = build_study({"task": "meadow", "practice": practice})
        assert ("come in pairs" in pages(study, "do").instructions) == is_told
    with pytest.raises(InputError, match="for practice rounds only"):
        build_study({"task": "meadow", "training": True})


@given(
    st.sampled_from(RULES),
    st.sampled_from([str, MOVES.get, dict(zip("UDLR", "↑↓←→", strict=True)).get]),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from(["", " ", ", ", ";", "-", "/", " | ", "\n", " then ", "', '"]),
)
def test_a_route_is_read_however_it_is_typed(rule, spell, case, separator):
    route = best_showing(rule, 11).route
    assert read_route(case(separator.join(map(spell, route)))) == route


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("RRUUU", r"move 5 \(up\) would leave"),
        ("RRRRRL", r"move 6 \(left\) comes after the goal"),
        ("right, rihgt", "'rihgt' is not a move"),
        ("5R", "'5r' is not a move"),
        ("R ↗", "'↗' is not a move"),
        ("--", "no moves"),
    ],
)
def test_a_route_that_cannot_be_walked_is_refused(text, fault):
    with pytest.raises(InputError, match=fault):
        read_route(text)
