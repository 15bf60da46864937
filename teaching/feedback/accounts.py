"""A choice model: which account of teaching best explains one person's feedback?

At each step an account approves some of the control's options. The person picks evenly among
those, except on a share of steps, their lapse rate, when they pick evenly among all.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from teaching.feedback.decisions import Decision, equipment
from teaching.feedback.learners import plan
from teaching.feedback.orders import Order
from teaching.feedback.training import Task

ACCOUNTS = {
    "praise": "Praise the target",
    "fix": "Fix the current tile",
    "plan": "Plan ahead optimally",
    "random": "Random",
}
LAPSES = np.linspace(0.025, 0.475, 10)
"""The prior on the lapse rate: even from 0 to one half."""


class Fit(NamedTuple):
    best: str
    probabilities: dict[str, float]
    """Each account's posterior probability, from equal priors. `plan` needs an exact optimum."""
    log_evidence: dict[str, float]
    """Each account's log Bayes factor against `random`."""
    lapse: float | None
    """The posterior mean lapse rate under the best account; `None` if that is `random`."""


def fit_accounts(task: Task, decisions: Iterable[Decision]) -> Fit:
    """Compare the accounts on all the decisions of one person."""
    reach, solution = equipment(task)
    options, neutral = len(reach.options), reach.neutral
    names = [name for name in ACCOUNTS if solution or name != "plan"]
    ratios: list[float] = []
    for move, option, ladder, edges, costs in decisions:
        if targets := task.garden.targets[move.tile]:
            low, high = (neutral + 1, options) if move.action in targets else (0, neutral)
            praise = options / (high - low) if low <= option < high else 0.0
            fixing = _fixing_rungs(ladder.rungs, targets, move.action)
            if edges[fixing.start] < edges[fixing.stop]:
                # When the fix is out of reach, any push towards it will do, as for praise.
                low, high = edges[fixing.start], edges[fixing.stop]
            ratios += praise, options / (high - low) if low <= option < high else 0.0
        else:
            ratios += 1.0, 1.0
        if costs:
            ratios.append(_planning(costs, edges, option))
    # Each ratio is the chance of the feedback under an account, over its chance at random.
    by_account = np.reshape(ratios, (-1, len(names) - 1, 1))
    by_lapse = np.log(LAPSES + (1 - LAPSES) * by_account).sum(axis=0)
    totals = np.logaddexp.reduce(by_lapse, axis=1)
    evidence = np.append(totals - np.log(len(LAPSES)), 0.0)
    posterior = np.exp(evidence - np.logaddexp.reduce(evidence))
    best = int(evidence.argmax()) if evidence.max() > 1e-9 else len(names) - 1
    lapse = None if names[best] == "random" else np.exp(by_lapse[best] - totals[best]) @ LAPSES
    return Fit(
        names[best],
        dict(zip(names, posterior.tolist(), strict=True)),
        dict(zip(names, evidence.tolist(), strict=True)),
        None if lapse is None else float(lapse),
    )


@cache
def _fixing_rungs(rungs: tuple[Order, ...], targets: frozenset[int], action: int) -> range:
    """The rungs that put a target above every other action, or another action below a target."""

    def is_fixed(order: Order) -> bool:
        if action in targets:
            return targets.issuperset(plan(order))
        return order[action] < max(order[target] for target in targets)

    fixed = [rung for rung, order in enumerate(rungs) if is_fixed(order)]
    return range(fixed[0], fixed[-1] + 1)


def _planning(costs: list[float], edges: list[int], option: int) -> float:
    least, approved, followed = np.inf, 0, False
    for cost, low, high in zip(costs, edges, edges[1:], strict=False):
        if low < high and cost <= least:
            if cost < least:
                least, approved, followed = cost, 0, False
            approved += high - low
            followed = followed or low <= option < high
    return edges[-1] / approved if followed else 0.0
