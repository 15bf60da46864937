"""A Taxi condition in a few words."""

from teaching.demonstration.taxi.kind import Condition


def traits(condition: Condition, notable: dict[str, str]) -> list[str]:
    """Its learner, and whatever else sets it apart."""
    words = {
        "size": f"{condition.size}×{condition.size} town",
        "actions": f"teach {condition.actions}",
        "scanner": f"{condition.scanner} scanner",
    }
    others = (words.get(key, plain) for key, plain in notable.items() if key != "learner")
    return [f"{condition.learner} learner", *others]
