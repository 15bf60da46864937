"""A choice model: which account of teaching best explains one person's feedback?

At each step an account approves some of the control's options. The person picks among those by
their own habit of strength, except on a share of steps, their lapse rate, when habit alone picks.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from teaching.feedback.decisions import Decision, equipment
from teaching.feedback.learners import plan
from teaching.feedback.optimum.orders import Order
from teaching.feedback.optimum.solver import cheapest
from teaching.feedback.training import DogTask

ACCOUNTS = {
    "praise": "Praise the target",
    "fix": "Fix the current tile",
    "plan": "Plan ahead optimally",
    "punish": "Punish everything",
    "random": "Random",
}
"""Without `punish`, someone who only ever punishes would pass for a planner."""
TIE = "tie"
VERDICTS = ACCOUNTS | {TIE: "Two or more tie"}
"""What `Fit.best` can be. In some gardens, two accounts approve the very same feedback."""
SMOOTHING = 0.1
"""The share of a habit that is spread evenly over the control."""
LAPSES = np.linspace(0.025, 0.475, 10)
"""The prior on the lapse rate: even from 0 to one half."""


class Fit(NamedTuple):
    best: str
    probabilities: dict[str, float]
    """Each account's posterior probability, from equal priors. `plan` needs an exact optimum."""
    log_evidence: dict[str, float]
    """Each account's log Bayes factor against `random`."""
    lapse: float | None
    """The posterior mean lapse rate under the best account; `None` for `random` or a tie."""


def fit_accounts(task: DogTask, decisions: Sequence[Decision]) -> Fit:
    """Compare the accounts on all the decisions of one person."""
    reach, solution = equipment(task)
    options, neutral = len(reach.options), reach.neutral
    names = [name for name in ACCOUNTS if solution or name != "plan"]
    below = _habit([decision.option for decision in decisions], options)
    ratios: list[float] = []
    for move, option, rungs, edges, costs in decisions:
        if targets := task.garden.targets[move.tile]:
            low, high = (neutral + 1, options) if move.action in targets else (0, neutral)
            ratios.append(1 / (below[high] - below[low]) if low <= option < high else 0.0)
            first, end = _fixing_rungs(rungs, targets, move.action)
            # When the fix is out of reach, any push towards it will do, as for praise.
            if edges[first] < edges[end]:
                low, high = edges[first], edges[end]
            ratios.append(1 / (below[high] - below[low]) if low <= option < high else 0.0)
        else:
            ratios += 1.0, 1.0
        if costs:
            ratios.append(_planning(costs, edges, option, below))
        ratios.append(1 / below[neutral] if option < neutral else 0.0)
    # Each ratio is the chance of the feedback under an account, over its chance at random.
    by_account = np.reshape(ratios, (-1, len(names) - 1, 1))
    by_lapse = np.log(LAPSES + (1 - LAPSES) * by_account).sum(axis=0)
    totals = np.logaddexp.reduce(by_lapse, axis=1)
    evidence = np.append(totals - np.log(len(LAPSES)), 0.0)
    posterior = np.exp(evidence - np.logaddexp.reduce(evidence))
    top, *equals = np.flatnonzero(evidence > evidence.max() - 1e-9)
    # An account that does no better than chance has explained nothing.
    best = "random" if evidence.max() < 1e-9 else TIE if equals else names[top]
    lapse = None if best in ("random", TIE) else np.exp(by_lapse[top] - totals[top]) @ LAPSES
    return Fit(
        best,
        dict(zip(names, posterior.tolist(), strict=True)),
        dict(zip(names, evidence.tolist(), strict=True)),
        None if lapse is None else float(lapse),
    )


def _habit(chosen: list[int], options: int) -> list[float]:
    """The chance of choosing below each option, with this person's strengths and a coin's sign."""
    counts = np.bincount(np.array(chosen, dtype=int), minlength=options)
    weights = (1 - SMOOTHING) * (counts + counts[::-1]) / max(2 * len(chosen), 1)
    return [0.0, *np.cumsum(weights + SMOOTHING / options).tolist()]


@cache
def _fixing_rungs(
    rungs: tuple[Order, ...], targets: frozenset[int], action: int
) -> tuple[int, int]:
    """The rungs that put a target above every other action, or another action below a target."""

    def is_fixed(order: Order) -> bool:
        if action in targets:
            return targets.issuperset(plan(order))
        return order[action] < max(order[target] for target in targets)

    fixed = [rung for rung, order in enumerate(rungs) if is_fixed(order)]
    return fixed[0], fixed[-1] + 1


def _planning(costs: list[float], edges: list[int], option: int, below: list[float]) -> float:
    least = costs[cheapest(costs, edges)]
    if costs[bisect_right(edges, option) - 1] > least:
        return 0.0
    approved = 0.0
    for rung, cost in enumerate(costs):
        if cost == least:
            approved += below[edges[rung + 1]] - below[edges[rung]]
    return 1 / approved
