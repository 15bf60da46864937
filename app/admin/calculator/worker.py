"""The process that works out baselines and replays.

They can take seconds and run a researcher's code, which the process that serves people must not.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from app.admin.tasks import part_of
from app.admin.tasks.remarks import Remarks, StepColumn
from app.processes import answer_questions
from teaching.errors import InputError
from teaching.plugins import running
from teaching.tasks.design import Design, Round
from teaching.tasks.interface import View
from teaching.tasks.machines import machines_of
from teaching.tasks.play import Play, begin, outcome_view, taught, trial_cells, turn_view

SAMPLE_ROUNDS = 5


def baseline(design: Design, condition: str) -> dict[str, Any]:
    task, details = design.build(condition), part_of(design.kind, "baseline", "details")
    best = machines_of(design.kind).benchmark(task)
    return best._asdict() | (details(task) if details else {}) if best else {}


def replay(design: Design, **where: Any) -> dict[str, Any]:
    """Each view that the person was sent, and how the round ended if it has."""
    moments = _moments(design, **where)
    describe, last = part_of(design.kind, "replay", "describe"), moments[-1]
    return {
        "scene": design.scene(last.task),
        "turns": [turn_view(moment, "round") for moment in moments if not moment.is_over],
        "outcome": _ending(last) if last.is_over else None,
        "remarks": describe(moments) if describe else _trial_columns(moments),
    }


def review(design: Design, **where: Any) -> Remarks:
    remark = part_of(design.kind, "replay", "review")
    return remark(_moments(design, **where)) if remark else Remarks()


def sample(design: Design, condition: str, teacher: str) -> list[dict[str, Any]]:
    """A few made-up rounds: each one's last step, its ending and its summary."""
    task, machines, rounds = design.build(condition), machines_of(design.kind), []
    if teacher not in machines.TEACHERS:
        return []
    for seed in range(SAMPLE_ROUNDS):
        answers = machines.make_teacher(teacher, task, Random(seed))
        *moments, end = taught(begin(task, seed, design.practice_rounds + 1), answers)
        _, score, cells = task.summary(end.state, end.answers)
        views = {"last": turn_view(moments[-1], "round"), "outcome": _ending(end)}
        rounds.append(views | {"score": score, "cells": dict(cells)})
    return rounds


def _moments(design: Design, round: list[Any], seed: int, answers: list[Any]) -> list[Play]:
    played = Round(*round)
    moments = [begin(design.build(played.condition, played.practice), seed, played.number)]
    for value in answers:
        moments.append(moments[-1].after(moments[-1].read(value)))
    return moments


def _ending(play: Play) -> View:
    return outcome_view(play, play.task.summary(play.state, play.answers).success, "round")


def _trial_columns(moments: Sequence[Play]) -> Remarks:
    """The log as it is, for a kind that has no words of its own."""
    rows = list(map(trial_cells, moments, moments[1:]))
    columns = []
    for name in dict.fromkeys(["action", *(name for row in rows for name in row)]):
        cells, label = [row.get(name) for row in rows], name.replace("_", " ").capitalize()
        numeric = name != "action" and any(type(cell) in (int, float) for cell in cells)
        readout = label if name == "action" else ""
        columns.append(StepColumn(f"of-{name}", label, list(map(_spell, cells)), numeric, readout))
    return Remarks(columns)


def _spell(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "–" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)


@lru_cache(maxsize=8)
def _design(document: str) -> Design:
    return Design.within(json.loads(document))


QUESTIONS: dict[str, Callable[..., object]] = {
    each.__name__: each for each in (baseline, replay, review, sample)
}


def answer(question: list[Any]) -> dict[str, Any]:
    name, document, given = question
    design = _design(document)
    files = [file for condition in design.conditions for file in condition.files]
    try:
        with running(f"The {name} failed", files[0] if files else ""):
            return {"answer": QUESTIONS[name](design, **given)}
    except InputError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    answer_questions(answer, niceness=5)
