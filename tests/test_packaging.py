import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.own_task import teach_every_robot
from tests.support.servers import PAWLAB, Server
from tests.support.visitor import Visitor

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    installed = tmp_path_factory.mktemp("installed")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", installed, ROOT], check=True)
    return installed


@pytest.fixture(autouse=True)
def outside_the_checkout(installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(installed))


def test_a_built_wheel_serves_the_study_from_outside_the_checkout(installed, tmp_path):
    where = [sys.executable, "-c", "from app.resources import ROOT; print(ROOT)"]
    assert Path(subprocess.check_output(where, text=True).strip()) == installed / "app"

    study = 'quiz = []\nconditions = [{ name = "only" }]'
    with Server(tmp_path / "study", study, program=PAWLAB) as server:
        visitor = Visitor(server.url).reach_task()
        scripts = re.search(r"/static/\w+/", visitor.response.text).group()
        assert httpx.get(f"{server.url}{scripts}vendor/socket.io.esm.min.js").is_success
        bundle = httpx.get(f"{server.url}{scripts}participant/task.js").raise_for_status().text
        assert 'from "./' not in bundle
        with visitor.socket() as socket:
            socket.finish()
        assert server.command("export", "export").returncode == 0
        assert server.command("analyze", "export", "--out", "report").returncode == 0


def test_a_labs_own_task_goes_from_init_through_a_browser_to_a_report(page, tmp_path):
    subprocess.run([*PAWLAB, "init", "robots", "--template", "own-task"], check=True)
    study = tmp_path / "robots" / "study.toml"
    with Server(study.parent, study.read_text(), program=PAWLAB) as server:
        page.goto(server.link)
        teach_every_robot(page)
        assert server.command("export", "export").returncode == 0
        analysed = server.command(
            "analyze", "export", "--study", study, "--out", "report", "--jobs=1"
        )
    assert "1 of 1 participants and their 3 lessons" in analysed.stdout, analysed.stderr
    assert "optimal teacher" in (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
