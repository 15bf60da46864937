"""Factors: crossing their levels into conditions, and ordering those that one person meets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, PlainSerializer

from teaching.errors import InputError
from teaching.settings import Settings

MAX_CONDITIONS = 50
EVERYONE = "all"
"""The only cell of a design whose factors are all within people."""

LevelName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9._-]{0,39}$")]
Levels = Mapping[str, str]
"""A level's name for each factor's."""


def _from_pairs(levels: Any) -> Any:
    is_pairs = isinstance(levels, list) and all(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str) for pair in levels
    )
    return dict(levels) if is_pairs else levels


def _has_two(levels: dict[str, Any]) -> dict[str, Any]:
    if len(levels) < 2:
        raise InputError("a factor needs at least two levels. Add one, or drop the factor.")
    return levels


class Factor(Settings):
    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    within: bool = False
    """Whether each person meets every level."""
    levels: Annotated[
        dict[LevelName, dict[str, JsonValue]],
        AfterValidator(_has_two),
        # A stored study has its keys sorted, and the levels' order matters.
        BeforeValidator(_from_pairs),
        PlainSerializer(lambda levels: [list(pair) for pair in levels.items()]),
    ]
    """What each level sets. One that sets nothing can still change the texts."""

    def weight(self, level: str) -> Any:
        return self.levels[level].get("weight", 1)


def crossings(factors: Sequence[Factor]) -> Iterator[dict[str, str]]:
    """Every choice of one level from each factor."""
    for chosen in product(*(factor.levels for factor in factors)):
        yield {factor.name: level for factor, level in zip(factors, chosen, strict=True)}


def name_of(levels: Levels) -> str:
    return "_".join(levels.values()) or EVERYONE


def weight_of(factors: Sequence[Factor], levels: Levels) -> int:
    weight: int = prod(factor.weight(levels[factor.name]) for factor in factors)
    return weight


def cross(factors: Sequence[Factor]) -> list[dict[str, Any]]:
    """The conditions, as a study file would list them."""
    count = prod(len(factor.levels) for factor in factors)
    if count > MAX_CONDITIONS:
        raise InputError(
            f"The factors cross to {count:,} conditions, and the limit is {MAX_CONDITIONS}. "
            "Drop a factor or some levels."
        )
    for first, second in combinations(factors, 2):
        _require_apart(first, second)
    conditions = []
    for levels in crossings(factors):
        settings: dict[str, Any] = {}
        for factor in factors:
            settings = _merge(settings, factor.levels[levels[factor.name]])
        conditions.append(
            settings | {"name": name_of(levels), "weight": weight_of(factors, levels)}
        )
    return conditions


def williams(count: int) -> list[tuple[int, ...]]:
    """Orders in which each item is equally often in each place, and just after each other item.

    >>> williams(4)
    [(0, 1, 3, 2), (1, 2, 0, 3), (2, 3, 1, 0), (3, 0, 2, 1)]
    """
    zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    orders = [tuple((first + offset) % count for offset in zigzag) for first in range(count)]
    # With an odd count, a square balances neighbours only together with its mirror image.
    return orders + [order[::-1] for order in orders] if count % 2 and count > 1 else orders


def _merge(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(first)
    for key, value in second.items():
        are_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if are_tables else value
    return merged


def _require_apart(first: Factor, second: Factor) -> None:
    for (one, ours), (other, theirs) in product(first.levels.items(), second.levels.items()):
        for key in _clashes(ours, theirs):
            if key != "weight":
                raise InputError(
                    f"Level {one} of {first.name} and level {other} of {second.name} both set "
                    f"`{key}`, so one would override the other. Set it in one factor only."
                )


def _clashes(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[str]:
    for key, value in ours.items():
        if isinstance(value, dict) and isinstance(theirs.get(key), dict):
            yield from (f"{key}.{inner}" for inner in _clashes(value, theirs[key]))
        elif theirs.get(key, value) != value:
            yield key
