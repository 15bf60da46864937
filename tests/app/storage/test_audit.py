from contextlib import closing
from shutil import copytree

from sqlalchemy import text

from app.config import Config
from app.storage import audit
from app.storage.database import Database, database_url, open_database
from tests.releases.make import RELEASES


def logged(database, columns):
    with database.read() as connection:
        return connection.execute(text(f"SELECT {columns} FROM audit_log ORDER BY id")).all()


def test_an_attempt_is_not_known_until_it_is_concluded(database):
    def attempt(connection):
        return audit.record(connection, "ada", "payment", "pay", detail="£1", outcome="not known")

    _, refused, sent = (database.write(attempt) for _ in range(3))
    database.write(lambda c: audit.conclude(c, refused, "not done", "No funds"))
    database.write(lambda c: audit.conclude(c, sent, "done"))

    assert logged(database, "outcome, detail") == [
        ("not known", "£1"),
        ("not done", "No funds"),
        ("done", "£1"),
    ]


def test_the_first_release_logged_attempts_and_only_the_ledger_makes_one_a_deed(tmp_path):
    config = Config(copytree(RELEASES / "0.1.0" / "data", tmp_path / "data"))

    def as_the_first_release_did(connection):
        for statement in (
            "DELETE FROM audit_log",
            "INSERT INTO batches SELECT 'B', min(name), 'api', 0, 'a', '2020-01-01', 0 FROM waves",
            "UPDATE payments SET batch = 'B', state = 'sent', note = ''",
            """INSERT INTO audit_log (at, actor, subject, wave, kind, action, detail)
               SELECT column1, 'ada', '', '', column2, column3, column4 FROM (VALUES
               ('2000-01-01', 'change', 'target', ''),
               ('2999-01-01', 'payment', 'pay', 'A: 1 payment'),
               ('2999-01-01', 'payment', 'pay', 'B: 1 payment'),
               ('2999-01-01', 'payment', 'pause recruiting', ''),
               ('2999-01-01', 'payment', 'cap', ''),
               ('2999-01-01', 'change', 'purge', ''))""",
        ):
            connection.execute(text(statement))
        return connection.scalar(text("SELECT count(*) FROM participants WHERE NOT is_test"))

    with closing(Database(database_url(config))) as database:
        enrolled = database.write(as_the_first_release_did)
    with closing(open_database(config)) as database:
        assert logged(database, "outcome, enrolled") == [
            ("done", 0),
            ("not known", None),
            ("done", None),
            ("not known", None),
            ("done", None),
            ("done", enrolled),
        ]
