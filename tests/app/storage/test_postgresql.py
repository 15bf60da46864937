from contextlib import closing

import pytest
from sqlalchemy import text

from app.config import Config
from app.storage import studies
from app.storage.database import open_database


@pytest.fixture
def database(postgres, tmp_path):
    with closing(open_database(Config(tmp_path, postgres.new_database()), create=True)) as opened:
        yield opened


def set_to(value):
    return lambda connection: studies.set_fact(connection, "fact", value)


def test_a_failed_write_leaves_nothing_and_only_a_read_keeps_its_snapshot(database):
    def fail(connection):
        set_to("half done")(connection)
        raise KeyError

    database.write(set_to("old"))
    with pytest.raises(KeyError):
        database.write(fail)
    with database.read() as snapshot, database.look() as latest:
        assert [studies.get_fact(each, "fact") for each in (snapshot, latest)] == ["old", "old"]
        database.write(set_to("new"))
        assert [studies.get_fact(each, "fact") for each in (snapshot, latest)] == ["old", "new"]


def test_a_connection_that_the_server_has_closed_fails_nobody(database):
    with database.look() as other:
        with database.look() as idle:
            victim = idle.scalar(text("SELECT pg_backend_pid()"))
        assert other.scalar(text("SELECT pg_terminate_backend(:pid, 60000)"), {"pid": victim})
        database.write(set_to("saved"))
        assert studies.get_fact(other, "fact") == "saved"
