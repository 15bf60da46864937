import json
import stat
import zlib
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import inspect

from app.config import Config
from app.factory import create_app
from app.storage.database import Database, database_url, open_database
from app.storage.tables import metadata
from tests.support.faults import STUDY, Crowd, assert_no_harm, run_command, verified_trials
from tests.support.servers import Server
from tests.support.visitor import Visitor


def contents(config):
    with closing(open_database(config)) as database, database.read() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }


def contents_before_restore(config):
    """Less the two rows in which a restore notes itself."""
    tables = contents(config)
    facts = [fact for fact in tables["facts"] if "restore" not in fact.key]
    return tables | {"facts": facts, "audit_log": tables["audit_log"][:-1]}


def succeed(place, *arguments):
    result = run_command(place, *arguments)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


def fail(place, *arguments):
    result = run_command(place, *arguments)
    assert isinstance(result.exception, SystemExit), (result.output, result.exception)
    return result.output


@pytest.fixture
def backup(make_lab, tmp_path):
    lab = make_lab(Config(tmp_path / "original"))
    Visitor(create_app(lab)).join("/join?participant=ada")
    succeed(lab.config, "backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_backup_under_load_restores_into_either_database_and_people_carry_on(
    serve, database_url, postgres, tmp_path
):
    server, file = serve(STUDY, database_url=database_url), tmp_path / "backup.zip"
    with Crowd(server) as crowd:
        crowd.play_on(150)
        visitor = Visitor(server.url).reach_task("/join?participant=ada")
        with visitor.socket() as socket:
            state = socket.give(0.37)
        confirmed = {(bot.token, *step) for bot in crowd.bots[:] for step in [*bot.acknowledged]}
        assert succeed(server, "backup", file).startswith("Backed up")
        crowd.play_on()
    assert_no_harm(server, crowd)
    live = contents(Config(server.data_dir, database_url))

    urls = {"sqlite": None, "postgresql": postgres.new_database()}
    copies = [Config(tmp_path / name / "data", url) for name, url in urls.items()]
    for copy in copies:
        assert succeed(copy, "restore", file).startswith("Restored")
    on_sqlite, on_postgresql = map(contents_before_restore, copies)
    assert on_sqlite == on_postgresql
    tokens = {person.id: person.token for person in on_sqlite["participants"]}
    trials = on_sqlite["trials"]
    assert confirmed <= {(tokens[trial.participant_id], trial.dog, trial.step) for trial in trials}
    assert set(trials) < set(live["trials"])

    # One snapshot: a dog without its last trial, or a gap, would not verify.
    moved = copies[1] if database_url is None else copies[0]
    assert verified_trials(moved) == len(trials)
    with Server(moved.data_dir.parent, STUDY, moved.database_url) as again:
        with Visitor(again.url).open(f"/p/{visitor.token}").socket() as socket:
            assert socket.state == state
            socket.finish()
        assert Visitor(again.url).open("/join?participant=ada").response.status_code == 409
        assert Visitor(again.url).join("/join?participant=grace").kind == "instructions"


def test_a_restore_changes_no_row_and_leaves_a_note_for_the_report(backup, config, tmp_path):
    succeed(config, "restore", backup)
    assert contents_before_restore(config) == contents(Config(tmp_path / "original"))
    note = contents(config)["audit_log"][-1]
    assert (note.kind, note.action) == ("change", "restore")
    database = "uses-postgresql" if config.database_url else "pawlab.sqlite3"
    assert {file.name for file in config.data_dir.iterdir()} == {"secret", database}


def test_only_its_owner_can_read_a_backup_or_what_it_restores(backup, tmp_path):
    config = Config(tmp_path / "new")
    succeed(config, "restore", backup)
    for file in (backup, config.secret_file, config.sqlite_file):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_restore_never_overwrites_a_database(backup, config, make_lab):
    make_lab(config)
    before, secret = contents(config), config.load_secret()
    assert "overwrites nothing" in fail(config, "restore", backup)
    assert (contents(config), config.load_secret()) == (before, secret)


def test_a_restore_never_overwrites_a_secret(backup, config):
    secret = config.load_secret()
    assert "not this backup's secret" in fail(config, "restore", backup)
    assert config.load_secret() == secret
    assert list(config.data_dir.iterdir()) == [config.secret_file]
    with closing(Database(database_url(config))) as database, database.read() as connection:
        assert inspect(connection).get_table_names() == []


def test_a_restore_refuses_a_folder_with_a_leftover_write_ahead_log(backup, tmp_path):
    (tmp_path / "pawlab.sqlite3-wal").write_bytes(b"the last steps")
    assert "pawlab.sqlite3-wal exists" in fail(Config(tmp_path), "restore", backup)


def test_a_backup_never_overwrites_a_file_and_needs_its_folder(backup, tmp_path):
    config, before = Config(tmp_path / "original"), backup.read_bytes()
    assert "Choose a new name" in fail(config, "backup", backup)
    assert backup.read_bytes() == before
    assert "There is no folder" in fail(config, "backup", tmp_path / "absent" / "backup.zip")
    assert "There is no database" in fail(Config(tmp_path / "absent"), "backup", tmp_path / "b")


def with_one_bit_changed(whole):
    """Not a bit that leaves the contents as they were, as some in a compressed stream do."""
    for place in range(2000, len(whole)):
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        try:
            if ZipFile(BytesIO(changed)).testzip():
                return changed
        except zlib.error:
            return changed
    raise AssertionError("No bit of the backup matters.")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"",
        lambda whole: whole[:-100],
        with_one_bit_changed,
        lambda whole: b"SQLite format 3\0" + whole[:500],
    ],
    ids=["empty", "cut short", "one bit changed", "another kind of file"],
)
def test_a_damaged_backup_restores_nothing(spoil, backup, tmp_path):
    backup.write_bytes(spoil(backup.read_bytes()))
    assert "is damaged" in fail(Config(tmp_path / "new"), "restore", backup)
    assert list((tmp_path / "new").iterdir()) == []


def test_a_backup_from_a_newer_release_says_so(tmp_path):
    with ZipFile(tmp_path / "future.zip", "w") as archive:
        archive.writestr("backup.json", json.dumps({"format": 2}))
    assert "newer Pawlab" in fail(Config(tmp_path / "new"), "restore", tmp_path / "future.zip")
