"""Helper processes that answer one line of JSON with another. Waiting for one blocks no client."""

import atexit
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson

from teaching.tasks.play import to_json

PYTHON = (sys.executable, "-P", "-m")
"""Without -P, a folder named `app` beside the study would be run in place of Pawlab."""
START_SECONDS = 60
"""A busy machine is slow to start Python, and that is not the time of any question."""
WATCH_SECONDS = 0.1


class StoppedError(Exception):
    """The process ended before it answered."""


class TooSlowError(Exception):
    """The process took too long, and was ended."""


class _Helper:
    def __init__(self, module: str) -> None:
        command = [*PYTHON, module]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._deadline = math.inf
        self._is_ready = self._was_late = self._has_ended = False
        # One for its whole life: a timer for each question would cost more than most answers.
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, question: object, seconds: float) -> Any:
        questions, answers = self._process.stdin, self._process.stdout
        assert questions
        assert answers
        try:
            if not self._is_ready:
                self._deadline = time.monotonic() + START_SECONDS
                self._is_ready = bool(answers.readline())
            self._deadline = time.monotonic() + seconds
            questions.write(orjson.dumps(question, option=orjson.OPT_APPEND_NEWLINE))
            questions.flush()
            answer = orjson.loads(answers.readline())
        except (OSError, orjson.JSONDecodeError) as error:
            raise (TooSlowError if self._was_late else StoppedError) from error
        finally:
            self._deadline = math.inf
        # If the answer just beat the end, the next question finds a helper that has stopped.
        self._was_late = False
        return answer

    def end(self) -> None:
        self._has_ended = True
        with suppress(OSError), self._process:
            self._process.kill()

    def _watch(self) -> None:
        while not self._has_ended:
            if time.monotonic() > self._deadline:
                self._was_late = True
                self._process.kill()
            time.sleep(WATCH_SECONDS)


class Pool:
    """Up to `size` processes of one module, each started when first needed.

    Make it in the process that uses it, so that under gevent its locks are gevent's.
    """

    def __init__(self, module: str, size: int) -> None:
        self._module = module
        self._room = threading.Semaphore(size)
        self._idle: list[_Helper] = []
        atexit.register(self.close)

    def ask(self, question: object, seconds: float) -> Any:
        with self._room:
            # The one used last is the likeliest to remember what it is asked about.
            helper = self._idle.pop() if self._idle else _Helper(self._module)
            try:
                answer = helper.ask(question, seconds)
            except BaseException:
                helper.end()
                raise
            self._idle.append(helper)
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().end()


def give_way(niceness: int) -> None:
    """For a process beside the server: run at low priority, and leave Ctrl+C to the server.

    A session of its own would do the latter, but Linux would then give it an equal share of CPU.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)


def answer_questions(answer: Callable[[Any], object], niceness: int = 0) -> None:
    """A helper's main loop. It ends with its server, which holds the other end of the pipe."""
    give_way(niceness)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A researcher's own code may print.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    answers.write(b"ready\n")
    answers.flush()
    for line in sys.stdin.buffer:
        answers.write(to_json(answer(orjson.loads(line))) + b"\n")
        answers.flush()
