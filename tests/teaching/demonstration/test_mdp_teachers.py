from itertools import pairwise
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.demonstration import heuristic
from teaching.demonstration.exact import ExactSolver
from teaching.demonstration.heuristic import READINGS, Checklist, HeuristicTeacher
from teaching.demonstration.mdp import Curriculum, Mdp
from teaching.demonstration.routes import shortest_route
from teaching.errors import InputError

seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def tables(entries):
    """Something for each of 3 actions in each of 5 states."""
    return st.lists(st.lists(entries, min_size=3, max_size=3), min_size=5, max_size=5)


def graph(edges, shows=None):
    """An MDP from {state: {action: {next state: chance}}}; other actions stand still."""
    actions = sorted({action for row in edges.values() for action in row})
    mdp = Mdp(next(iter(edges)), actions, lambda s, a: edges.get(s, {}).get(a, {s: 1}))
    return Curriculum(mdp, lambda state, action: (shows or {}).get((state, action), ()))


def line(cells, marks):
    mdp = Mdp(0, (-1, 1), lambda cell, way: {min(max(cell + way, -cells), cells): 1})
    return Curriculum(mdp, lambda cell, way: marks.get(cell + way, ()))


@seeded
@given(tables(st.integers(0, 4)), tables(st.frozensets(st.integers(0, 6), max_size=2)))
def test_the_exact_solver_agrees_with_breadth_first_search_from_every_point(leads, shows):
    mdp = Mdp(0, range(3), lambda state, action: {leads[state][action]: 1})
    curriculum = Curriculum(mdp, lambda state, action: shows[state][action])

    def by_search(state, untaught):
        layer = {(state, untaught)}
        seen, steps = set(layer), 0
        while layer and all(left for _, left in layer):
            layer = {
                (leads[s][a], left - shows[s][a]) for s, left in layer for a in range(3)
            } - seen
            seen, steps = seen | layer, steps + 1
        return steps if layer else None

    solver, untaught = ExactSolver(curriculum), curriculum.items
    if by_search(0, untaught) is None:
        with pytest.raises(InputError, match="dead end"):
            solver.lesson()
        return
    lessons = [solver.lesson()]
    assert len(lessons[0]) == by_search(0, untaught)
    if inf not in shortest_route(mdp, [0]).steps:
        lessons += [HeuristicTeacher(curriculum, reading).lesson() for reading in READINGS]
    for lesson in lessons:
        untaught, expected = curriculum.items, [len(lessons[0])]
        for state, action, after in lesson:
            untaught -= shows[state][action]
            expected.append(by_search(after, untaught))
        assert not untaught
        assert solver.steps_left(lesson) == expected
        assert all(step.next_state == following.state for step, following in pairwise(lesson))


@seeded
@given(tables(st.tuples(st.integers(0, 4), st.integers(0, 4), st.sampled_from([0.1, 0.5, 1]))))
def test_routes_satisfy_the_equations_of_a_shortest_stochastic_path(moves):
    def move(state, action):
        one, other, chance = moves[state][action]
        return {one: 1} if one == other else {one: chance, other: 1 - chance}

    mdp = Mdp(0, range(3), move)
    goal = len(mdp.states) - 1
    route = shortest_route(mdp, [goal])
    assert route.steps[goal] == 0
    for state, row in enumerate(mdp.outcomes[:goal]):
        costs = [1 + sum(chance * route.steps[after] for after, chance in ends) for ends in row]
        assert route.steps[state] == pytest.approx(min(costs))
        assert all(costs[action] == pytest.approx(min(costs)) for action in route.actions[state])


@pytest.mark.parametrize(("luck", "way", "steps"), [(0.8, "leap", 1.25), (0.2, "walk", 2)])
def test_a_route_takes_a_slippery_short_cut_only_if_it_is_quicker_on_average(luck, way, steps):
    mdp = graph(
        {"a": {"leap": {"c": luck, "a": 1 - luck}, "walk": {"b": 1}}, "b": {"walk": {"c": 1}}}
    ).mdp
    route = shortest_route(mdp, [mdp.position["c"]])
    assert (mdp.actions[route.actions[0][0]], route.steps[0]) == (way, pytest.approx(steps))


def test_a_route_never_risks_a_trap():
    edges = {"a": {"leap": {"c": 0.99, "pit": 0.01}, "walk": {"b": 1}}, "b": {"walk": {"c": 1}}}
    mdp = graph(edges).mdp
    route = shortest_route(mdp, [mdp.position["c"]])
    assert (route.steps[0], route.steps[mdp.position["pit"]]) == (2, inf)


def test_nearest_first_can_be_longer_than_the_exact_lesson():
    curriculum = line(5, {1: "a", -2: "b", 5: "c"})
    assert len(HeuristicTeacher(curriculum).lesson()) == 11
    assert len(ExactSolver(curriculum).lesson()) == 9


def test_the_flexible_teacher_takes_the_nearer_of_two_equal_examples_and_the_literal_one_either():
    curriculum = line(5, {1: "a", -4: "a"})
    lengths = {
        reading: {len(HeuristicTeacher(curriculum, reading).lesson(seed=s)) for s in range(30)}
        for reading in READINGS
    }
    assert lengths == {"flexible": {1}, "literal": {1, 3, 4, 6}}


@pytest.mark.parametrize("reading", READINGS)
def test_the_heuristic_leaves_a_one_way_door_until_last(reading):
    edges = {"hall": {"door": {"out": 1}, "go": {"room": 1}}, "room": {"go": {"hall": 1}}}
    curriculum = graph(edges, {("hall", "door"): "a", ("room", "go"): "b"})
    lesson = HeuristicTeacher(curriculum, reading).lesson()
    assert [step.action for step in lesson] == ["go", "go", "door"]


def test_two_one_way_doors_are_reported_as_a_dead_end():
    curriculum = graph({0: {"l": {1: 1}, "r": {2: 1}}}, {(0, "l"): "a", (0, "r"): "b"})
    with pytest.raises(InputError, match="dead end"):
        HeuristicTeacher(curriculum).lesson()


@pytest.mark.parametrize("reading", READINGS)
def test_a_protocol_can_ask_for_repeats_in_a_noisy_mdp(reading):
    class ThreeTimes:
        untaught, times = frozenset("x"), 0

        def observe(self, step, shown):
            self.times += len(shown)
            self.untaught = frozenset("x" if self.times < 3 else "")

    edges = {"a": {"go": {"a": 0.5, "b": 0.5}}, "b": {"go": {"a": 1}}}
    lesson = HeuristicTeacher(graph(edges, {("b", "go"): "x"}), reading).lesson(ThreeTimes())
    assert [step.state for step in lesson].count("b") == 3
    assert lesson[-1].state == "b"


def test_a_protocol_that_is_never_content_is_stopped(monkeypatch):
    monkeypatch.setattr(heuristic, "MAX_LESSON_STEPS", 100)
    never = Checklist(frozenset("a"))
    never.observe = lambda step, shown: None
    with pytest.raises(InputError, match="not content after 100 steps"):
        HeuristicTeacher(line(2, {1: "a"})).lesson(never)


def test_the_exact_solver_takes_up_to_64_items():
    marks = {cell: [cell] for cell in range(1, 66)}
    with pytest.raises(InputError, match="over 64 separate items"):
        ExactSolver(line(65, marks))
    del marks[65]
    assert len(ExactSolver(line(64, marks)).lesson()) == 64


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mdp(0, range(50), lambda n, _: {n + 1: 1}), "over 200,000 reachable"),
        (lambda: Mdp(0, "a", lambda *_: {0: 0.5}), "add up to 1"),
        (lambda: ExactSolver(graph({0: {"a": {0: 0.5, 1: 0.5}}})), "deterministic"),
        (lambda: HeuristicTeacher(line(1, {}), "loose"), "Unknown reading"),
        (lambda: HeuristicTeacher(line(1, {})).lesson(Checklist(frozenset("z"))), "shows z"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
