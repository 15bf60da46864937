from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from app.config import Config
from app.lab import start_lab
from app.storage.database import Database, database_url, open_database
from app.storage.migrate import alembic_config
from app.storage.tables import metadata
from app.study.loading import load_study
from teaching.errors import InputError

REVISIONS = [
    each.revision for each in ScriptDirectory.from_config(alembic_config()).walk_revisions()
]


def describe(connection):
    """Also what Alembic does not compare: keys, checks and the options of each table."""
    schema = inspect(connection)
    return {
        table: (
            sorted((c["name"], str(c["type"]), c["nullable"]) for c in schema.get_columns(table)),
            schema.get_pk_constraint(table),
            schema.get_check_constraints(table),
            schema.get_table_options(table) if connection.dialect.name == "sqlite" else None,
        )
        for table in metadata.tables
    }


def test_the_migrations_build_exactly_the_models(database):
    def compare(connection):
        options = {"compare_type": True, "compare_server_default": True}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )
        migrated = describe(connection)
        metadata.drop_all(connection)
        metadata.create_all(connection)
        assert migrated == describe(connection)

    database.write(compare)


def test_a_migration_that_fails_leaves_the_database_as_it_was(config):
    config.data_dir.mkdir()
    with closing(Database(database_url(config))) as database:

        def obstruct(connection):
            command.upgrade(alembic_config(connection), "0001")
            connection.execute(text("CREATE TABLE payments (in_the_way INTEGER)"))
            return inspect(connection).get_table_names()

        before = database.write(obstruct)
        with pytest.raises(InputError, match="already exists"):
            open_database(config)
        with database.read() as connection:
            assert inspect(connection).get_table_names() == before
            assert MigrationContext.configure(connection).get_current_revision() == "0001"


def test_instances_that_start_at_the_same_moment_migrate_once_and_share_a_secret(config):
    study, together = load_study(), Barrier(4)

    def start(_):
        together.wait()
        lab = start_lab(config, study)
        lab.database.close()
        return lab.secret

    with ThreadPoolExecutor(4) as instances:
        assert len(set(instances.map(start, range(4)))) == 1
    with closing(open_database(config)) as database, database.read() as connection:
        assert connection.execute(text("SELECT * FROM alembic_version")).all() == [(REVISIONS[0],)]


def test_a_machine_with_another_secret_cannot_join_a_shared_database(make_lab, postgres, tmp_path):
    url = postgres.new_database()
    make_lab(Config(tmp_path / "one", url))
    with pytest.raises(InputError, match="Copy the file `secret`"):
        make_lab(Config(tmp_path / "other", url))


def test_a_database_from_a_newer_release_is_refused(config, database):
    database.write(lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(InputError, match="newer Pawlab"):
        open_database(config)
