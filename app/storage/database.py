"""The database: snapshots to read, and durable transactions to write."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from gevent.monkey import is_module_patched
from gevent.threadpool import ThreadPool
from gevent.util import wrap_errors
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from app.config import Config
from app.storage.migrate import migrate
from teaching.errors import InputError

Result = TypeVar("Result")

LOCK_WAIT_SECONDS = 5


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self._reading = _sqlite_engine(url, "BEGIN")
            self._writing = _sqlite_engine(url, "BEGIN IMMEDIATE")
        else:
            self._writing = _postgresql_engine(url)
            self._reading = self._writing.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot. It never blocks a writer, and is never committed."""
        with self._reading.connect() as connection:
            yield connection

    def write(self, work: Callable[[Connection], Result]) -> Result:
        """Run `work` in one transaction, and return once that is on disk.

        `work` may run on another thread: it must not touch Flask's context or the network.
        """
        if not (self.is_sqlite and is_module_patched("threading")):
            return self._commit(work)
        # On gevent's hub, waiting for SQLite's lock or the disk would freeze every client.
        outcome = self._writer_thread.apply(wrap_errors(Exception, self._commit), (work,))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """Let go of every connection and thread. The next use opens them again."""
        if "_writer_thread" in vars(self):
            self._writer_thread.kill()
            del self._writer_thread
        self._reading.dispose()
        self._writing.dispose()

    @cached_property
    def _writer_thread(self) -> ThreadPool:
        return ThreadPool(1)

    def _commit(self, work: Callable[[Connection], Result]) -> Result:
        with self._writing.begin() as connection:
            return work(connection)


def open_database(config: Config, *, create: bool = False) -> Database:
    """Connect and migrate. Only with `create` may the database be new."""
    database = Database(database_url(config))
    if database.is_sqlite:
        file = Path(database.url.database or "")
        if not file.exists() and not create:
            raise InputError(f"There is no database at {file}. Name its folder with --data.")
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        migrate(database, create=create)
    except DBAPIError as error:
        cause = str(error.orig).strip().splitlines()[0]
        where = database.url.database if database.is_sqlite else database.url.set(query={})
        raise InputError(f"Cannot use the database at {where}: {cause}") from error
    return database


def database_url(config: Config) -> URL:
    if config.database_url is None:
        return URL.create("sqlite", database=str(config.sqlite_file))
    mistake = InputError("DATABASE_URL must look like postgresql://user:password@host/database.")
    try:
        url = make_url(config.database_url)
    except (ArgumentError, ValueError):
        raise mistake from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise mistake
    return url.set(drivername="postgresql+psycopg")


def _sqlite_engine(url: URL, begin: str) -> Engine:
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

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(
        url,
        # Without the last three, a server that vanishes unannounced is waited for 15 minutes.
        connect_args={
            "connect_timeout": LOCK_WAIT_SECONDS,
            "keepalives_idle": 5,
            "keepalives_interval": 2,
            "tcp_user_timeout": 15_000,
        },
        pool_size=10,
        max_overflow=5,
        pool_pre_ping=True,
        hide_parameters=True,
    )
