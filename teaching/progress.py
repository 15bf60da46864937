"""How long work tells its caller how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Progress = Callable[[int, int], None]
"""Called with the amount done and the total."""


def quietly(done: int, total: int) -> None:
    """Show no progress."""


Result = TypeVar("Result")
_watcher: ContextVar[Progress] = ContextVar("watcher", default=quietly)


def checkpoint(done: int = 0, total: int = 0) -> None:
    """Call this often in long work, to be watched or given up. The total may be unknown."""
    _watcher.get()(done, total)


@contextmanager
def watched(progress: Progress) -> Iterator[None]:
    """Hear every checkpoint of the work inside, however deep it lies."""
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)


class _TooLongError(BaseException):
    """Not an `Exception`, so that no handler inside the work takes it for a failure."""


def unless_late(work: Callable[[], Result], is_late: Callable[[], bool]) -> Result | None:
    """The work's result, or `None` if it was given up at a checkpoint."""

    def watch(done: int, total: int) -> None:
        if is_late():
            raise _TooLongError

    try:
        with watched(watch):
            return work()
    except _TooLongError:
        return None
