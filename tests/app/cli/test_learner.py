import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from app.cli import main
from app.study.loading import load_study
from tests.support.dogs import GUIDE, SARSA_CHECK, SARSA_SOURCE, SARSA_STUDY


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "sarsa.py").write_text(SARSA_SOURCE)
    (tmp_path / "study.toml").write_text(SARSA_STUDY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def learner(*arguments):
    return CliRunner().invoke(main, ["learner", *arguments])


def test_the_guides_example_works_as_written_outside_the_checkout(folder):
    [command] = re.findall(r"`pawlab learner (sarsa.py .*?)`", GUIDE)
    assert learner(*command.split()).stdout.startswith("Sarsa keeps the contract.")
    subprocess.run([sys.executable, "-c", SARSA_CHECK + "assert not warnings"], check=True)
    assert load_study(folder / "study.toml").build("sarsa").learner.gamma == 0.5


def test_a_file_saved_on_windows_is_checked_in_the_studys_gardens(folder):
    (folder / "windows.py").write_text(SARSA_SOURCE, encoding="utf-8-sig", newline="\r\n")
    result = learner("windows.py", "Sarsa", "--study", "study.toml", "--json")
    assert json.loads(result.stdout)["warnings"] == []


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        (("[list(row) for row in table]", "table"), ["Sarsa"], "changed the mind"),
        (("move.went_home", "move.home"), ["Sarsa"], "no attribute 'home' (line 26)"),
        (("", ""), ["sarsa"], "no class named sarsa"),
        (("", ""), ["Sarsa", "--set", "gamma"], "such as gamma=0.5"),
        (("table", "täble"), ["Sarsa"], "not UTF-8"),
    ],
)
def test_a_fault_is_one_line_and_exits_1(folder, edit, arguments, message):
    (folder / "sarsa.py").write_text(SARSA_SOURCE.replace(*edit), encoding="latin-1")
    result = learner("sarsa.py", *arguments)
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert message in line
