"""Conditions, cells and rounds in a few words."""

from functools import lru_cache

from app.admin.tasks import part_of
from app.study.schema import Study
from teaching.tasks.design import Round

LONGEST_VALUE = 40


def traits(study: Study, name: str) -> list[str]:
    """What sets a condition apart from its siblings, or if it has none, from the usual settings."""
    return _traits(study)[name]


def cell_traits(study: Study, cell: str) -> list[str]:
    """What all of a cell's conditions have in common."""
    first, *others = (traits(study, round.condition) for round in study.schedule(cell))
    return [trait for trait in first if all(trait in other for other in others)]


def cell_word(study: Study) -> str:
    """People are assigned to a cell, which is a condition unless a factor is within people."""
    return "group" if len(study.orders) > 1 else "condition"


def order_name(order: str) -> str:
    return order.replace(" ", " → ")


def round_name(study: Study, round: Round) -> str:
    """By its number in the export, which counts practice too."""
    return f"{study.kind.nouns.round.capitalize()} {round.number}" + " (practice)" * round.practice


@lru_cache(maxsize=32)
def _traits(study: Study) -> dict[str, list[str]]:
    usual = [study.kind.condition.model_construct(name="")] if len(study.conditions) == 1 else []
    every = [each.model_dump(exclude={"name", "weight"}) for each in (*study.conditions, *usual)]
    reword, found = part_of(study.kind, "traits", "traits"), {}
    for condition, settings in zip(study.conditions, every, strict=False):
        notable = {
            key: _plain_words(key, value)
            for key, value in settings.items()
            if any(other.get(key) != value for other in every)
        }
        found[condition.name] = reword(condition, notable) if reword else list(notable.values())
    return found


def _plain_words(key: str, value: object) -> str:
    """
    >>> _plain_words("max_steps", 12), _plain_words("hints", False), _plain_words("size", (5, 4))
    ('at most 12 steps', 'hints off', 'size 5, 4')
    """
    name = key.replace("_", " ")
    if key == "max_steps":
        return f"at most {value:,} steps"
    if isinstance(value, bool) or value is None:
        return f"{name} {'on' if value else 'off'}"
    if isinstance(value, dict):
        value = [f"{inner} {each}" for inner, each in value.items() if each is not None]
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{name} {text[:LONGEST_VALUE]}{'…' * (len(text) > LONGEST_VALUE)}"
