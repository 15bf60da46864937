"""The literal observer, who takes the walker to be after points and nothing else."""

from functools import cache
from math import exp

from teaching.demonstration.meadow.world import PUBLISHED, RULES, Meadow

DISCOUNT = 0.95
TEMPERATURE = 0.05
LAPSE = 0.05


@cache
def action_values(meadow: Meadow, rule: str) -> list[dict[str, float]]:
    """For each tile, the worth of each move to a walker who knows the rule."""
    points = [meadow.points(rule, tile) for tile in range(len(meadow.tiles))]
    worth = [0.0] * len(points)
    while True:
        values = [
            {move: points[to] + DISCOUNT * worth[to] for move, to in exits.items()}
            for exits in meadow.exits
        ]
        before, worth = worth, [max(each.values(), default=0.0) for each in values]
        if worth == before:
            return values


@cache
def likelihoods() -> list[dict[str, tuple[float, ...]]]:
    """For each tile of the published meadow, how likely each move is under each rule."""
    expected = [list(map(_expected, action_values(PUBLISHED, rule))) for rule in RULES]
    return [
        {move: tuple(under[tile][move] for under in expected) for move in exits}
        for tile, exits in enumerate(PUBLISHED.exits)
    ]


def beliefs(rule: str, route: str) -> list[float]:
    """The observer's belief in the rule: at first, and after each move.

    >>> round(beliefs("ooo", "RRRRR")[-1], 6)
    0.582189
    """
    table, true = likelihoods(), RULES.index(rule)
    odds = [1.0] * len(RULES)
    found = [1 / len(RULES)]
    for tile, move in zip(PUBLISHED.walk(route), route, strict=False):
        odds = [before * likely for before, likely in zip(odds, table[tile][move], strict=True)]
        found.append(odds[true] / sum(odds))
    return found


def _expected(values: dict[str, float]) -> dict[str, float]:
    best = max(values.values(), default=0.0)
    weights = {move: exp((value - best) / TEMPERATURE) for move, value in values.items()}
    total = sum(weights.values())
    return {
        move: (1 - LAPSE) * weight / total + LAPSE / len(weights)
        for move, weight in weights.items()
    }
