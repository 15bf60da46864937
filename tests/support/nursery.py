"""Servers forked from a process that has imported Pawlab, since importing is most of a start.

The nursery patches and imports just as `pawlab serve` does, and then only forks. Each child runs
the real command, in a session of its own.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Lock


def share_compiled_templates(folder):
    """Every application would otherwise compile them again."""
    from flask import Flask
    from jinja2 import FileSystemBytecodeCache

    Flask.jinja_options = {"bytecode_cache": FileSystemBytecodeCache(str(folder))}


class Nursery:
    def __init__(self, templates):
        command = [sys.executable, "-P", __file__, templates]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
        self._turn = Lock()

    def start(self, arguments, environment, log_file):
        place = str(log_file), str(Path.cwd())
        return Child(self, self.ask("start", list(map(str, arguments)), environment, *place))

    def ask(self, *question):
        with self._turn:
            print(json.dumps(question), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())

    def close(self):
        self._process.communicate()


class Child:
    """As much of `Popen` as the tests use."""

    def __init__(self, nursery, pid):
        self._nursery, self.pid, self.returncode = nursery, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._nursery.ask("poll", self.pid)
        return self.returncode

    def wait(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            assert time.monotonic() < deadline, f"the server still runs after {timeout} s"
            time.sleep(0.01)
        return self.returncode

    def terminate(self):
        self._signal(signal.SIGTERM)

    def kill(self):
        self._signal(signal.SIGKILL)

    def _signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def fork_on_request():
    """Returns only in a child, with what that is to run."""
    fork, waitpid = os.fork, os.waitpid
    from gevent import monkey

    monkey.patch_all()
    import psycopg  # noqa: F401

    import app.cli.serve
    import app.server.serving
    import app.server.worker
    import app.study.loading  # noqa: F401

    share_compiled_templates(sys.argv[1])
    for line in sys.stdin:
        question, *details = json.loads(line)
        if question == "poll":
            ended, status = waitpid(*details, os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := fork()):
            return details
        print(json.dumps(answer), flush=True)
    sys.exit()


def run(arguments, environment, log_file, folder):
    from app.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(log_file, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    main(arguments, prog_name="pawlab")


if __name__ == "__main__":
    run(*fork_on_request())
