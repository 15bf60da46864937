"""Bring a database up to this release's schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from app.resources import ROOT
from teaching.errors import InputError

MIGRATION_LOCK = int.from_bytes(b"pawlab")


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(ROOT / "migrations").replace("%", "%%"))
    return config


def is_behind(connection: Connection, *, create: bool) -> bool:
    """Whether there is anything to migrate. Only with `create` may the database be empty."""
    scripts = ScriptDirectory.from_config(alembic_config())
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is None and not create:
        raise InputError("The database holds no study yet. `pawlab serve` starts one.")
    if revision not in (None, *(script.revision for script in scripts.walk_revisions())):
        raise InputError(
            f"The database is from a newer Pawlab (schema {revision}). Upgrade Pawlab to open it."
        )
    return revision != scripts.get_current_head()


def upgrade(connection: Connection) -> None:
    # Of instances that start together, one migrates and the others then find nothing to do.
    lock_schema(connection)
    command.upgrade(alembic_config(connection), "head")


def lock_schema(connection: Connection) -> None:
    """Until the transaction ends. On SQLite, any transaction that writes has this already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
