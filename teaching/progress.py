"""How long work tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the amount done and the total."""


def quietly(done: int, total: int) -> None:
    """Show no progress."""
