"""Each feedback that a person gave, beside everything else that they could have given."""

from collections.abc import Iterable
from typing import NamedTuple

from teaching.feedback.baselines import per_task
from teaching.feedback.garden import Move
from teaching.feedback.optimal import why_not_exact
from teaching.feedback.orders import Ladder, ladder, order_of
from teaching.feedback.reach import Reach
from teaching.feedback.simulation import Step
from teaching.feedback.solver import Solution, solve
from teaching.feedback.training import Task


class Decision(NamedTuple):
    move: Move
    option: int
    """The feedback given, as a place in `Reach.options`."""
    ladder: Ladder
    edges: list[int]
    """Rung `n` of the ladder is reached by the options from `edges[n]` up to `edges[n + 1]`."""
    costs: list[float] | None
    """The expected steps left after each rung; `None` if the task has no exact solution."""


@per_task
def equipment(task: Task) -> tuple[Reach, Solution | None]:
    return Reach(task), None if why_not_exact(task) else solve(task.garden, task.epsilon)


def review(task: Task, steps: Iterable[Step]) -> list[Decision]:
    """Go through one dog's moves and feedback, in order from its first."""
    reach, solution = equipment(task)
    learner = task.learner
    mind = learner.newborn(task.garden)
    decisions = []
    for move, given in steps:
        feedback = given or 0.0
        orders = [order_of(row) for row in learner.values(mind)]
        places = ladder(orders[move.tile], move.action)
        edges = reach.edges(mind, move, places.rivals)
        costs = solution.costs(orders, move) if solution else None
        decisions.append(Decision(move, reach.number[feedback], places, edges, costs))
        mind = learner.learn(mind, move, feedback)
    return decisions
