"""The real `pawlab serve`, as a process on loopback."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property

import httpx
import psutil
from sqlalchemy import text

from app.bots.bot import Place
from app.config import Config
from app.storage.database import open_database
from app.study.loading import load_study

PAWLAB = [sys.executable, "-m", "app"]


def free_port():
    """From below the range that the system hands out, so no connection takes it in a restart."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return result


def clean_environment(**settings):
    """This process's environment, less anything that would point a test at real data or money."""
    private = ("DATABASE_URL", "REDIS_URL", "PAWLAB_", "CONNECT_", "PROLIFIC_", "SONA_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(private)}
    return kept | {name: value for name, value in settings.items() if value is not None}


class Server:
    """Serves `study`, the text of a study file, from `folder`."""

    nursery = None
    """Set for a test session. Without one, as in benchmarks, each server starts from nothing."""

    def __init__(self, folder, study="", database_url=None, environment=None, program=None):
        self.program = program
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data_dir = folder / "data"
        self.study_file = folder / "study.toml"
        self.study_file.write_text(study)
        self.database_url = database_url
        self.environment = clean_environment(DATABASE_URL=database_url, **(environment or {}))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.link = f"{self.url}/join"
        self.log_file = folder / f"server-{self.port}.log"
        self.process = None

    def start(self):
        return self.launch().wait_until_ready()

    def launch(self):
        arguments = ["--study", self.study_file, "--data", self.data_dir, "--port", str(self.port)]
        self.log_file.touch()
        if self.nursery and not self.program:
            self.process = self.nursery.start(
                ["serve", *arguments], self.environment, self.log_file
            )
            return self
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [*(self.program or PAWLAB), "serve", *arguments],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def wait_until_ready(self):
        wait_until(self._is_ready, 180)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        """`kill -9` of the server and its worker."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        # One that has only just been forked has no group of its own yet.
        self.process.kill()
        self.process.wait()
        wait_until(lambda: not is_listening(self.port))

    def kill_worker(self):
        """`kill -9` of the worker alone, which gunicorn then replaces."""
        victim = self.worker
        victim.kill()
        wait_until(lambda: not victim.is_running())

    @property
    def worker(self):
        return wait_until(psutil.Process(self.process.pid).children)[0]

    def command(self, *arguments):
        """Run a `pawlab` command against this server's data."""
        environment = self.environment | {"PAWLAB_DATA": str(self.data_dir)}
        command = [*PAWLAB, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def rows(self, sql, **parameters):
        with self.database.read() as connection:
            return connection.execute(text(sql), parameters).all()

    def place_of(self, token):
        """What a bot needs if it comes by a real link."""
        query = "SELECT seed, condition, block_order FROM participants WHERE token = :token"
        return Place(*self.rows(query, token=token)[0])

    @cached_property
    def database(self):
        return open_database(Config(self.data_dir, self.database_url))

    @property
    def study(self):
        return load_study(self.study_file)

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def events(self):
        """The log's lines, without what `serve` prints for people."""
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]

    @property
    def test_link(self):
        return self.url + re.search(r"/join\?test=\S+", self.log).group()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        if "database" in vars(self):
            self.database.close()

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return (
                is_listening(self.port)
                and httpx.get(f"{self.url}/healthz", verify=False, trust_env=False).is_success
            )
