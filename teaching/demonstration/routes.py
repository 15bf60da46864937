"""Shortest stochastic paths: the least expected steps from every state to a set of goals."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from teaching.demonstration.mdp import Action, Mdp, State

TIE = 1e-9  # Expected lengths closer than this count as equal.


@dataclass(frozen=True)
class Route:
    steps: list[float]  # For each state; infinite where arriving is not certain.
    actions: list[list[int]]  # For each state, all the actions that achieve it.


def shortest_route(mdp: Mdp[State, Action], goals: Collection[int]) -> Route:
    depth, policy = _sure_ways(mdp, goals)
    steps = [float(depth.get(state, inf)) for state in range(len(mdp.states))]
    if mdp.deterministic:
        return Route(steps, _best_actions(mdp, steps, policy))
    while True:
        _evaluate(mdp, policy, steps)
        best = _best_actions(mdp, steps, policy)
        better = {state: best[state][0] for state in policy if policy[state] not in best[state]}
        if not better:
            return Route(steps, best)
        policy.update(better)


def _sure_ways(
    mdp: Mdp[State, Action], goals: Collection[int]
) -> tuple[dict[int, int], dict[int, int]]:
    """The states that can reach a goal for certain, their least steps, and one way to do it."""
    lost: set[int] = set()
    while True:
        depth, policy, queue = dict.fromkeys(goals, 0), {}, list(goals)
        for after in queue:
            for state, action in mdp.arrivals[after]:
                if state in depth:
                    continue
                if lost and any(landing in lost for landing, _ in mdp.outcomes[state][action]):
                    continue
                depth[state], policy[state] = depth[after] + 1, action
                queue.append(state)
        if len(depth) + len(lost) == len(mdp.states):
            return depth, policy
        lost = set(range(len(mdp.states))).difference(depth)


def _evaluate(mdp: Mdp[State, Action], policy: dict[int, int], steps: list[float]) -> None:
    """Write the policy's expected steps into `steps`."""
    # Deterministic lessons never come here, and scipy is slow to import.
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import spsolve

    if not policy:
        return
    place = {state: row for row, state in enumerate(policy)}
    entries = np.array(
        [
            (place[state], place[after], chance)
            for state, action in policy.items()
            for after, chance in mdp.outcomes[state][action]
            if after in place
        ]
    ).reshape(-1, 3)
    rows, columns = entries[:, :2].T.astype(np.intc)
    shape = (len(place), len(place))
    onward: Any = csc_array((entries[:, 2], (rows, columns)), shape=shape, dtype=np.float64)
    solved = spsolve(eye_array(len(place), format="csc") - onward, np.ones(len(place)))
    for state, expected in zip(place, solved.tolist(), strict=True):
        steps[state] = expected


def _best_actions(
    mdp: Mdp[State, Action], steps: list[float], travellers: Collection[int]
) -> list[list[int]]:
    best: list[list[int]] = [[] for _ in steps]
    for state in travellers:
        row = mdp.outcomes[state]
        if mdp.deterministic:
            onward = [steps[outcomes[0][0]] for outcomes in row]
        else:
            onward = [sum(chance * steps[after] for after, chance in ends) for ends in row]
        least = min(onward) * (1 + TIE)
        best[state] = [action for action, cost in enumerate(onward) if cost <= least]
    return best
