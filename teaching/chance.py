"""Keyed chance: a draw depends on where it is used, never on the draws before it."""

from hashlib import blake2b

SEEDS = 2**31
"""Seeds stay below this, so a spreadsheet never rounds one."""


def draw(seed: int, dog: int, step: int, purpose: str) -> float:
    """A number in [0, 1). Stored data replays through this function: it must never change."""
    digest = blake2b(f"{seed}/{dog}/{step}/{purpose}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48
