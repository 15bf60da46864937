"""The best showing: the route that leaves the observer surest of the true rule.

It reaches the goal within a number of steps, and enters no more dangerous tiles than it must.
Each move adds to the log odds of every wrong rule against the true one, and the best route ends
with the least sum of odds. The search goes a step at a time. It drops a route that another has
matched, or that could not win even if the rest of the way went as well as it can.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teaching.demonstration.meadow.observer import beliefs, likelihoods
from teaching.demonstration.meadow.world import MOVES, PUBLISHED, RULES
from teaching.progress import checkpoint

TOLERANCE = 1e-6
"""No route gives a belief that is higher by more than this."""
FIRST_GUESSES = 30
"""How many routes a first, rough search keeps, to give the full one a result to beat."""
WRONG = len(RULES) - 1
RULED_OUT = -1e4
"""Log odds that no route can bring back."""

_PARTS = [*combinations(range(WRONG), 1), *combinations_with_replacement(range(WRONG), 5)]
_BLENDS = np.array([np.bincount(each, minlength=WRONG) / len(each) for each in _PARTS]).T
"""Weights on the wrong rules, in columns: each alone, and then every mixture in fifths."""
_ENTROPIES = -(_BLENDS * np.log(np.where(_BLENDS, _BLENDS, 1))).sum(axis=0)

Floats = NDArray[np.float64]


class Showing(NamedTuple):
    route: str
    belief: float


class _Graph(NamedTuple):
    """A node is a tile and the dangerous tiles entered so far. The last node is a dead end."""

    onward: NDArray[np.intp]
    """By node and move."""
    evidence: Floats
    """By node, move and wrong rule."""
    goal: int


@cache
def best_showing(rule: str, steps: int) -> Showing | None:
    """`None` if no such route is that short.

    >>> best_showing("oox", 7).route, best_showing("oox", 5)
    ('RURRRRD', None)
    """
    return _bettered(best_showing(rule, steps - 1), rule, steps) if steps else None


def _bettered(best: Showing | None, rule: str, steps: int) -> Showing | None:
    """The best route of just so many steps, if it beats `best`."""
    rivals, width = np.full(WRONG, True), FIRST_GUESSES
    while (to_beat := 1 / best.belief - 1 - TOLERANCE if best else np.inf) > 0:
        route = _search(rule, steps, rivals, to_beat, width)
        if route and (not best or beliefs(rule, route)[-1] > best.belief):
            best = Showing(route, beliefs(rule, route)[-1])
        if width and best:
            # Wrong rules with no real chance would multiply the routes to keep. Leaving them out
            # only flatters a route, so if none wins without them, none wins with them.
            rivals, width = _odds(rule, best.route) > TOLERANCE, 0
        elif route and (overlooked := _odds(rule, route) * ~rivals).sum() > TOLERANCE / 2:
            rivals[overlooked.argmax()] = True
        else:
            break
    return best


@cache
def fewest_dangers(rule: str) -> int:
    """How many dangerous tiles lie on the safest way to the goal."""
    fewest = {PUBLISHED.start: 0}
    for _ in PUBLISHED.tiles:
        for tile, count in list(fewest.items()):
            for to in PUBLISHED.exits[tile].values():
                there = count + (PUBLISHED.points(rule, to) < 0)
                fewest[to] = min(there, fewest.get(to, there))
    return fewest[PUBLISHED.goal]


@cache
def _graph(rule: str) -> _Graph:
    tiles, true, allowed = len(PUBLISHED.tiles), RULES.index(rule), fewest_dangers(rule)
    dead_end = tiles * (allowed + 1)
    onward = np.full((dead_end + 1, len(MOVES)), dead_end)
    evidence = np.zeros((*onward.shape, WRONG))
    for node in range(dead_end):
        entered, tile = divmod(node, tiles)
        for move, to in PUBLISHED.exits[tile].items():
            logs, way = np.log(likelihoods()[tile][move]), (node, list(MOVES).index(move))
            onward[way] = min((entered + (PUBLISHED.points(rule, to) < 0)) * tiles + to, dead_end)
            evidence[way] = np.delete(logs - logs[true], true)
    return _Graph(onward, evidence, allowed * tiles + PUBLISHED.goal)


@cache
def _prospects(rule: str, steps: int) -> Floats:
    """By node and blend: the least evidence on any way to the goal of just so many steps."""
    onward, evidence, goal = _graph(rule)
    if steps:
        return np.asarray((evidence @ _BLENDS + _prospects(rule, steps - 1)[onward]).min(axis=1))
    arrived = np.full((len(onward), _BLENDS.shape[1]), np.inf)
    arrived[goal] = 0
    return arrived


def _hopes(odds: Floats, prospects: Floats, blends: NDArray[np.bool_]) -> Floats:
    """A floor under each route's final sum of odds.

    The log of that sum is at least any blend of the log odds, plus the blend's entropy (Gibbs).
    """
    least = odds @ _BLENDS[:, blends] + prospects
    one_by_one = np.exp(least[:, :WRONG]).sum(axis=1)
    return np.asarray(np.maximum(one_by_one, np.exp((least + _ENTROPIES[blends]).max(axis=1))))


def _odds(rule: str, route: str) -> Floats:
    onward, evidence, _ = _graph(rule)
    node, odds = PUBLISHED.start, np.zeros(WRONG)
    for move in map(list(MOVES).index, route):
        node, odds = onward[node, move], odds + evidence[node, move]
    return np.exp(odds)


def _search(
    rule: str, steps: int, rivals: NDArray[np.bool_], to_beat: float, width: int
) -> str | None:
    """The best route of just so many steps, if the rivals' odds come to less than `to_beat`.

    With a `width`, only so many routes are kept at each step, and the best may be missed.
    """
    onward, evidence, _ = _graph(rule)
    nodes, odds = np.array([PUBLISHED.start]), np.where(rivals, 0, RULED_OUT)[None]
    blends = ~_BLENDS[~rivals].any(axis=0) | (np.arange(len(_PARTS)) < WRONG)
    history = []
    for left in reversed(range(steps)):
        checkpoint()
        nodes, odds = onward[nodes].ravel(), (odds[:, None] + evidence[nodes]).reshape(-1, WRONG)
        hopes = _hopes(odds, _prospects(rule, left)[:, blends][nodes], blends)
        kept = np.flatnonzero(hopes < to_beat)
        if not len(kept):
            return None
        kept = kept[np.argsort(hopes[kept], kind="stable")]
        kept = kept[_unmatched(nodes[kept], odds[kept][:, rivals])][: width or None]
        history.append(kept)
        nodes, odds = nodes[kept], odds[kept]
    route, index = "", 0
    for kept in reversed(history):
        index, move = divmod(int(kept[index]), len(MOVES))
        route = list(MOVES)[move] + route
    return route


def _unmatched(nodes: NDArray[Any], odds: Floats) -> NDArray[np.bool_]:
    """The routes that no earlier one to their node matches against every rival."""
    found = np.full(len(nodes), True)
    for node in np.unique(nodes):
        here = np.flatnonzero(nodes == node)
        matches = np.tri(len(here), k=-1, dtype=bool)
        for column in odds[here].T:
            matches &= column[:, None] >= column - 1e-10
        found[here] = ~matches.any(axis=1)
    return found
