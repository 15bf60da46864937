"""The optimal teacher: the solved teaching MDP, turned into real feedback."""

from collections.abc import Callable
from typing import Any

from teaching.feedback.days import DaysTask
from teaching.feedback.garden import Move
from teaching.feedback.optimum.orders import ladder, order_of
from teaching.feedback.optimum.reach import PAPER_LEARNERS, Reach
from teaching.feedback.optimum.solver import MAX_STATES, count_states, solve
from teaching.feedback.training import SLIDER, DogTask, Feedback

Teacher = Callable[[Any, Move], Feedback]
"""Answers a move, given the dog's mind. Like a participant, it never sees the seed."""


def why_not_exact(task: DogTask, max_states: int = MAX_STATES) -> str | None:
    """Why this task has no exact optimum, and so no regret; `None` if it has."""
    if isinstance(task, DaysTask):
        return "Training in days has a fixed length, so there are no steps to minimise."
    if type(task.learner) not in PAPER_LEARNERS:
        return "Theorem 1 covers Q-learning and Action Signaling, and this learner is neither."
    if task.random_moves != "any" or not task.garden.bumps:
        return "The solver covers only dogs whose random moves can go any way."
    if task.feedbacks != SLIDER:
        return "Theorem 1 needs feedback that can set any order of the values, and buttons cannot."
    if (states := count_states(task.garden)) > max_states:
        size = f"{states:,}" if states < 10**9 else f"about 10^{len(str(states)) - 1}"
        return f"This garden has {size} teaching states, and the solver's limit is {max_states:,}."
    return None


def planning_teacher(task: DogTask) -> Teacher:
    """Gives gentle feedback that makes the best order within its reach.

    Gentle, because a large value can put the best order out of reach later. It is the optimal
    teacher unless `why_not_exact` objects, and needs a garden within `MAX_STATES`.
    """
    solution, reach = solve(task.garden, task.epsilon), Reach(task)

    def teach(mind: Any, move: Move) -> Feedback:
        orders = [order_of(row) for row in task.learner.values(mind)]
        edges = reach.edges(mind, move, ladder(orders[move.tile], move.action).rivals)
        best = solution.choose(orders, move, edges)
        return reach.gentle(edges[best], edges[best + 1])

    return teach
