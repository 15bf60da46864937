"""Helper processes that answer one line of JSON with another. Waiting for one blocks no client."""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson

from teaching.tasks.play import to_json

PYTHON = (sys.executable, "-P", "-m")
"""Without -P, a folder named `app` beside the study would be run in place of Pawlab."""


class StoppedError(Exception):
    """The process ended before it answered."""


class TooSlowError(Exception):
    """The process took too long, and was ended."""


class Pool:
    """Up to `size` processes of one module, each started when first needed.

    Make it in the process that uses it, so that under gevent its locks are gevent's.
    """

    def __init__(self, module: str, size: int) -> None:
        self._module = module
        self._room = threading.Semaphore(size)
        self._idle: list[subprocess.Popen[bytes]] = []
        atexit.register(self.close)

    def ask(self, question: object, seconds: float) -> Any:
        with self._process() as process:
            assert process.stdin
            assert process.stdout
            deadline = threading.Timer(seconds, process.kill)
            deadline.daemon = True
            deadline.start()
            try:
                process.stdin.write(orjson.dumps(question, option=orjson.OPT_APPEND_NEWLINE))
                process.stdin.flush()
                return orjson.loads(process.stdout.readline())
            except (OSError, orjson.JSONDecodeError) as error:
                was_late = deadline.finished.wait(0.1)
                raise (TooSlowError if was_late else StoppedError) from error
            finally:
                deadline.cancel()

    def close(self) -> None:
        while self._idle:
            _end(self._idle.pop())

    @contextmanager
    def _process(self) -> Iterator["subprocess.Popen[bytes]"]:
        with self._room:
            # The one used last is the likeliest to remember what it is asked about.
            process = self._idle.pop() if self._idle else self._start()
            try:
                yield process
            except BaseException:
                _end(process)
                raise
            self._idle.append(process)

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [*PYTHON, self._module]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def give_way(niceness: int) -> None:
    """For a process beside the server: run at low priority, and leave Ctrl+C to the server.

    A session of its own would do the latter, but Linux would then give it an equal share of CPU.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)


def answer_questions(answer: Callable[[Any], object]) -> None:
    """A helper's main loop. It ends with its server, which holds the other end of the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A researcher's own code may print.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for line in sys.stdin.buffer:
        answers.write(to_json(answer(orjson.loads(line))) + b"\n")
        answers.flush()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
