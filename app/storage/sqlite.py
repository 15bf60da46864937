"""SQLite, made durable and safe to use from gevent.

SQLite waits for its lock and for the disk in C, which on gevent's hub would freeze every client.
So the lock is polled, and a real thread commits. The statements themselves stay on the hub:
passing the interpreter between two threads for each of them costs a quarter of the step rate.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gevent.monkey import is_module_patched
from gevent.threadpool import ThreadPool
from gevent.util import wrap_errors
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from teaching.errors import InputError

LOCK_WAIT_SECONDS = 5
LOCK_POLL_SECONDS = 0.002


def sqlite_engine(url: URL, wait_seconds: int = LOCK_WAIT_SECONDS) -> Engine:
    """Its connections are in a transaction only after an explicit BEGIN."""
    engine = create_engine(
        url,
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Secure deletion overwrites erased rows, which would otherwise stay in the file.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute(f"PRAGMA busy_timeout={1000 * wait_seconds}")

    return engine


def copy_read_only(file: Path, copy: Path) -> None:
    # With no write-ahead log beside it, nobody has it open, and SQLite need not make one.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {file}: {error}. Copy its folder, and use that.") from error


class SqliteWriter:
    """Stands in for an engine, and lets one transaction through at a time."""

    def __init__(self, url: URL) -> None:
        self._engine = sqlite_engine(url, wait_seconds=0)
        self._turn = threading.Lock()
        self._committer: ThreadPool | None = None

    @contextmanager
    def begin(self) -> Iterator[Connection]:
        with self._turn, self._engine.connect() as connection:
            _take_lock(connection)
            yield connection
            self._commit(connection)

    def dispose(self) -> None:
        if self._committer is not None:
            self._committer.kill()
            self._committer = None
        self._engine.dispose()

    def _commit(self, connection: Connection) -> None:
        if not is_module_patched("threading"):
            connection.commit()
            return
        if self._committer is None:
            self._committer = ThreadPool(1)
        # Returned and not raised, or gevent would log it as a crash of the thread.
        if error := self._committer.apply(wrap_errors((Exception,), connection.commit)):
            raise error


def _take_lock(connection: Connection) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(LOCK_POLL_SECONDS)
