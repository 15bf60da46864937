"""What any release wrote, this one opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest
from pandas.testing import assert_frame_equal

from analysis.api import analyze, read_dataset
from app.config import Config
from app.storage.database import Database, open_database
from app.storage.database import database_url as url_of
from app.study.loading import load_study
from tests.releases.make import RELEASES, pawlab, plain_answer, read_tables
from tests.support.dashboard import csrf_token
from tests.support.reports import page_text
from tests.support.servers import Server
from tests.support.visitor import Visitor

pytestmark = pytest.mark.usefixtures("rough_yardstick")

FOLDERS = sorted(file.parent for file in RELEASES.glob("*/expected.json"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request, tmp_path):
    """A copy, since opening a database migrates it."""
    return shutil.copytree(request.param, tmp_path / "release")


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def tables_as_written(release):
    with closing(Database(url_of(Config(release / "data")))) as database:
        return read_tables(database)


def trials_in(tables):
    return tables["trials"] + tables.get("task_trials", [])


def holds(new, old):
    """A later release may add settings, columns and fields, but not lose or change any."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_this_release_has_its_fixtures():
    assert version("pawlab") in [folder.name for folder in FOLDERS]


def test_the_study_file_means_what_it_meant(release):
    (stored,) = tables_as_written(release)["study_versions"]
    assert holds(json.loads(load_study(release / "study").document), json.loads(stored["document"]))


def test_an_unedited_study_with_an_own_learner_keeps_its_hash():
    release = RELEASES / "0.1.0-own-learner"
    expected = json.loads((release / "expected.json").read_text())
    assert load_study(release / "study").version == expected["study_version"]


@pytest.mark.parametrize(
    ("template", "unchanged", "then"),
    [
        ("scanner", "", "v1dcdfea83a2e3256"),
        # Its participants see probabilities, which are drawn differently unless it says this.
        ("flowers", 'probability_scale = "shared"\n', "vd6af492fff8f6680"),
    ],
)
def test_a_template_keeps_its_hash_unless_what_people_meet_changed(
    tmp_path, template, unchanged, then
):
    file = shutil.copytree(RELEASES / "0.1.0" / "study", tmp_path / "study") / "study.toml"
    written = (RELEASES / "0.1.0-templates" / f"{template}.toml").read_bytes()
    file.write_bytes(written)
    assert (load_study(file).version == then) == (not unchanged)
    file.write_bytes(unchanged.encode() + written)
    assert load_study(file).version == then


def test_the_database_migrates_with_every_value_kept(release):
    written = tables_as_written(release)
    del written["alembic_version"]
    assert trials_in(written)
    assert all(written[table] for table in ("survey_answers", "accounts", "payments"))
    with closing(open_database(Config(release / "data"))) as database:
        assert holds(read_tables(database), written)


def test_the_export_verifies_and_can_be_analysed(release):
    place, trials = Config(release / "data"), len(trials_in(tables_as_written(release)))
    code = list(release.glob("export/materials/**/*.py"))
    named = [f"--learner={file}" for file in code]
    verified = pawlab(place, "verify", release / "export", "--json", *named)
    assert json.loads(verified)["trials"] == trials
    assert read_dataset(release / "export").simulated
    results = analyze(release / "export", learners=code)
    assert f"{len(results.rounds)} {results.words.many} from 10 simulated" in page_text(results)
    assert (len(results.trials) > 0, list(results.replay_problems)) == (True, [])


@pytest.mark.parametrize("export", sorted(RELEASES.glob("*-exports/*")), ids=lambda path: path.name)
def test_every_other_kind_of_task_replays_as_it_did(export, tmp_path):
    verified = json.loads(pawlab(Config(tmp_path), "verify", export, "--json"))
    assert verified["trials"] == len(read_dataset(export).trials) > 0


def test_the_backup_restores_and_exports_the_same_rows(release, config, tmp_path):
    pawlab(config, "restore", release / "backup.zip")
    pawlab(config, "export", tmp_path / "export")
    new, old = read_dataset(tmp_path / "export"), read_dataset(release / "export")
    tables = ("rounds", "trials", "survey", "quiz", "ratings")
    for table in (each for each in tables if getattr(old, each) is not None):
        written = getattr(old, table).dropna(axis="columns", how="all")
        assert_frame_equal(getattr(new, table)[written.columns], written, check_exact=True)


def test_someone_who_was_mid_task_carries_on_and_the_researcher_signs_in(
    release, expected, database_url
):
    midway = expected["midway"]
    if database_url:
        pawlab(Config(release / "data", database_url), "restore", release / "backup.zip")
    # Under a different study, as after an upgrade: they keep the one that they started.
    with Server(release, "dogs = 1", database_url) as server:
        visitor = Visitor(server.url).open(f"/p/{midway['token']}")
        with visitor.socket() as socket:
            assert holds(socket.state, midway["state"])
            while not (socket.state["done"] or socket.state.get("pause")):
                assert "error" not in socket.give(plain_answer(socket.state))
        assert visitor.reload().kind == ("ratings" if "round" in midway["state"] else "survey")
        assert Visitor(server.url).open(f"/join?participant={midway['id']}").kind == "end"
        pawlab(server, "export", release / "later")
        verified = pawlab(
            server, "verify", release / "later", "--json", "--study", release / "study"
        )
        assert json.loads(verified)["trials"] == len(trials_in(read_tables(server.database)))

        researcher = Visitor(server.url).open("/admin")
        researcher.submit(csrf_token=csrf_token(researcher.response.text), **expected["account"])
        assert (researcher.response.status_code, researcher.response.url.path) == (200, "/admin")


def test_someone_who_was_erased_under_the_first_release_loses_their_code(tmp_path):
    config = Config(shutil.copytree(RELEASES / "0.1.0" / "data", tmp_path / "data"))
    with closing(sqlite3.connect(config.sqlite_file)) as old, old:
        old.execute("UPDATE participants SET erased_at = last_seen_at WHERE id = 1")
    with closing(open_database(config)) as database:
        people = read_tables(database)["participants"]
    assert all(bool(each["completion_code"]) != bool(each["erased_at"]) for each in people)
