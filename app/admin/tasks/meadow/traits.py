"""A meadow's condition in a few words."""

from teaching.demonstration.meadow.kind import MeadowCondition


def traits(condition: MeadowCondition, notable: dict[str, str]) -> list[str]:
    aim = "shows a partner" if condition.aim == "show" else "only earns points"
    return [aim, *(plain for key, plain in notable.items() if key == "max_steps")]
