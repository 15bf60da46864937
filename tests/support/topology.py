"""What docker-compose.yml runs, as plain processes on loopback, with the same Caddyfile."""

import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from scripts.test_tools import CADDY, VALKEY
from tests.support.servers import Server, clean_environment, free_port, is_listening, wait_until

ROOT = Path(__file__).parents[2]


class Service:
    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.folder = folder
        self.port = free_port()
        self.environment = clean_environment()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        wait_until(lambda: self.process.poll() is not None or is_listening(self.port))
        assert self.process.poll() is None, self.log
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Valkey(Service):
    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"redis://127.0.0.1:{self.port}"
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.command = [VALKEY.require(), *options]


class Caddy(Service):
    """Signs its own certificate, and keeps that in its folder: it asks nobody for one."""

    def __init__(self, folder, instances):
        super().__init__(folder)
        self.url = f"https://127.0.0.1:{self.port}"
        self.root_certificate = folder / "caddy/pki/authorities/local/root.crt"
        self.command = [CADDY.require(), "run", "--config", ROOT / "Caddyfile"]
        self.environment = clean_environment(
            PAWLAB_DOMAIN=self.url,
            PAWLAB_INSTANCES=" ".join(f"127.0.0.1:{instance.port}" for instance in instances),
            CADDY_OPTIONS="default_bind 127.0.0.1\nlocal_certs\nauto_https disable_redirects",
            **dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder)),
        )

    def is_ready(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", verify=False, trust_env=False).is_success


class PathProxy(Service):
    """A university's web server, which hands one path to Pawlab and knows no other."""

    def __init__(self, folder, instance, path, strips):
        super().__init__(folder)
        self.url = f"http://127.0.0.1:{self.port}{path}"
        (folder / "Caddyfile").write_text(f"""{{
            admin off
            default_bind 127.0.0.1
        }}
        http://127.0.0.1:{self.port} {{
            {"handle_path" if strips else "handle"} {path}* {{
                reverse_proxy 127.0.0.1:{instance.port}
            }}
            respond 404
        }}""")
        self.command = [CADDY.require(), "run"]
        homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
        self.environment = clean_environment(**homes)


class Topology:
    """Caddy, two instances that start together on a new database, and Valkey."""

    def __init__(self, folder, study, database_url):
        self.valkey = Valkey(folder / "valkey")
        settings = {"REDIS_URL": self.valkey.url, "PAWLAB_PROXIES": "1", "PAWLAB_LOG": "info"}
        self.instances = [Server(folder, study, database_url, settings) for _ in range(2)]
        self.caddy = Caddy(folder / "proxy", self.instances)
        self.url = self.caddy.url
        self.link = f"{self.url}/join"
        for instance in self.instances:
            instance.environment["PAWLAB_PUBLIC_URL"] = self.url

    def __enter__(self):
        with ExitStack() as running:
            running.enter_context(self.valkey)
            for instance in self.instances:
                running.push(instance.launch())
            for instance in self.instances:
                instance.wait_until_ready()
            running.enter_context(self.caddy)
            wait_until(self.caddy.is_ready)
            patch = running.enter_context(pytest.MonkeyPatch.context())
            patch.setenv("SSL_CERT_FILE", str(self.caddy.root_certificate))
            self._running = running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()
