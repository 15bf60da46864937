"""What the brain scanner shows: now, and for any feedback that the teacher might give."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from teaching.feedback.garden import Move
from teaching.feedback.learners import Learner, plan

Knot = tuple[int, Sequence[float], tuple[int, ...]]
"""A slider position, with the tile's values and plan there."""


class TilePreview(TypedDict):
    """Between two knots the values run in a straight line and the plan is the left knot's."""

    tile: int
    knots: list[Knot]


class Scan(TypedDict):
    values: list[Sequence[float]]
    plans: list[tuple[int, ...]]
    preview: list[TilePreview]
    probabilities: NotRequired[bool]


def scan(
    learner: Learner[Any], mind: Any, move: Move | None = None, positions: Sequence[int] = ()
) -> Scan:
    """The scanner for this mind. With a move, it also previews feedback for that move.

    It previews the whole slider, or else only the `positions` of some buttons.
    """
    rows = learner.values(mind)
    reading: Scan = {
        "values": list(map(learner.shown, rows)),
        "plans": list(map(plan, rows)),
        "preview": _preview(learner, mind, move, positions) if move else [],
    }
    if learner.shows_probabilities:
        reading["probabilities"] = True
    return reading


def _preview(
    learner: Learner[Any], mind: Any, move: Move, positions: Sequence[int]
) -> list[TilePreview]:
    positions = positions or learner.knots(mind, move)
    previews: list[TilePreview] = []
    for tile, rows in learner.outlook(mind, move, positions).items():
        knots = zip(positions, map(learner.shown, rows), map(plan, rows), strict=True)
        previews.append({"tile": tile, "knots": list(knots)})
    return previews
