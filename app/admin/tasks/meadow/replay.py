"""A route's replay: each move, the observer's belief after it, and the best showing."""

from collections.abc import Sequence

from app.admin.tasks.remarks import Remarks, StepColumn
from teaching.demonstration.meadow.observer import beliefs
from teaching.demonstration.meadow.task import Walk
from teaching.demonstration.meadow.world import MOVES, dangerous
from teaching.tasks.play import Play


def describe(moments: Sequence[Play]) -> Remarks:
    meadow, rule, part, _, route = moments[-1].state
    entered = meadow.walk(route)[1:]
    points = [f"{meadow.points(rule, tile)}".replace("-", "−") for tile in entered]
    columns = [
        StepColumn("move", "Move", [MOVES[move] for move in route]),
        StepColumn("ground", "Onto", [meadow.grounds[tile] for tile in entered]),
        StepColumn("points", "Points", points, True),
    ]
    if part != "told":
        hidden = " and ".join(dangerous(rule)) or "none"
        return Remarks(columns, note=f"The dangerous colours, which were not named: {hidden}.")
    believed = [f"{each:.3f}" for each in beliefs(rule, route)[1:]]
    return Remarks([*columns, StepColumn("belief", "Belief", believed, True, "Observer’s belief")])


def review(moments: Sequence[Play]) -> Remarks:
    from teaching.demonstration.meadow.showing import best_showing

    walk: Walk = moments[-1].state
    if walk.part != "told" or not moments[-1].is_over:
        return Remarks()
    if (best := best_showing(walk.rule, len(walk.route))) is None:
        return Remarks(note="No route this short keeps to the safest way, so none is compared.")
    return Remarks(
        total=f"Shortfall {best.belief - beliefs(walk.rule, walk.route)[-1]:z.3f}",
        note=(
            f"The best showing of at most {len(walk.route)} steps, drawn under the meadow, leaves "
            f"the observer with a belief of {best.belief:.3f} in the true rule."
        ),
        data=best.route,
    )
