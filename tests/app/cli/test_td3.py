import sys
import tomllib
from pathlib import Path

from click.testing import CliRunner

from app.cli import main

ROOT = Path(__file__).parents[3]


def test_without_the_extra_the_command_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    result = CliRunner().invoke(main, ["td3"])
    assert result.exit_code == 1
    assert "[td3]" in result.stderr


def test_neither_the_default_install_nor_development_pulls_in_pytorch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = " ".join(project["dependencies"] + extras["dev"] + extras["gym"])
    assert not any(name in wanted for name in ("torch", "stable-baselines3", "td3"))
