"""`pawlab export`: the private key, and data folders in poor shape."""

import os
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from functools import partial

import pytest

from app.config import Config
from app.lab import start_lab
from app.storage import identities
from app.storage.identities import Arrival
from app.storage.tables.base import now
from app.study.loading import build_study
from teaching.errors import InputError
from tests.support.dashboard import rows
from tests.support.datasets import edit, files_in, pawlab, play, rows_of

IDS = ["007", "Émile, 2", "=1+1"]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = start_lab(Config(tmp_path / "pawlab-data"), build_study({"dogs": 1, "max_steps": 8}))
    with closing(lab.database):
        for known_as in [*IDS, "a bot"]:
            who = play(lab.database, lab.study, is_test=known_as == "a bot").id
            known = {"recruiter": "link", "id_hash": known_as, "arrival": Arrival(known_as)}
            lab.database.write(partial(identities.claim, person_id=who, **known))
        yield lab


def test_the_key_joins_to_the_export_and_is_private_and_logged(lab, tmp_path):
    assert pawlab("export", "out", "--key", "key.csv").exit_code == 0

    names = [name for (name,) in rows(lab, "SELECT pseudonym FROM participants ORDER BY id")][:3]
    cells = ["007", '"Émile, 2"', "'=1+1"]
    lines = (tmp_path / "key.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["participant,recruiter_id", *sorted(map("{},{}".format, names, cells))]
    assert {row["participant"] for row in rows_of(tmp_path / "out", "participants")} == set(names)
    assert "Émile".encode() not in b"".join(files_in(tmp_path / "out").values())
    assert (tmp_path / "key.csv").stat().st_mode & 0o077 == 0
    assert len(rows(lab, "SELECT * FROM audit_log WHERE action = 'key'")) == 1


def test_a_key_never_goes_into_an_export_or_over_a_file(lab, tmp_path):
    pawlab("export", "earlier")
    assert pawlab("export", "--key", "key.csv").exit_code == 0
    for arguments, message in [
        (["out", "--key", "out/key.csv"], "shared along with the export"),
        (["--key", "earlier/data/key.csv"], "shared along with the export"),
        (["out", "--public", "--key", "new.csv"], "fresh pseudonyms"),
        (["out", "--key", "key.csv"], "replaces nothing"),
    ]:
        assert message in pawlab("export", *arguments).stderr
    assert {path.name for path in tmp_path.iterdir()} == {"earlier", "key.csv", "pawlab-data"}


@pytest.mark.parametrize("is_served", [False, True])
def test_a_read_only_data_folder_is_exported_and_left_alone(lab, tmp_path, monkeypatch, is_served):
    if not is_served:
        lab.database.close()
    before = lab.config.sqlite_file.read_bytes(), sorted(lab.config.data_dir.iterdir())
    # File modes mean nothing to root, who runs the tests in a container.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)

    assert pawlab("export", "out").exit_code == 0

    assert len(rows_of(tmp_path / "out", "participants")) == 3
    assert (lab.config.sqlite_file.read_bytes(), sorted(lab.config.data_dir.iterdir())) == before


def test_a_lost_secret_is_named_and_not_replaced_by_a_wrong_one(lab):
    lab.config.secret_file.unlink()

    with pytest.raises(InputError, match="secret is missing"):
        start_lab(lab.config, lab.study)

    assert not lab.config.secret_file.exists()
    assert pawlab("export", "out").exit_code == 0


def test_redirected_output_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    command = [sys.executable, "-m", "app", "demonstrate", "coin", "--p", "0.7"]
    done = subprocess.run(command, capture_output=True)

    assert "ε" in done.stdout.decode()


def test_durations_across_a_clock_that_was_set_back_are_empty_and_verify_says_so(lab, tmp_path):
    ahead = play(lab.database, lab.study, consented_at=now() + timedelta(hours=1)).pseudonym
    out = tmp_path / "out"
    pawlab("export", out)

    for table, column in [("participants", "completed_ms"), ("trials", "elapsed_ms")]:
        assert {row["participant"] for row in rows_of(out, table) if not row[column]} == {ahead}
    verified = pawlab("verify", out)
    assert (verified.exit_code, "set back while 1 person" in verified.stderr) == (0, True)
    edit(out, "participants", 5, completed_ms="-3600000")
    assert "times run backwards" in pawlab("verify", out).stderr
