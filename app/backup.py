"""A backup: one zip file with a snapshot of the database, as SQLite, and the secret.

The snapshot keeps its schema's revision, so later releases migrate it as they would any database,
and it restores into either kind.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, func, inspect, select
from sqlalchemy.exc import DBAPIError

from analysis.wording import counted
from app.config import Config
from app.files import new_file
from app.payments.accrual import mark_restored
from app.storage import audit, studies
from app.storage.database import Database, database_url, open_database
from app.storage.migrate import lock_schema, upgrade
from app.storage.statements import insert_whole_rows
from app.storage.tables import metadata
from app.storage.tables.base import now
from teaching.errors import InputError
from teaching.progress import Progress

FORMAT = 1
MANIFEST, SECRET, SNAPSHOT = "backup.json", "secret", "database.sqlite3"
BATCH = 5000


@dataclass(frozen=True)
class Manifest:
    format: int
    release: str
    made_at: str
    rows: dict[str, int]

    @property
    def summary(self) -> str:
        trials = sum(count for table, count in self.rows.items() if table.endswith("trials"))
        return f"{counted(self.rows['participants'], 'participant')} and {counted(trials, 'trial')}"


def back_up(database: Database, secret: str, file: Path, progress: Progress) -> Manifest:
    if file.exists():
        raise InputError(f"{file} exists, and a backup replaces nothing. Choose a new name.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} to put the backup in.")
    with _explained(f"Cannot write {file}"), new_file(file) as draft:
        made_at = now().isoformat(timespec="seconds")
        scratch = Config(draft.parent / "snapshot")
        _take_snapshot(database, scratch, progress)
        with closing(open_database(scratch)) as snapshot, snapshot.read() as connection:
            manifest = Manifest(FORMAT, version("pawlab"), made_at, _count_rows(connection))
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=2))
            archive.writestr(SECRET, secret)
            archive.write(scratch.sqlite_file, SNAPSHOT)
    return manifest


def restore_backup(file: Path, config: Config, progress: Progress) -> tuple[Manifest, int]:
    """Load a backup where there is no database yet, and count the payments now in doubt."""
    with _explained("Cannot restore"), closing(Database(database_url(config))) as target:
        _require_empty(target, config)
        config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".pawlab-", dir=config.data_dir) as folder:
            scratch = Config(Path(folder))
            manifest, secret = _unpack(file, scratch)
            with closing(open_database(scratch)) as snapshot:
                unknown = snapshot.write(lambda connection: _amend(connection, manifest))
                _install_secret(config, secret)
                if target.is_sqlite:
                    snapshot.close()
                    with new_file(config.sqlite_file) as draft:
                        scratch.sqlite_file.replace(draft)
                else:
                    target.write(lambda connection: _fill(connection, snapshot, progress))
                    config.note_database()
    return manifest, unknown


def _amend(connection: Connection, manifest: Manifest) -> int:
    """Whatever happened after the backup is missing, and may have included paying people."""
    wave = studies.get_fact(connection, "wave") or ""
    detail = f"From a backup made at {manifest.made_at}. Anything later is lost."
    audit.record(connection, "command line", "change", "restore", wave, detail)
    return mark_restored(connection, manifest.made_at)


def _take_snapshot(database: Database, scratch: Config, progress: Progress) -> None:
    if database.is_sqlite:
        scratch.data_dir.mkdir()
        with database.read() as source, closing(sqlite3.connect(scratch.sqlite_file)) as copy:
            live = source.connection.driver_connection
            assert isinstance(live, sqlite3.Connection)
            live.backup(copy)
    else:
        with closing(open_database(scratch, create=True)) as snapshot:
            snapshot.write(lambda connection: _copy_rows(database, connection, progress))


def _unpack(file: Path, scratch: Config) -> tuple[Manifest, str]:
    scratch.sqlite_file.touch(mode=0o600)
    try:
        with ZipFile(file) as archive:
            described = json.loads(archive.read(MANIFEST))
            if described["format"] > FORMAT:
                raise InputError(f"{file} is from a newer Pawlab. Upgrade Pawlab to restore it.")
            # Reading a member to its end checks it against its checksum.
            with archive.open(SNAPSHOT) as packed, scratch.sqlite_file.open("wb") as unpacked:
                copyfileobj(packed, unpacked)
            return Manifest(**described), archive.read(SECRET).decode()
    except InputError:
        raise
    except (
        BadZipFile,
        EOFError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
        zlib.error,
    ) as error:
        raise InputError(
            f"{file} is damaged, or was not made by `pawlab backup`. Nothing was restored."
        ) from error


def _require_empty(target: Database, config: Config) -> None:
    if not target.is_sqlite:
        with target.read() as connection:
            _require_no_tables(connection)
    # A write-ahead log left behind would be replayed into the restored file.
    elif found := sorted(config.data_dir.glob(f"{config.sqlite_file.name}*")):
        raise InputError(f"{found[0]} exists, and a restore overwrites nothing. Use a new --data.")


def _require_no_tables(connection: Connection) -> None:
    if inspect(connection).get_table_names():
        raise InputError(
            "The database at DATABASE_URL has tables, and a restore overwrites nothing. "
            "Create an empty one, and restore before anything serves from it."
        )


def _install_secret(config: Config, secret: str) -> None:
    config.offer_secret(secret)
    if config.load_secret() != secret:
        raise InputError(
            f"{config.secret_file} is not this backup's secret, and a restore overwrites nothing. "
            "Use a new --data."
        )


def _fill(connection: Connection, snapshot: Database, progress: Progress) -> None:
    lock_schema(connection)
    _require_no_tables(connection)
    upgrade(connection)
    _copy_rows(snapshot, connection, progress)
    # PostgreSQL's counters do not notice rows that came with their own numbers.
    for table in metadata.sorted_tables:
        if (key := table.autoincrement_column) is not None:
            counter = func.pg_get_serial_sequence(table.name, key.name)
            connection.execute(select(func.setval(counter, func.max(key))))


def _copy_rows(source: Database, target: Connection, progress: Progress) -> None:
    with source.read() as connection:
        done, total = 0, sum(_count_rows(connection).values())
        for table in metadata.sorted_tables:
            rows = connection.execute(table.select().execution_options(yield_per=BATCH))
            for batch in rows.partitions():
                insert_whole_rows(target, table, batch)
                done += len(batch)
                progress(done, total)


def _count_rows(connection: Connection) -> dict[str, int]:
    return {
        table.name: connection.execute(select(func.count()).select_from(table)).scalar_one()
        for table in metadata.sorted_tables
    }


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise InputError(f"{failure}: {str(error.orig).strip().splitlines()[0]}") from error
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{failure}: {error}") from error
