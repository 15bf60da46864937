"""Asking the calculator, which starts when first needed and ends when this process does."""

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import orjson

from app.study.schema import Study
from teaching.errors import InputError
from teaching.feedback.settings import OwnLearner

PATIENCE_SECONDS = 120
RETRY_SECONDS = 60
PYTHON = (sys.executable, "-P", "-m")
"""Without -P, a folder named `app` beside the study would be run in place of Pawlab."""

Answer = dict[str, Any]


def give_way(niceness: int) -> None:
    """For a process beside the server: run at low priority, and leave Ctrl+C to the server.

    A session of its own would do the latter, but Linux would then give it an equal share of CPU.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)


def describe_task(study: Study, name: str) -> str:
    """Everything that a condition's task is built from."""
    condition = study.condition(name)
    own = [condition.learner.file] if isinstance(condition.learner, OwnLearner) else []
    settings = condition.model_dump(mode="json", exclude={"weight"})
    return orjson.dumps([settings, {file: study.code[file] for file in own}]).decode()


class Calculator:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._baselines: dict[str, Answer | None] = {}
        self._retry_at: dict[str, float] = {}

    def ask(self, question: str, task: str, **arguments: object) -> Answer:
        line = orjson.dumps([question, task, arguments], option=orjson.OPT_APPEND_NEWLINE)
        with self._turn:
            reply = self._exchange(line)
        if "error" in reply:
            raise InputError(reply["error"])
        answer: Answer = reply["answer"]
        return answer

    def baseline(self, task: str) -> Answer | None:
        """The baseline, or its `error`. It is `None` until it is known: no page waits for it."""
        if task not in self._baselines or self._retry_at.get(task, float("inf")) < time.monotonic():
            self._baselines[task] = None
            self._retry_at.pop(task, None)
            threading.Thread(target=self._find_baseline, args=[task], daemon=True).start()
        return self._baselines[task]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _find_baseline(self, task: str) -> None:
        try:
            self._baselines[task] = self.ask("baseline", task)
        except InputError as error:
            self._baselines[task] = {"error": str(error)}
            self._retry_at[task] = time.monotonic() + RETRY_SECONDS

    def _exchange(self, line: bytes) -> Answer:
        if self._process is None or self._process.poll() is not None:
            self._start()
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            process.stdin.write(line)
            process.stdin.flush()
            reply: Answer = orjson.loads(process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            return {"error": "The calculation stopped or took too long. See the server's log."}
        finally:
            deadline.cancel()
        return reply

    def _start(self) -> None:
        self.close()
        self._process = subprocess.Popen(
            [*PYTHON, "app.admin.calculator.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        atexit.unregister(self.close)
        atexit.register(self.close)


calculator = Calculator()
