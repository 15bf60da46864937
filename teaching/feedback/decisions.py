"""Each feedback that a person gave, beside everything else that they could have given."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from teaching.errors import InputError
from teaching.feedback.baselines import per_task
from teaching.feedback.garden import Move
from teaching.feedback.optimum.orders import Order, ladder, order_of
from teaching.feedback.optimum.reach import Reach
from teaching.feedback.optimum.solver import Solution, solve
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.simulation import Step
from teaching.feedback.training import DogTask


class Decision(NamedTuple):
    move: Move
    option: int
    """The feedback given, as a place in `Reach.options`."""
    rungs: tuple[Order, ...]
    """The orders that feedback could make on this tile, from punishment up to reward."""
    edges: list[int]
    """Rung `n` is reached by the options from `edges[n]` up to `edges[n + 1]`."""
    costs: list[float] | None
    """The expected steps left after each rung; `None` if the task has no exact solution."""
    is_first: bool = False
    """Whether the dog was new."""


@per_task
def equipment(task: DogTask) -> tuple[Reach, Solution | None]:
    return Reach(task), None if why_not_exact(task) else solve(task.garden, task.epsilon)


def review(task: DogTask, steps: Iterable[Step]) -> list[Decision]:
    """Go through one dog's moves and feedback, in order from its first."""
    reach, solution = equipment(task)
    learner = task.learner
    mind = learner.newborn(task.garden)
    orders = [order_of(row) for row in learner.values(mind)]
    place = solution.place(orders) if solution else 0
    decisions: list[Decision] = []
    for move, given in steps:
        feedback, tile, costs = given or 0.0, move.tile, None
        option = reach.number.get(feedback)
        if option is None:
            raise InputError(f"This task's control cannot give the feedback {given}.")
        order = orders[tile] if solution else order_of(learner.values(mind)[tile])
        rivals, rungs = ladder(order, move.action)
        edges = reach.edges(mind, move, rivals)
        if solution:
            # The paper's learners change one order, to the rung that the feedback lands on.
            orders[tile], offsets = rungs[bisect_right(edges, option) - 1], solution.offsets[tile]
            place -= offsets[order]
            costs = solution.costs(place, move, rungs)
            place += offsets[orders[tile]]
        decisions.append(Decision(move, option, rungs, edges, costs, not decisions))
        mind = learner.learn(mind, move, feedback)
    return decisions
