"""Bring a database up to this release's schema.

Alembic is slow to load, so it is used only when there is something to migrate.
"""

from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, func, inspect, select

from app.resources import ROOT
from app.storage.tables import metadata
from teaching.errors import InputError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATION_LOCK = int.from_bytes(b"pawlab")
REVISIONS = sorted(file.name[:4] for file in (ROOT / "migrations" / "versions").glob("0*.py"))

_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def alembic_config(connection: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(ROOT / "migrations").replace("%", "%%"))
    return config


def is_behind(connection: Connection, *, create: bool) -> bool:
    """Whether there is anything to migrate. Only with `create` may the database be empty."""
    revision = _revision(connection)
    if revision is None and not create:
        raise InputError("The database holds no study yet. `pawlab serve` starts one.")
    if revision not in (None, *REVISIONS):
        raise InputError(
            f"The database is from a newer Pawlab (schema {revision}). Upgrade Pawlab to open it."
        )
    return revision != REVISIONS[-1]


def upgrade(connection: Connection) -> None:
    # Of instances that start together, one migrates and the others then find nothing to do.
    lock_schema(connection)
    if _revision(connection) is None:
        metadata.create_all(connection, checkfirst=False)
        _stamp.create(connection, checkfirst=True)
        connection.execute(_stamp.insert(), {"version_num": REVISIONS[-1]})
    else:
        from alembic import command

        command.upgrade(alembic_config(connection), "head")


def lock_schema(connection: Connection) -> None:
    """Until the transaction ends. On SQLite, any transaction that writes has this already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))


def _revision(connection: Connection) -> str | None:
    return connection.scalar(select(_stamp)) if inspect(connection).has_table(_stamp.name) else None
