"""Two marks of a teaching strategy, read from one dog's moves and feedback."""

from collections.abc import Iterable

from teaching.feedback.garden import HOME, Garden
from teaching.feedback.learners import NOTCHES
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
