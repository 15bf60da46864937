"""Keyed chance: a draw depends on where it is used, never on the draws before it."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

Item = TypeVar("Item")

SEEDS = 2**31
"""Seeds stay below this, so a spreadsheet never rounds one."""


def draw(seed: int, round: int, step: int, purpose: str) -> float:
    """A number in [0, 1). Stored data replays through this function: it must never change."""
    digest = blake2b(f"{seed}/{round}/{step}/{purpose}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def shuffled(items: Sequence[Item], seed: int, round: int, purpose: str) -> list[Item]:
    """The items in an order that is keyed as a draw is.

    >>> shuffled("abc", 1, 1, "cards") == shuffled("abc", 1, 1, "cards")
    True
    """
    places = sorted(range(len(items)), key=lambda place: draw(seed, round, place, purpose))
    return [items[place] for place in places]
