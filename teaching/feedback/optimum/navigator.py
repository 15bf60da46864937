"""Teachers that go by the map, for tasks that have no exact solution."""

import math
from collections.abc import Collection
from functools import cache
from typing import Any

from teaching.feedback.garden import MAX_TILES, Garden, Move
from teaching.feedback.learners import plan
from teaching.feedback.optimum.reach import Reach
from teaching.feedback.optimum.teacher import Teacher
from teaching.feedback.training import DogTask, Feedback
from teaching.progress import checkpoint

STYLES = ((1, 0), (1, 1), (2, 1), (3, 1), (MAX_TILES, 1))
"""The settings of `steering_teacher` that are worth a try, from most cautious to boldest."""


def fixing_teacher(task: DogTask) -> Teacher:
    """Makes the target the plan on the tile just left, and thinks no further."""
    reach = Reach(task)
    return lambda mind, move: _favour(reach, mind, move, task.garden.targets[move.tile])


def praising_teacher(task: DogTask, rewards: bool = True) -> Teacher:
    """Punishes a wrong move in full. It rewards a target in full, or else only going home."""
    worst, best = min(task.feedbacks[0], 0.0), max(task.feedbacks[-1], 0.0)

    def teach(mind: Any, move: Move) -> Feedback:
        if not (targets := task.garden.targets[move.tile]):
            return 0.0
        if move.action not in targets:
            return worst
        return best if rewards or move.went_home else 0.0

    return teach


def steering_teacher(task: DogTask, spacing: int, near: int) -> Teacher:
    """Leads the dog to the most remote untaught tile, and teaches the way home from there.

    A tile on the dog's way to that goal points to the goal. In case the dog strays, so does one
    tile in every `spacing` behind it, until it is less than `near` moves from the goal.
    """
    garden, reach = task.garden, Reach(task)
    detours = Routes(garden, {}).detours()
    routes = Routes(garden, detours)
    lessons = sorted(detours, key=lambda tile: (-detours[tile], len(routes(garden.start, tile))))

    def wanted(mind: Any, move: Move) -> Collection[int]:
        rows, tile, targets = task.learner.values(mind), move.tile, garden.targets[move.tile]
        untaught = (other for other in lessons if not garden.is_taught(other, plan(rows[other])))
        goal = next((other for other in untaught if other != tile), None)
        if goal is None:
            return targets
        ahead, onward = routes(garden.standing(move.landed), goal), routes(tile, goal)
        is_backstop = (
            len(ahead) >= near
            and len(onward) % spacing == 0
            and tile in routes(garden.start, goal)
            and detours[goal] > detours.get(tile, -1)
        )
        return onward[tile] if tile in ahead or is_backstop or not targets else targets

    def teach(mind: Any, move: Move) -> Feedback:
        return _favour(reach, mind, move, wanted(mind, move))

    return teach


def _favour(reach: Reach, mind: Any, move: Move, wanted: Collection[int]) -> float:
    """Gentle feedback that puts the action taken on its proper side, or the best try at it."""
    row = reach.learner.values(mind)[move.tile]
    praised = move.action in wanted
    others = [action for action in reach.legal[move.tile] if (action in wanted) != praised]
    if not others:
        return 0.0
    _, level, above, end = reach.edges(mind, move, [max(others, key=row.__getitem__)])
    return reach.gentle(min(above, end - 1), end) if praised else reach.gentle(0, max(level, 1))


class Routes:
    """The cheapest ways through a garden, where a move against a target counts double.

    A tile as `remote` as the goal is taught before it, so a route avoids undoing that lesson.
    """

    def __init__(self, garden: Garden, remote: dict[int, int]) -> None:
        self.garden, self.remote = garden, remote
        self._route = cache(self._find_route)
        self._costs = cache(self._find_costs)

    def __call__(self, source: int, goal: int) -> dict[int, tuple[int, ...]]:
        """Each tile on the way, with the actions that lead on from it."""
        return self._route(source, goal)

    def detours(self) -> dict[int, int]:
        """How many tiles must be mistaught to lead the dog from the start to each target."""
        garden = self.garden
        routes = {goal: self(garden.start, goal) for goal in garden.tiles if garden.targets[goal]}
        return {
            goal: sum(not garden.is_taught(tile, onward[:1]) for tile, onward in route.items())
            for goal, route in routes.items()
        }

    def _find_route(self, tile: int, goal: int) -> dict[int, tuple[int, ...]]:
        route = {}
        while tile != goal:
            route[tile] = plan([-cost for cost in self._costs(goal)[tile]])
            tile = self.garden.standing(self.garden.moves[tile][route[tile][0]])
        return route

    def _find_costs(self, goal: int) -> list[list[float]]:
        checkpoint()
        garden = self.garden
        left = [0 if tile == goal else math.inf for tile in garden.tiles]
        tolls = [
            [self._toll(tile, action, goal) for action in range(len(garden.actions))]
            for tile in garden.tiles
        ]
        while True:
            costs = [
                [toll + left[garden.standing(to)] for toll, to in zip(row, moves, strict=True)]
                for row, moves in zip(tolls, garden.moves, strict=True)
            ]
            improved = [min(known, *row) for known, row in zip(left, costs, strict=True)]
            if improved == left:
                return costs
            left = improved

    def _toll(self, tile: int, action: int, goal: int) -> int:
        if self.garden.is_taught(tile, [action]):
            return 1
        return 2 * MAX_TILES if self.remote.get(tile, -1) >= self.remote.get(goal, 0) else 2
