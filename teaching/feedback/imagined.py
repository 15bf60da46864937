"""What each feedback could have done to a dog, had it been another learner than it was.

Every learner sees the moves and feedback that really happened. This runs on a whole sample, so it
uses floats and takes all of a person's steps at once. `decisions.review` is its exact counterpart.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teaching.feedback.decisions import Decision
from teaching.feedback.garden import HOME, Garden
from teaching.feedback.learners import ActionSignaling, QLearner

Floats = NDArray[np.float64]
Whole = NDArray[np.intp]

TOLERANCE = 1e-11
"""Values this close, for their size, are tied. One that has only decayed still has its sign."""
_FAR = 1e12
_BLANK, _CLOSED = 0, 1
_FIRST_VALUES = (0.0, -1e9)


class Ladders(NamedTuple):
    """By rung, learner and step. A rung is one order of the tile's values."""

    edges: Whole
    """Rung `n` is reached by the control's options from `edges[n]` up to `edges[n + 1]`."""
    orders: Whole
    """Each rung's order, as `order_code` numbers it."""


def order_code(by_action: Iterable[Any]) -> Whole:
    """One number for each order of the actions' values: a ternary digit for each pair of them."""
    code: Any = 0
    for first, second in combinations(by_action, 2):
        gap, slack = first - second, TOLERANCE * abs(first)
        code = 3 * code + (gap >= -slack) + (gap > slack)
    return np.asarray(code)


def imagine(
    garden: Garden,
    learners: Sequence[QLearner | ActionSignaling],
    options: Floats,
    decisions: Sequence[Decision],
) -> Ladders:
    rows, onward = _sources(garden, decisions)
    actions = np.array([decision.move.action for decision in decisions])
    feedbacks = options[[decision.option for decision in decisions]]
    taken = np.arange(len(garden.actions)) == actions[:, None]
    sources = np.array(rows)
    steps = list(zip(sources[taken].tolist(), onward, feedbacks.tolist(), strict=True))
    rules = [_rule(learner) for learner in learners]
    values, neutral = map(np.array, zip(*(_learn(steps, *rule) for rule in rules), strict=True))
    rates = np.array([rate for _, rate, _ in rules])[:, None]

    before = values[:, sources.T].swapaxes(0, 1)
    rivals = np.sort(values[:, sources[~taken].reshape(len(decisions), -1)]).transpose(2, 0, 1)
    # The feedback that would have left the action level with each rival.
    level, slack = (rivals - neutral) / rates, TOLERANCE * (abs(rivals) + abs(neutral))
    edges = np.zeros((2 * len(garden.actions), *neutral.shape), np.intp)
    edges[1:-1:2] = options.searchsorted(level - slack)
    edges[2:-1:2] = options.searchsorted(level + slack, "right")
    edges[-1] = len(options)
    # Between two tied rivals there is no room.
    edges[3:-1:2] = np.maximum(edges[3:-1:2], edges[2:-2:2])
    heights = np.empty(edges[1:].shape)
    heights[0], heights[1::2], heights[-1] = -_FAR, rivals, _FAR
    heights[2:-1:2] = (rivals[:-1] + rivals[1:]) / 2
    outcomes = [np.where(*each) for each in zip(taken.T, repeat(heights), before)]
    return Ladders(edges, order_code(outcomes))


def as_reviewed(garden: Garden, decisions: Sequence[Decision]) -> Ladders:
    """The ladders of the dog's real learner, whatever it is."""
    rungs = 2 * len(garden.actions) - 1
    edges = [(each.edges + each.edges[-1:] * rungs)[: rungs + 1] for each in decisions]
    orders = [(each.rungs * rungs)[:rungs] for each in decisions]
    return Ladders(np.array(edges).T[:, None], order_code(np.array(orders).T)[:, None])


def _rule(learner: QLearner | ActionSignaling) -> tuple[float, float, float]:
    """The weights of the old value, the feedback and the next tile's best value."""
    if isinstance(learner, ActionSignaling):
        return 1, 1, 0
    return 1 - learner.alpha, learner.alpha, learner.alpha * learner.gamma


def _sources(
    garden: Garden, decisions: Sequence[Decision]
) -> tuple[list[list[int]], list[list[int]]]:
    """For the tile left and the tile reached, where each value stands in `_learn`'s list."""
    actions = range(len(garden.actions))
    newborn = [[_BLANK if each in legal else _CLOSED for each in actions] for legal in garden.legal]
    rows, onward, table = [], [], newborn.copy()
    for place, decision in enumerate(decisions, len(_FIRST_VALUES)):
        tile, action, landed, _, _ = decision.move
        if decision.is_first:
            table = newborn.copy()
        rows.append(table[tile])
        onward.append([_BLANK] if landed == HOME else table[landed])
        table[tile] = table[tile].copy()
        table[tile][action] = place
    return rows, onward


def _learn(
    steps: Sequence[tuple[int, list[int], float]], keep: float, rate: float, foresight: float
) -> tuple[list[float], list[float]]:
    """The first values and then the one that each step writes; and each as it would be for 0."""
    values, neutrals = list(_FIRST_VALUES), []
    read = values.__getitem__
    for old, onward, feedback in steps:
        future = foresight and foresight * max(map(read, onward))
        neutrals.append(neutral := keep * values[old] + future)
        value = neutral + rate * feedback
        values.append(0.0 if feedback and -TOLERANCE < value < TOLERANCE else value)
    return values, neutrals
