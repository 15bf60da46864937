"""Teachers that steer by a map, for tasks that have no exact solution."""

from collections.abc import Collection
from functools import cache
from typing import Any

from teaching.feedback.garden import Garden, Move
from teaching.feedback.learners import plan
from teaching.feedback.optimal import Teacher
from teaching.feedback.reach import Reach
from teaching.feedback.training import Feedback, Task

DETOUR = 3
"""About how many more steps a move costs when its tile must be mistaught and then put right."""


def fixing_teacher(task: Task) -> Teacher:
    """Makes the target the plan on the tile just left, and thinks no further."""
    reach = Reach(task)

    def teach(mind: Any, move: Move) -> Feedback:
        targets = task.garden.targets[move.tile]
        return _favour(reach, mind, move, targets) if targets else 0.0

    return teach


def steering_teacher(task: Task) -> Teacher:
    """Leads the dog to the most remote untaught tile, and teaches the way back from there."""
    garden, reach = task.garden, Reach(task)
    costs = cache(lambda goal: _route_costs(garden, goal))
    detours = {tile: _detours(garden, tile) for tile in garden.tiles if garden.targets[tile]}
    lessons = sorted(detours, key=lambda tile: (-detours[tile], min(costs(tile)[garden.start])))

    def teach(mind: Any, move: Move) -> Feedback:
        rows = task.learner.values(mind)
        untaught = (tile for tile in lessons if not garden.is_taught(tile, plan(rows[tile])))
        goal = next(untaught, move.tile)
        wanted: Collection[int] = garden.targets[move.tile]
        if goal != move.tile:
            wanted = plan([-cost for cost in costs(goal)[move.tile]])
        return _favour(reach, mind, move, wanted)

    return teach


def _favour(reach: Reach, mind: Any, move: Move, wanted: Collection[int]) -> float:
    """The gentlest feedback that puts the action taken on its proper side, or the best try."""
    row = reach.learner.values(mind)[move.tile]
    praised = move.action in wanted
    others = [action for action in range(len(row)) if (action in wanted) != praised]
    if not others or not wanted:
        return 0.0
    _, level, above, end = reach.edges(mind, move, [max(others, key=row.__getitem__)])
    return reach.gentlest(min(above, end - 1), end) if praised else reach.gentlest(0, max(level, 1))


def _detours(garden: Garden, goal: int) -> float:
    """The fewest moves against a target that take the dog from the start to this tile."""
    if goal == garden.start:
        return 0
    return min(_route_costs(garden, goal, step=0, detour=1)[garden.start])


def _route_costs(
    garden: Garden, goal: int, step: int = 1, detour: int = DETOUR
) -> list[list[float]]:
    """For each tile and action, the cost of the cheapest route to the goal that begins so."""
    left = [0 if tile == goal else float("inf") for tile in garden.tiles]
    while True:
        costs = [
            [
                step + detour * (not garden.is_taught(tile, [action])) + left[garden.standing(to)]
                for action, to in enumerate(garden.moves[tile])
            ]
            for tile in garden.tiles
        ]
        improved = [min(known, *row) for known, row in zip(left, costs, strict=True)]
        if improved == left:
            return costs
        left = improved
