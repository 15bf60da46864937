"""What a route in the published meadow did, beside the best showing of its length."""

from collections import Counter
from math import log2
from typing import NamedTuple

from teaching.demonstration.meadow.observer import beliefs
from teaching.demonstration.meadow.showing import TOLERANCE, best_showing, fewest_dangers
from teaching.demonstration.meadow.world import COLOURS, PUBLISHED


class Scores(NamedTuple):
    best_belief: float | None
    """`None` if the route is shorter than any safest one."""
    shortfall: float | None
    """Only a route that enters needless dangers, or never ends, can fall below 0."""
    needless_dangers: int
    revisits: int
    colours: int
    """How many of the three it entered."""
    colour_share: float
    """Of its steps."""
    colour_entropy: float
    """Of its steps on the three colours, in bits."""


def score_route(rule: str, route: str) -> Scores:
    tiles, best = PUBLISHED.walk(route), best_showing(rule, len(route))
    gap = best and best.belief - beliefs(rule, route)[-1]
    entered = Counter(PUBLISHED.grounds[tile] for tile in tiles[1:])
    counts = [entered[colour] for colour in COLOURS.values() if entered[colour]]
    dangers = sum(PUBLISHED.points(rule, tile) < 0 for tile in tiles[1:])
    return Scores(
        best_belief=best.belief if best else None,
        shortfall=0.0 if gap and abs(gap) <= TOLERANCE else gap,
        needless_dangers=max(0, dangers - fewest_dangers(rule)),
        revisits=len(tiles) - len(set(tiles)),
        colours=len(counts),
        colour_share=sum(counts) / len(route),
        colour_entropy=sum(count / sum(counts) * log2(sum(counts) / count) for count in counts),
    )
