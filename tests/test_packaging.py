import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.servers import Server
from tests.support.visitor import Visitor

ROOT = Path(__file__).parents[1]


def test_a_built_wheel_serves_the_study_from_outside_the_checkout(tmp_path, monkeypatch):
    installed = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", installed, ROOT], check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(installed))
    where = [sys.executable, "-c", "from app.resources import ROOT; print(ROOT)"]
    assert Path(subprocess.check_output(where, text=True).strip()) == installed / "app"

    with Server(tmp_path / "study", "quiz = []") as server:
        visitor = Visitor(server.url).reach_task()
        scripts = re.search(r"/static/\w+/", visitor.response.text).group()
        assert httpx.get(f"{server.url}{scripts}vendor/socket.io.esm.min.js").is_success
        bundle = httpx.get(f"{server.url}{scripts}participant/task.js").raise_for_status().text
        assert 'from "./' not in bundle
        with visitor.socket() as socket:
            socket.finish()
        assert server.command("export", "export").returncode == 0
        assert server.command("analyze", "export", "--out", "report").returncode == 0
