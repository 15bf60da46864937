"""A dog's condition in a few words."""

from teaching.feedback.settings import Condition

SCANNERS = {"live": "live scanner", "after": "scanner after feedback", "hidden": "no scanner"}


def traits(condition: Condition, notable: dict[str, str]) -> list[str]:
    """Its learner, and whatever else sets it apart."""
    garden = condition.garden.build()
    columns, rows = garden.size
    shape = f"{columns}×{rows} grid" if rows > 1 else f"{len(garden.tiles)} tiles"
    words = {
        "garden": f"{shape}, slip {garden.slip:g}" if garden.slip else shape,
        "epsilon": f"ε {condition.epsilon:g}",
        "scanner": SCANNERS[condition.scanner],
        "control": condition.control,
        "labels": "labelled" if condition.labels else "",
        "show_targets": "shown targets" if condition.show_targets else "hidden targets",
        "squirrels": "squirrels" if condition.squirrels else "no squirrels",
        "learner": "",
    }
    if days := condition.in_days:
        words |= {"days": "", "max_steps": f"{days.count} days of {days.steps} steps"}
    others = (words.get(key, plain) for key, plain in notable.items())
    return [condition.learner.label, *filter(None, others)]
