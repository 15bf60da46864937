"""No test runs a container: these check what Docker would be told."""

import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from app.cli.serve import serve
from app.config import Config
from app.storage.database import database_url
from scripts.test_tools import COMPOSE
from tests.support.servers import clean_environment
from tests.support.topology import ROOT

SETTINGS = {"PAWLAB_DOMAIN": "study.example.org", "POSTGRES_PASSWORD": "a@b/c:d"}


def compose_config(folder, settings):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    environment = {k: v for k, v in clean_environment().items() if k not in SETTINGS}
    command = [COMPOSE.require(), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose_config(tmp_path_factory.mktemp("compose"), SETTINGS | {"SONA_CREDIT_URL": "x"})
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", SETTINGS)
def test_nothing_starts_without(name, tmp_path):
    done = compose_config(tmp_path, SETTINGS | {name: ""})
    assert done.returncode != 0
    assert f"Set {name} in .env" in done.stderr


def test_only_the_proxy_can_be_reached_from_outside(services):
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]


def test_the_proxy_is_told_of_every_instance_and_they_are_alike(services):
    instances = [name for name, service in services.items() if "build" in service]
    told = services["caddy"]["environment"]["PAWLAB_INSTANCES"].split()
    assert told == [f"{name}:8000" for name in instances]
    assert services["app1"] == services["app2"]


def test_every_service_restarts_and_has_a_health_check(services):
    assert "HEALTHCHECK" in (ROOT / "Dockerfile").read_text()
    for service in services.values():
        assert service["restart"] == "unless-stopped"
        assert "healthcheck" in service or "build" in service


def test_the_database_the_secret_and_the_certificates_are_on_volumes(services):
    def kept(name):
        return [each["target"] for each in services[name]["volumes"] if each["type"] == "volume"]

    assert kept("postgres") == ["/var/lib/postgresql/data"]
    assert kept("app1") == kept("caddy") == ["/data"]


def test_an_instance_understands_its_command_and_its_settings(services, monkeypatch, tmp_path):
    name, *arguments = services["app1"]["command"]
    arguments = [str(tmp_path) if argument == "/study" else argument for argument in arguments]
    assert serve.make_context(name, arguments).params["port"] == 8000
    environment = services["app1"]["environment"]
    for setting, value in environment.items():
        monkeypatch.setenv(setting, value)
    config = Config.from_environment(Path("/data"))
    assert (config.public_url, config.proxies) == ("https://study.example.org", 1)
    assert database_url(config).host == "postgres"
    assert config.redis_url == "redis://valkey:6379"
    assert environment["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert environment["SONA_CREDIT_URL"] == "x"


def test_the_image_is_built_from_the_packages_and_never_from_data():
    rules = re.findall(r"^[^#\n].*", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    included = {rule[1:] for rule in rules if rule.startswith("!")}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert rules[0] == "*"
    assert included >= set(project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"])
    assert included >= {"migrations", "static", "templates", "requirements.txt"}
    assert re.search(r"^USER [1-9]", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
