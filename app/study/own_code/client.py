"""The server's side: a task that stands in for the researcher's, and asks a helper process."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import orjson

from app.processes import Pool, StoppedError, TooSlowError
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.interface import AnyTask, Cells, Summary, Task, View

PROCESSES = 4
PATIENCE_SECONDS = 10
"""For one step. Then that person's task ends, as it does at an exception."""
LOADING_SECONDS = 60
"""A busy machine must still start a study. The helper itself names an endless loop sooner."""


class OwnCodeError(Exception):
    """The researcher's code raised, gave what cannot be stored, or took too long."""


class Moment(NamedTuple):
    """A round so far, with all that the helper said of it."""

    seed: int
    round: int
    answers: tuple[Any, ...]
    told: dict[str, Any]


class _Reading(NamedTuple):
    before: Moment
    answer: Any
    told: dict[str, Any]


class RemoteTask(Task[Moment, Any]):
    def __init__(self, study: Study, name: str, practice: bool) -> None:
        self._study, self._key = study, (name, practice)
        self._idle_answers: list[Any] = []
        self._reading: _Reading | None = None
        self.max_steps = study.condition(name, practice).max_steps

    def start(self, seed: int, round: int) -> Moment:
        return Moment(seed, round, (), self._ask("start", seed, round))

    def choices(self, state: Moment) -> Sequence[Any]:
        choices: list[Any] = self._ask("choices", *state[:3])
        return choices

    def read(self, state: Moment, value: object) -> Any:
        _require_storable(value)
        # The step nearly always follows, so one exchange serves both.
        told = self._ask("step", *state[:3], value)
        self._reading = _Reading(state, told["answer"], told)
        return told["answer"]

    def step(self, state: Moment, answer: Any) -> Moment:
        reading = self._reading
        is_known = reading and reading.before is state and reading.answer is answer
        told = reading.told if reading and is_known else self._ask("step", *state[:3], answer)
        if told["idle"] and answer not in self._idle_answers:
            self._idle_answers.append(answer)
        return Moment(state.seed, state.round, (*state.answers, answer), told)

    def is_over(self, state: Moment) -> bool:
        return "summary" in state.told

    def is_idle(self, answer: Any) -> bool:
        return answer in self._idle_answers

    def summary(self, state: Moment, answers: Sequence[Any]) -> Summary:
        return Summary(*state.told["summary"])

    def cells(self, before: Moment, answer: Any, after: Moment) -> Cells:
        cells: Cells = after.told["cells"]
        return cells

    def view(self, state: Moment) -> View:
        view: View = state.told["view"]
        return view

    def pause(self, state: Moment) -> Cells | None:
        return state.told.get("pause")

    def scene(self) -> View:
        return self._fixed[0]

    def facts(self) -> Mapping[str, object]:
        return self._fixed[1]

    @cached_property
    def _fixed(self) -> tuple[View, View]:
        scene, facts = self._ask("scene")
        return scene, facts

    def _ask(self, question: str, *arguments: object) -> Any:
        return _ask_about(self._study, question, *self._key, *arguments)


def _require_storable(value: object) -> None:
    try:
        text = orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise InputError(f"That answer cannot be stored: {error}.") from error
    # In a CSV file, one NUL would make everyone's trials unreadable.
    if rb"\u0000" in text.replace(rb"\\", b""):
        raise InputError("That answer cannot be stored: it has a NUL character.")


def served_task(study: Study, name: str, practice: bool = False) -> AnyTask:
    """A condition's task, in a form that is safe on the event loop."""
    return _served_task(study, name, practice)


@lru_cache(maxsize=1024)
def _served_task(study: Study, name: str, practice: bool) -> AnyTask:
    is_own = bool(study.condition(name, practice).files)
    task: AnyTask = RemoteTask(study, name, practice) if is_own else study.build(name, practice)
    return task


def declare(source: str, file: str, name: str) -> Any:
    """What a researcher's own task declares."""
    return _result(_exchange(["declare", None, source, file, name]))


def check(study: Study) -> list[str]:
    """Hold the researcher's code to the contract. Returns the lesser warnings."""
    return _check(study) if study.code else []


@lru_cache(maxsize=8)
def _check(study: Study) -> list[str]:
    warnings: list[str] = _ask_about(study, "check")
    return warnings


@contextmanager
def workers_closed_after() -> Iterator[None]:
    """For loading a study, which may come before a fork. A failure is the file's to mend."""
    try:
        yield
    except OwnCodeError as error:
        raise InputError(str(error)) from error
    finally:
        if _pool.cache_info().currsize:
            _pool(os.getpid()).close()


@cache
def _pool(process_id: int) -> Pool:
    return Pool("app.study.own_code.worker", PROCESSES)


def _ask_about(study: Study, question: str, *arguments: object) -> Any:
    reply = _exchange([question, study.version, *arguments])
    if "unknown" in reply:
        reply = _exchange([question, [study.version, study.document], *arguments])
    return _result(reply)


def _exchange(question: list[object], tries: int = PROCESSES + 1) -> dict[str, Any]:
    seconds = LOADING_SECONDS if question[0] in ("declare", "check") else PATIENCE_SECONDS
    try:
        reply: dict[str, Any] = _pool(os.getpid()).ask(question, seconds)
    except TooSlowError as error:
        raise OwnCodeError(f"The code gave no answer within {seconds} s.") from error
    except StoppedError as error:
        # Something else may have ended the idle helpers. Only a new one's end is the code's doing.
        if tries > 1:
            return _exchange(question, tries - 1)
        raise OwnCodeError("The code ended the process that ran it.") from error
    return reply


def _result(reply: dict[str, Any]) -> Any:
    if "refused" in reply:
        raise InputError(reply["refused"])
    if "failed" in reply:
        raise OwnCodeError(reply["failed"])
    return reply["result"]
