"""Asking the calculator. Each question has a process of its own, so none waits for another."""

import os
import threading
import time
from functools import cache, partial
from typing import Any, Literal

import orjson

from app.processes import Pool, StoppedError, TooSlowError
from app.study.schema import Study
from teaching.errors import InputError

PATIENCE_SECONDS = 120
RETRY_SECONDS = 60

Answer = dict[str, Any]
Question = Literal["baseline", "replay", "review", "sample"]

_baselines: dict[str, Answer | None] = {}
_retry_at: dict[str, float] = {}


def ask(question: Question, study: Study, seconds: float = PATIENCE_SECONDS, **given: Any) -> Any:
    asking = partial(_pool(question, os.getpid()).ask, [question, study.document, given], seconds)
    try:
        try:
            reply = asking()
        except StoppedError:
            # Something else may have ended it while it was idle.
            reply = asking()
    except TooSlowError as error:
        raise InputError(f"The calculation took more than {seconds:g} s.") from error
    except StoppedError as error:
        raise InputError("The calculation stopped. See the server's log.") from error
    if "error" in reply:
        raise InputError(reply["error"])
    return reply["answer"]


def baseline(study: Study, condition: str) -> Answer | None:
    """A `Benchmark`'s fields, or an `error`, or nothing for a task that has no best teacher.

    It is `None` until it is known: no page waits for it.
    """
    task = describe_task(study, condition)

    def find() -> None:
        try:
            _baselines[task] = ask("baseline", study, condition=condition)
        except InputError as error:
            _baselines[task] = {"error": str(error)}
            _retry_at[task] = time.monotonic() + RETRY_SECONDS

    if task not in _baselines or _retry_at.get(task, float("inf")) < time.monotonic():
        _baselines[task] = None
        _retry_at.pop(task, None)
        threading.Thread(target=find, daemon=True).start()
    return _baselines[task]


def describe_task(study: Study, name: str) -> str:
    """Everything that a condition's task is built from."""
    condition = study.condition(name)
    settings = condition.model_dump(mode="json", exclude={"weight"})
    code = [study.code[file] for file in condition.files]
    return orjson.dumps([str(study.task), settings, code]).decode()


@cache
def _pool(question: Question, process_id: int) -> Pool:
    return Pool("app.admin.calculator.worker", 1)
