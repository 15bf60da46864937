"""The database: snapshots to read, and durable transactions to write."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from gevent.monkey import is_module_patched
from sqlalchemy import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from app.config import Config
from app.storage.batcher import Batcher
from app.storage.migrate import is_behind, upgrade
from app.storage.postgresql import BEGIN_SNAPSHOT, PostgresqlWriter, postgresql_engine
from app.storage.sqlite import SqliteWriter, copy_read_only, sqlite_engine
from teaching.errors import InputError

Key = TypeVar("Key")
Result = TypeVar("Result")
LookUp = Callable[[Connection, Sequence[Key]], Sequence[Result]]

PAGES_AT_ONCE = 25
"""More would keep steps, and other instances, waiting."""


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._engine = sqlite_engine(url) if self.is_sqlite else postgresql_engine(url)
        self._writer = SqliteWriter(url) if self.is_sqlite else PostgresqlWriter(self._engine)
        self._crowd = Batcher(self._write_all, PAGES_AT_ONCE)
        self._lookers: dict[object, Batcher[Any, Any]] = {}

    def look(self) -> Connection:
        """To read with no snapshot, which is cheaper: each query sees what is committed by then."""
        return self._engine.connect()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot. It never blocks a writer, and never writes."""
        with self.look() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else BEGIN_SNAPSHOT)
            yield connection
            if not self.is_sqlite:
                # At a rollback, the driver would forget its prepared statements.
                connection.commit()

    def write(self, work: Callable[[Connection], Result]) -> Result:
        """Run `work` in one transaction, and return once that is on disk.

        Other writers may be waiting for it, so `work` must be short and not call the network.
        """
        with self._writer.begin() as connection:
            return work(connection)

    def write_together(self, work: Callable[[Connection], Result]) -> Result:
        """As `write`, for the little that each of a crowd writes on its way through the pages.

        They share transactions, so `work` may be run again, and cannot use the request.
        """
        result: Result = (
            self._crowd.submit(work) if is_module_patched("socket") else self.write(work)
        )
        return result

    def look_together(self, look_up: LookUp[Key, Result], key: Key) -> Result:
        """What `look_up` finds for `key`, in one call with the keys of whoever else is waiting."""
        if not is_module_patched("socket"):
            return self._look_up_all(look_up, [key])[0]
        if look_up not in self._lookers:
            self._lookers[look_up] = Batcher(partial(self._look_up_all, look_up), PAGES_AT_ONCE)
        found: Result = self._lookers[look_up].submit(key)
        return found

    def _look_up_all(self, look_up: LookUp[Key, Result], keys: Sequence[Key]) -> Sequence[Result]:
        with self.look() as connection:
            return look_up(connection, keys)

    def close(self) -> None:
        """Let go of every connection and thread. The next use opens them again."""
        self._engine.dispose()
        self._writer.dispose()

    def _write_all(self, works: Sequence[Callable[[Connection], Any]]) -> list[Any]:
        return self.write(lambda connection: [work(connection) for work in works])


def open_database(config: Config, *, create: bool = False) -> Database:
    """Connect and migrate. Only with `create` may the database be new."""
    database = Database(database_url(config))
    if database.is_sqlite:
        file = Path(database.url.database or "")
        if not file.exists() and not create:
            raise InputError(f"There is no database at {file}. Name its folder with --data.")
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with database.read() as connection:
            behind = is_behind(connection, create=create)
        if behind:
            database.write(upgrade)
    except DBAPIError as error:
        cause = str(error.orig).strip().splitlines()[0]
        where = database.url.database if database.is_sqlite else database.url.set(query={})
        raise InputError(f"Cannot use the database at {where}: {cause}") from error
    return database


@contextmanager
def open_to_read(config: Config) -> Iterator[Database]:
    """SQLite writes beside its file even to read it, so one that is read-only is copied first."""
    file = config.sqlite_file
    with ExitStack() as cleanup:
        if not config.database_url and file.is_file() and not _is_writable(file):
            config = Config(Path(cleanup.enter_context(TemporaryDirectory(prefix="pawlab-"))))
            copy_read_only(file, config.sqlite_file)
        yield cleanup.enter_context(closing(open_database(config)))


def _is_writable(file: Path) -> bool:
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


def database_url(config: Config) -> URL:
    if config.database_url is None:
        if config.postgresql_note.exists():
            raise InputError(
                f"The study in {config.data_dir} is in PostgreSQL, and DATABASE_URL is not set. "
                "Set it. For a study on SQLite, or to move back, use a new --data."
            )
        return URL.create("sqlite", database=str(config.sqlite_file))
    mistake = InputError("DATABASE_URL must look like postgresql://user:password@host/database.")
    try:
        url = make_url(config.database_url)
    except (ArgumentError, ValueError):
        raise mistake from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise mistake
    return url.set(drivername="postgresql+psycopg")
