"""What each feedback cost, in expected steps, against the optimal teacher."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from teaching.errors import InputError
from teaching.feedback.decisions import Decision, equipment
from teaching.feedback.optimum.solver import cheapest
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.training import DogTask


class StepScore(NamedTuple):
    optimal_feedback: float
    """What the optimal teacher would have given here."""
    regret: float
    """The expected steps lost against the best order within the slider's reach."""
    out_of_reach: float
    """The expected steps lost because the best order of all was beyond the slider."""


def score_steps(task: DogTask, decisions: Iterable[Decision]) -> list[StepScore]:
    reach, _ = equipment(task)
    scores = []
    for _, option, _, edges, costs, _ in decisions:
        if costs is None:
            raise InputError(f"Regret needs the exact optimum. {why_not_exact(task)}")
        best = cheapest(costs, edges)
        optimal = reach.gentle(edges[best], edges[best + 1])
        given = costs[bisect_right(edges, option) - 1]
        scores.append(StepScore(optimal, given - costs[best], costs[best] - min(costs)))
    return scores
