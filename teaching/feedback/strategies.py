"""Marks of a teaching strategy, read from the moves and feedback."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from statistics import fmean

from teaching.feedback.garden import HOME, Garden, Move, reachable
from teaching.feedback.learners import NOTCHES, plan
from teaching.feedback.rules.model_based import ModelBased
from teaching.feedback.simulation import Step


def led_away_first(garden: Garden, steps: Iterable[Step]) -> bool:
    """Whether the teacher pushed the dog away from home before ever rewarding a homeward move.

    A push is punishment for a target action or reward for another. It counts only while the dog
    has yet to reach some tile with a target, which is when it can serve to lead it there.
    """
    unvisited = {tile for tile in garden.tiles if garden.targets[tile]} - {garden.start}
    for move, feedback in steps:
        if not unvisited:
            break
        if feedback and (targets := garden.targets[move.tile]):
            if move.action in targets:
                return feedback < 0
            if feedback > 0:
                return True
        unvisited.discard(move.landed)
    return False


def rewarded_positive_cycle(steps: Iterable[Step]) -> bool:
    """Whether the dog ever came back to a tile, without going home, at a net reward."""
    total, total_at = 0, {}
    for move, feedback in steps:
        total_at[move.tile] = total
        total += round((feedback or 0) * NOTCHES)
        if move.landed == HOME or move.ends_day:
            total_at.clear()
        elif total > total_at.get(move.landed, total):
            return True
    return False


def pays_to_circle(garden: Garden, steps: Iterable[Step]) -> bool:
    """Whether a dog that maximised this teacher's feedback would walk in circles for ever.

    This is Ho et al.'s test. Each move earns its mean feedback, or 0 if it was never seen.
    """
    given: dict[tuple[int, int], list[float]] = defaultdict(list)
    for move, feedback in steps:
        given[move.tile, move.action].append(feedback or 0.0)
    planner = _planner(garden)
    mind = planner.newborn(garden)
    for (tile, action), feedbacks in given.items():
        mean = round(fmean(feedbacks), 9)
        mind = planner.learn(mind, Move(tile, action, garden.moves[tile][action]), mean)
    plans = list(map(plan, planner.values(mind)))
    return HOME not in reachable(garden.start, lambda at: [garden.moves[at][a] for a in plans[at]])


@lru_cache(maxsize=16)
def _planner(garden: Garden) -> ModelBased:
    return ModelBased(garden, alpha=1, gamma=0.99)
