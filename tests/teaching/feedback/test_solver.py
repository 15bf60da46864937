from itertools import product

import pytest

from teaching.feedback.garden import HOME, corridor, from_drawing
from teaching.feedback.optimum.orders import every_order, ladder, order_of
from teaching.feedback.optimum.solver import count_states, solve
from tests.support.dogs import LEFT, RIGHT, SQUARE, step

TIE, PREFERS_LEFT, PREFERS_RIGHT = (0, 0), (1, 0), (0, 1)


@pytest.mark.parametrize(
    ("tiles", "epsilon", "steps"),
    [
        (4, 0.1, 8.632964),
        (4, 0, 8.25),
        (4, 0.05, 8.436226),
        (4, 0.2, 9.0),
        (2, 0.1, 2.526316),
        (3, 0.1, 5.105263),
        (5, 0.1, 11.778596),
        (6, 0.1, 15.182397),
    ],
)
def test_the_optimum_matches_independently_computed_values(tiles, epsilon, steps):
    assert solve(corridor(tiles), epsilon).expected_steps == pytest.approx(steps, abs=6e-7)


@pytest.mark.parametrize(
    ("action", "steps"),
    [(RIGHT, [8.159280, 8.632964, 9.106648]), (LEFT, [7.440251, 7.789875, 7.106648])],
)
def test_steps_left_after_the_first_feedback_match_independently_computed_values(action, steps):
    solution = solve(corridor(), 0.1)
    elsewhere = solution.place([TIE] * 4) - solution.offsets[3][TIE]
    costs = solution.costs(elsewhere, step(3, action), [PREFERS_LEFT, TIE, PREFERS_RIGHT])
    assert costs == pytest.approx(steps, abs=6e-7)


@pytest.mark.parametrize("tiles", [1, 2, 5])
def test_with_only_squirrels_the_optimum_is_a_random_walk_to_the_far_end(tiles):
    # Reaching tile 0 takes n(n - 1) steps on average, and one more teaches it.
    assert solve(corridor(tiles), 1).expected_steps == pytest.approx(tiles * (tiles - 1) + 1)


def plain_value_iteration(garden, epsilon, sweeps):
    """Every order on every tile, with no grouping and no arrays."""
    count = len(garden.actions)

    def best(order):
        return {action for action in range(count) if order[action] == max(order)}

    def outcomes(tile, orders):
        greedy = best(orders[tile])
        for action, way in product(range(count), repeat=2):
            chance = epsilon / count + (1 - epsilon) * (action in greedy) / len(greedy)
            chance *= 1 - garden.slip if way == action else garden.slip / (count - 1)
            landed, row, offers = garden.moves[tile][way], list(orders[tile]), set()
            for row[action] in [half / 2 for half in range(-1, 2 * count)]:
                after = (*orders[:tile], order_of(row), *orders[tile + 1 :])
                offers.add((garden.start if landed == HOME else landed, after))
            yield chance, offers

    newborn = garden.start, ((0,) * count,) * len(garden.tiles)
    table, frontier = {}, [newborn]
    while frontier:
        tile, orders = state = frontier.pop()
        if state not in table and any(
            targets and not best(order) <= targets
            for order, targets in zip(orders, garden.targets, strict=True)
        ):
            table[state] = [outcome for outcome in outcomes(tile, orders) if outcome[0]]
            frontier += [offer for _, offers in table[state] for offer in offers]
    left = {}
    for _, (state, options) in product(range(sweeps), table.items()):
        left[state] = 1 + sum(p * min(left.get(o, 0) for o in offers) for p, offers in options)
    return left[newborn]


@pytest.mark.parametrize(
    ("garden", "epsilon"),
    [
        (corridor(4, start=1, slip=0.2), 0.3),
        (corridor(3, start=0), 0),
        (from_drawing("H < S ."), 0.1),
        (from_drawing("H \n S^", slip=0.3), 0.2),
    ],
)
def test_the_solver_agrees_with_plain_value_iteration(garden, epsilon):
    expected = plain_value_iteration(garden, epsilon, sweeps=120)
    assert solve(garden, epsilon).expected_steps == pytest.approx(expected, abs=1e-6)


def test_tiles_that_the_dog_cannot_reach_change_nothing():
    walled = from_drawing(". . # > > > S> H . .")
    assert count_states(walled) == count_states(corridor()) == 324
    assert solve(walled, 0.1).expected_steps == solve(corridor(), 0.1).expected_steps


@pytest.mark.parametrize("garden", [corridor(), corridor(5, 2, 0.2), SQUARE])
def test_the_share_trained_by_each_step_adds_up_to_the_expected_steps(garden):
    solution = solve(garden, 0.1)
    curve = solution.trained_by_step(300)
    assert curve == sorted(curve)
    assert 1 + sum(1 - share for share in curve) == pytest.approx(solution.expected_steps, abs=1e-5)


def test_four_actions_have_75_orders_and_a_ladder_climbs_past_each_rival():
    assert (len(every_order(2)), len(every_order(4))) == (3, 75)
    rivals, rungs = ladder((2, 0, 1, 1), 0)
    assert rivals == (1, 3)
    assert rungs == ((0, 1, 2, 2), (0, 0, 1, 1), (1, 0, 2, 2), (1, 0, 1, 1), (2, 0, 1, 1))
