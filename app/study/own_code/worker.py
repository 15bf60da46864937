"""The helper's side: run the researcher's code, and let out only what can be stored and sent."""

import json
import signal
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from app.processes import answer_questions
from teaching.errors import InputError
from teaching.plugins import describe
from teaching.tasks.contract import (
    ContractError,
    check_answer,
    check_cells,
    check_task,
    checked_summary,
    checked_view,
    in_turn,
    plain,
)
from teaching.tasks.design import Design
from teaching.tasks.own import declare
from teaching.tasks.play import Play, begin, to_json, trial_cells

CHECK_SECONDS = 1.5
"""The contract is checked for this long at most, so that slow code cannot hold up a start."""
STUCK_SECONDS = 10
"""Of processor time, before launch. Then an endless loop is named by its line."""
SLOW_STEP_SECONDS = 0.1
REMEMBERED_ROUNDS = 5000
LONGEST_CAUSE = 500


class RefusedError(Exception):
    """The browser sent something that is no answer."""


_designs: dict[str, Design] = {}
_plays: OrderedDict[tuple[int, int, int], Play] = OrderedDict()


def answer(question: list[Any]) -> dict[str, Any]:
    name, study, *arguments = question
    if isinstance(study, list):
        study, document = study
        _designs[study] = _designs.get(study) or Design.within(json.loads(document))
    if study is not None and study not in _designs:
        return {"unknown": True}
    try:
        if study is None:
            with _watched():
                return {"result": declare(*arguments).model_dump(mode="json")}
        if name == "check":
            with _watched():
                return {"result": _check(_designs[study])}
        with _blamed(_designs[study], *arguments[:2]):
            return {"result": QUESTIONS[name](_designs[study], *arguments)}
    except RefusedError as error:
        return {"refused": str(error)}
    except InputError as error:
        return {"failed": "".join(filter(str.isprintable, str(error)[:LONGEST_CAUSE]))}


@contextmanager
def _watched() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise TimeoutError(f"still running after {STUCK_SECONDS} s")

    if not hasattr(signal, "SIGPROF"):
        yield
        return
    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def _blamed(design: Design, name: str, practice: bool) -> Iterator[None]:
    file = design.condition(name, practice).files[0]
    where = f"{file}, in {'practice for ' * practice}condition {name}"
    try:
        yield
    except RefusedError:
        raise
    except ContractError as error:
        raise InputError(f"{where}: {error}") from error
    except (Exception, SystemExit) as error:
        is_ours = isinstance(error, InputError)
        raise InputError(f"{where}: {error if is_ours else describe(error, file)}") from error


def _check(design: Design) -> list[str]:
    def checks(name: str, practice: bool) -> Iterator[str | None]:
        with _blamed(design, name, practice):
            condition, task = design.condition(name, practice), design.build(name, practice)
            yield from _check_speed(task, condition.files[0])
            yield from check_task(design.kind, condition, task)

    own = [key for key in design.task_keys if design.condition(*key).files]
    for key in own:
        with _blamed(design, *key):
            design.build(*key)
    deadline, warnings = time.monotonic() + CHECK_SECONDS, set()
    for warning in in_turn(*(checks(*key) for key in own)):
        warnings |= {warning} - {None}
        if time.monotonic() > deadline:
            break
    return sorted(map(str, warnings))


def _check_speed(task: Any, file: str) -> Iterator[str]:
    play, started = begin(task, 0), time.process_time()
    checked_view(play)
    if (took := time.process_time() - started) > SLOW_STEP_SECONDS:
        yield f"{file} takes {took:.1f} s to show one step, and participants will wait that long."


def _scene(design: Design, name: str, practice: bool) -> list[Any]:
    task = design.build(name, practice)
    return [json.loads(plain(task.scene(), "scene()")), json.loads(plain(task.facts(), "facts()"))]


def _start(design: Design, name: str, practice: bool, seed: int, round: int) -> dict[str, Any]:
    return {"view": orjson.Fragment(checked_view(_play(design, name, practice, seed, round, [])))}


def _choices(design: Design, *where: Any) -> Any:
    play = _play(design, *where)
    return orjson.Fragment(plain(list(play.task.choices(play.state)), "choices()"))


def _step(design: Design, name: str, practice: bool, seed: int, *rest: Any) -> dict[str, Any]:
    round, answers, value = rest
    before = _play(design, name, practice, seed, round, answers)
    try:
        given = before.read(value)
    except InputError as error:
        raise RefusedError(str(error)) from error
    check_answer(before, given, "read()")
    play, kind = before.after(given), design.kind
    cells = trial_cells(before, play)
    check_cells(cells, kind.trial_columns_in([design.condition(name, practice)]), "cells()")
    told = {
        "answer": orjson.Fragment(plain(given, "read()")),
        "idle": bool(play.task.is_idle(given)),
        "cells": orjson.Fragment(plain(cells, "cells()")),
        "view": orjson.Fragment(checked_view(play)),
    }
    if (facts := play.task.pause(play.state)) is not None:
        told["pause"] = orjson.Fragment(plain(dict(facts), "pause()"))
    if play.is_over:
        success, score, round_cells = checked_summary(play, kind.round_columns)
        told["summary"] = orjson.Fragment(plain([success, score, dict(round_cells)], "summary()"))
    _remember(seed, play)
    return told


def _play(
    design: Design, name: str, practice: bool, seed: int, round: int, answers: list[Any]
) -> Play:
    """The round after these answers, carried on from where this process last saw it."""
    task = design.build(name, practice)
    play = _plays.get((id(task), seed, round))
    if play is None or to_json(play.answers) != to_json(answers[: play.steps]):
        play = begin(task, seed, round)
    for value in answers[play.steps :]:
        play = play.after(play.read(value))
    return play


def _remember(seed: int, play: Play) -> None:
    key = id(play.task), seed, play.round
    _plays[key] = play
    _plays.move_to_end(key)
    if len(_plays) > REMEMBERED_ROUNDS:
        _plays.popitem(last=False)


QUESTIONS: dict[str, Callable[..., Any]] = {
    "scene": _scene,
    "start": _start,
    "choices": _choices,
    "step": _step,
}

if __name__ == "__main__":
    answer_questions(answer)
