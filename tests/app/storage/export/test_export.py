import json
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from app.config import Config
from app.storage import audit, erasure, identities, people, studies
from app.storage.database import open_database
from app.storage.export import export_dataset, snapshot
from app.storage.identities import Arrival
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, quiz_answers, survey_answers, trials
from app.study.loading import build_study
from tests.support.datasets import files_in, pawlab, play, register, rows_of

AWKWARD = '=HYPERLINK("http://example.org");@x\n- naïve, "so" 🐕\r\'tis'


@pytest.fixture
def study(database):
    study = build_study({"dogs": 2, "max_steps": 12})
    register(database, study)
    return study


def stored(database, table):
    owned = select(table, participants.c.pseudonym, participants.c.consented_at)
    query = select(table) if table is participants else owned.join_from(table, participants)
    with database.read() as connection:
        rows = connection.execute(query.order_by(participants.c.pseudonym, *table.primary_key))
        return [dict(row) for row in rows.mappings()]


def assert_same(exported, row, renamed):
    """Every stored field is exported under its own name or the one in `renamed`."""
    for name, value in row.items():
        if column := renamed.get(name, name):
            cell = exported[column]
            cell = datetime.fromisoformat(cell) if isinstance(value, datetime) else cell
            assert cell == ("" if value is None else value), name


def test_the_export_equals_the_database_field_by_field(database, study, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "BATCH_TRIALS", 30)
    counts = {"reconnects": 1, "absences": 2, "absent_ms": 2**33, "pastes": 4, "scripted_events": 5}
    for condition in study.levels:
        play(database, study, condition=condition, survey={"strategy": AWKWARD, "age": "34"})
    play(database, study, "idle", decision="include", decision_reason="-1", note=AWKWARD, **counts)
    play(database, study, "random", stop_after=3, webdriver=True, device="phone")

    manifest = export_dataset(database, tmp_path / "out")

    dataset = read_dataset(tmp_path / "out")
    shared = {"pseudonym": "participant", "participant_id": None, "consented_at": None}
    unexported = dict.fromkeys(["id", "token", "completion_code", "pauses", "block_order"])
    # This study has no attention checks and shuffles nothing.
    unexported |= dict.fromkeys(["attention_misses", "inattentive"])
    others = dict.fromkeys(["score", "cells", "condition", "practice"])
    shared |= dict.fromkeys(["shown", "correct"])
    for name, table, renamed in [
        (
            "participants",
            participants,
            {"pseudonym": "participant", "stage": "status", **unexported},
        ),
        ("trials", trials, shared | {"q_values": None, "day": None}),
        ("dogs", dogs, shared | {"finished_at": "recorded_at"} | others),
        ("quiz", quiz_answers, shared | {"answered_at": "recorded_at"}),
        ("survey", survey_answers, shared),
    ]:
        exported, rows = getattr(dataset, name).to_dict("records"), stored(database, table)
        assert len(exported) == len(rows) == manifest.row_counts[name] > 0
        key = [column.name for column in table.primary_key][1:]
        rows.sort(key=lambda row: [row[each] for each in ["pseudonym", *key]])
        for found, row in zip(exported, rows, strict=True):
            assert_same(found, row, renamed)
            if name == "trials":
                assert [found["q_left"], found["q_right"]] == json.loads(row["q_values"])
                since = row["recorded_at"] - row["consented_at"]
                assert found["elapsed_ms"] == since // timedelta(milliseconds=1)
    verification = verify_dataset(dataset)
    assert (verification.problems, verification.trials) == ([], len(dataset.trials))


def test_what_is_written_during_an_export_is_not_in_it(database, study, tmp_path):
    first = play(database, study, survey={"strategy": "praise"})

    def meanwhile(done, total):
        if done == 0:
            play(database, study)
            database.write(lambda c: erasure.erase(c, "ann", people.find(c, "id", first.id)))

    export_dataset(database, tmp_path / "out", progress=meanwhile)

    dataset = read_dataset(tmp_path / "out")
    assert list(dataset.participants["participant"]) == [first.pseudonym]
    assert (len(dataset.dogs), len(dataset.survey), len(dataset.changes)) == (2, 1, 0)
    assert verify_dataset(dataset).problems == []


def test_exclusions_agree_with_who_the_server_counts(database, study, tmp_path):
    reasons = {
        play(database, study).pseudonym: "",
        play(database, study, "idle").pseudonym: "idle",
        play(database, study, "idle", decision="include").pseudonym: "",
        play(database, study, "idle", decision="exclude").pseudonym: "researcher",
        play(database, study, stop_after=2, decision="include").pseudonym: "incomplete",
        play(database, study, stop_after=0, departure="quiz").pseudonym: "quiz",
        play(database, study, departure="withdrew").pseudonym: "withdrew",
    }
    erased = play(database, study)
    database.write(lambda c: erasure.erase(c, "ann", people.find(c, "id", erased.id)))

    export_dataset(database, tmp_path / "out")

    rows = rows_of(tmp_path / "out", "participants")
    found = {row["participant"]: row["exclusion_reason"] for row in rows}
    assert found == reasons | {erased.pseudonym: "erased"}
    with database.read() as connection:
        counted = set(connection.scalars(select(participants.c.pseudonym).where(people.INCLUDED)))
    assert {row["participant"] for row in rows if row["excluded"] == "0"} == counted
    assert verify_dataset(read_dataset(tmp_path / "out")).problems == []


def test_no_id_or_token_leaves_even_if_someone_typed_it(database, study, tmp_path):
    worker, session = "A2QX9WORKER7Z", "3ASSIGNMENT9XYZ"
    typed = {"strategy": f"My ID is {worker.lower()}. dog 12", "problems": "ann@example.org!"}
    person = play(database, study, survey=typed, note=f"wrote about {session}")
    other, plain = play(database, study, note=f"/p/{person.token}"), play(database, study)

    def identify(connection):
        identities.claim(connection, person.id, "mturk", "hash-1", Arrival(worker, session))
        identities.claim(connection, other.id, "link", "hash-2", Arrival("ann@example.org"))
        identities.claim(connection, plain.id, "link", "hash-3", Arrival("dog"))
        audit.record(connection, "ann", "change", "exclude", person.pseudonym, f"ID:{worker}")

    database.write(identify)
    export_dataset(database, tmp_path / "out")

    everything = b"".join(files_in(tmp_path / "out").values()).decode().lower()
    for secret in (worker, session, "ann@example", person.token, person.completion_code, "hash-1"):
        assert secret.lower() not in everything
    assert "my id is [id removed]. dog 12" in everything


@pytest.mark.parametrize(
    "their_id", ["Given Middle Family", "first.o'last@uni.example", "2023/004512", "_user_2041"]
)
def test_an_id_of_several_words_is_found_among_punctuation(database, study, tmp_path, their_id):
    typed = f"In 2023 I was given it:{their_id.upper()}.Thanks,{their_id}"
    person = play(database, study, survey={"strategy": typed})
    database.write(lambda c: identities.claim(c, person.id, "link", "hash", Arrival(their_id)))

    export_dataset(database, tmp_path / "out")

    answers = {row["question"]: row["answer"] for row in rows_of(tmp_path / "out", "survey")}
    expected = "In 2023 I was given it:[ID removed].Thanks,[ID removed]"
    assert answers["strategy"].replace("_", "") == expected


def test_tests_are_left_out_unless_asked_for(database, study, tmp_path):
    real, bot = play(database, study), play(database, study, is_test=True)
    database.write(lambda c: audit.record(c, "ann", "change", "exclude", bot.pseudonym))

    assert export_dataset(database, tmp_path / "without").tests_left_out == 1
    export_dataset(database, tmp_path / "with", include_tests=True)

    assert not any(bot.pseudonym.encode() in b for b in files_in(tmp_path / "without").values())
    flags = {row["participant"]: row["is_test"] for row in rows_of(tmp_path / "with", "dogs")}
    assert flags == {real.pseudonym: "0", bot.pseudonym: "1"}


def test_every_version_and_every_change_after_launch_is_there(database, study, tmp_path):
    play(database, study)
    later = build_study({"dogs": 1, "conditions": [{"name": "new", "epsilon": 0.5}]})
    register(database, later)
    play(database, later)

    def happenings(connection):
        audit.record(connection, "ann", "access", "download")
        audit.record(connection, "ann", "change", "target", "main", "50")
        studies.count_visit(connection, "main", "declined")
        studies.set_fact(connection, "simulated", "1")

    database.write(happenings)
    export_dataset(database, tmp_path / "out")

    dataset = read_dataset(tmp_path / "out")
    texts = {version: each.text for version, each in dataset.studies.items()}
    assert texts == {study.version: study.document, later.version: later.document}
    assert all(each.content_hash == version for version, each in dataset.studies.items())
    changes = dataset.changes[["action", "subject", "enrolled"]].values.tolist()
    assert changes == [["version", "main", 1], ["target", "main", 2]]
    assert list(dataset.waves["declined"]) == [1]
    assert dataset.simulated
    assert verify_dataset(dataset).trials == len(dataset.trials)


def test_a_study_that_nobody_has_joined_exports_and_verifies(config, study, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", config.database_url or "")

    result = pawlab("export", tmp_path / "out", "--data", config.data_dir, "--json")

    assert json.loads(result.stdout)["row_counts"]["participants"] == 0
    assert pawlab("verify", tmp_path / "out").exit_code == 0


def test_a_missing_database_is_an_error_and_not_a_new_one(config, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", config.database_url or "")

    result = pawlab("export", tmp_path / "out", "--data", config.data_dir)

    assert result.exit_code == 1
    assert "no database at" in result.stderr or "holds no study" in result.stderr
    assert list(tmp_path.iterdir()) == []


TERMINATED = """
import os, signal, sys
from app.cli import main
from app.storage.export.snapshot import Snapshot

def terminate(*_):
    assert not {"pandas", "flask"} & set(sys.modules)
    os.kill(os.getpid(), getattr(signal, os.environ["SIGNAL"]))

Snapshot._records = terminate
main()
"""


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_terminated_export_leaves_nothing_behind(tmp_path, monkeypatch, name, status):
    monkeypatch.setenv("SIGNAL", name)
    database, study = open_database(Config(tmp_path / "data"), create=True), build_study({})
    register(database, study)
    play(database, study, stop_after=1)
    database.close()
    arguments = ["export", "out", "--data", "data", "--progress-lines"]

    done = subprocess.run(
        [sys.executable, "-c", TERMINATED, *arguments], cwd=tmp_path, capture_output=True, text=True
    )

    assert (done.returncode, done.stdout, done.stderr) == (status, "0 1\n", "")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_database_that_fails_midway_is_one_clear_line(
    config, database, study, tmp_path, monkeypatch
):
    monkeypatch.setenv("DATABASE_URL", config.database_url or "")
    play(database, study, stop_after=1)
    database.write(dogs.drop)

    result = pawlab("export", tmp_path / "out", "--data", config.data_dir)

    assert result.stderr.startswith("Error: Nothing was exported")
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()
