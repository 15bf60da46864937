"""Slow calls go to a real thread, since on gevent's hub they would hold up every participant."""

from collections.abc import Callable
from typing import TypeVar

from gevent import get_hub
from gevent.monkey import is_module_patched
from gevent.util import wrap_errors
from sqlalchemy import Connection

from app.storage.database import Database

Result = TypeVar("Result")


def aside(work: Callable[[], Result]) -> Result:
    """For calls that release the interpreter's lock. They must not touch Flask's context."""
    if not is_module_patched("threading"):
        return work()
    outcome: Result | Exception = get_hub().threadpool.apply(wrap_errors((Exception,), work))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def read_aside(database: Database, work: Callable[[Connection], Result]) -> Result:
    """Run big queries on one snapshot. PostgreSQL's driver yields by itself, and SQLite's not."""
    with database.read() as connection:
        return aside(lambda: work(connection)) if database.is_sqlite else work(connection)
