from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, text

from app.config import Config
from app.lab import start_lab
from app.storage.database import Database, database_url, open_database
from app.storage.migrate import alembic_config
from app.storage.tables import metadata
from app.study.loading import load_study
from teaching.errors import InputError
from tests.support.visitor import Visitor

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


def test_the_migrations_build_exactly_the_models_as_a_new_database_has_them(database):
    def compare(connection):
        created = describe(connection)
        metadata.drop_all(connection)
        connection.execute(text("DROP TABLE alembic_version"))
        command.upgrade(alembic_config(connection), "head")
        options = {"compare_type": True, "compare_server_default": True}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )
        assert describe(connection) == created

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


def test_someone_in_mid_task_carries_on_while_the_database_is_upgraded(serve):
    server = serve("dogs = 1\nmax_steps = 3\nquiz = []")
    config = Config(server.data_dir)

    def return_to_the_first_schema(connection):
        with create_engine("sqlite://").begin() as first:
            command.upgrade(alembic_config(first), "0001")
            then = MetaData()
            then.reflect(first)
        metadata.drop_all(connection, [t for t in metadata.sorted_tables if t.name not in then])
        for table in (t for t in metadata.sorted_tables if t.name in then):
            for column in set(table.c.keys()) - set(then.tables[table.name].c.keys()):
                connection.execute(text(f"ALTER TABLE {table.name} DROP COLUMN {column}"))
        connection.execute(text("UPDATE alembic_version SET version_num = '0001'"))

    with Visitor(server.url).reach_task().socket() as socket:
        with closing(Database(database_url(config))) as database:
            database.write(return_to_the_first_schema)
        socket.give(0.5)
        open_database(config).close()
        socket.finish()
    assert server.rows("SELECT * FROM alembic_version") == [(REVISIONS[0],)]
    assert server.rows("SELECT step FROM trials ORDER BY step") == [(1,), (2,), (3,)]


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
