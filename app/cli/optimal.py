"""`pawlab optimal`: what the best machine teacher achieves on a corridor, or in a study."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.cli.common import json_option, print_json, progress_bar, study_option
from teaching.errors import InputError
from teaching.feedback.baselines import SCRIPTED, Baseline, baseline, exact_baseline
from teaching.feedback.garden import corridor
from teaching.feedback.learners import QLearner
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.published import CITATION
from teaching.feedback.training import DogTask
from teaching.progress import watched

CORRIDOR_STATES = 25_000_000
"""Thirteen tiles. Someone who asks for the optimum will wait longer than a report can."""


@click.command()
@click.option("--tiles", type=int, help="The corridor's length.  [default: 4]")
@click.option("--start", type=int, help="The starting tile, from 0.  [default: next to the door]")
@click.option("--epsilon", type=click.FloatRange(0, 1), help="Squirrel rate.  [default: 0.1]")
@click.option("--slip", type=click.FloatRange(0, 0.5), help="Slip rate.  [default: 0]")
@click.option("--max-steps", type=click.IntRange(1, 1000), help="Step limit.  [default: 40]")
@study_option
@json_option
def optimal(study_file: Path | None, as_json: bool, **options: Any) -> None:
    """Solve for the optimal teacher, and print the steps that it needs to train a dog.

    With --study, give the baseline of each condition instead of a corridor's.
    """
    given = {key: value for key, value in options.items() if value is not None}
    if study_file and given:
        option = "--" + next(iter(given)).replace("_", "-")
        raise InputError(f"A study has its own tasks. Give --study or {option}, not both.")
    with progress_bar("Solving") as report, watched(report):
        if study_file:
            from app.cli.dog_study import load_dog_study

            study = load_dog_study(study_file)
            results = {name: baseline(study.build(name)) for name in study.levels}
        else:
            results = {"": _solve_corridor(**given)}
    if as_json:
        print_json(_document(results) if study_file else _fields(results[""]))
        return
    alike: dict[Baseline, list[str]] = {}
    for name, result in results.items():
        alike.setdefault(result, []).append(name)
    click.echo("\n\n".join(_describe(result, names) for result, names in alike.items()))


def _solve_corridor(
    tiles: int = 4,
    start: int | None = None,
    epsilon: float = 0.1,
    slip: float = 0.0,
    max_steps: int = 40,
) -> Baseline:
    if math.isnan(epsilon + slip):
        raise InputError("--epsilon and --slip must be numbers, not nan.")
    task = DogTask(corridor(tiles, start, slip), QLearner(), epsilon, max_steps)
    if reason := why_not_exact(task, CORRIDOR_STATES):
        return replace(baseline(task), reason=reason)
    return exact_baseline(task)


def _fields(result: Baseline) -> dict[str, Any]:
    return {
        "published_steps": result.published_steps,
        "expected_steps": result.steps if result.exact else None,
        "exact": result.exact,
        "reason": result.reason,
        "simulated_steps": None if result.exact else result.steps,
        "simulated_interval": result.steps_interval,
        "simulated_dogs": result.dogs,
        "success": result.success,
        "limited_steps": result.limited_steps,
        "trained_by_step": result.trained_by_step,
    }


def _document(results: dict[str, Baseline]) -> dict[str, Any]:
    """Each condition's fields, and on top those on which every condition agrees."""
    conditions = {name: _fields(result) for name, result in results.items()}
    first, *others = conditions.values()
    shared = {
        key: first[key] if all(o[key] == first[key] for o in others) else None for key in first
    }
    return shared | {"conditions": conditions}


def _describe(result: Baseline, names: list[str]) -> str:
    rows = {"Conditions": ", ".join(names)} if any(names) else {}
    if result.published_steps:
        rows["Published baseline"] = f"{result.published_steps} steps, by TD3 in {CITATION}"
    if result.reason == SCRIPTED:
        return f"{'Conditions':<22} {', '.join(names)}\n{SCRIPTED}"
    rows[result.teacher.capitalize()] = result.figure
    rows[f"Trained in {len(result.trained_by_step)} steps"] = f"{result.success:.1%} of dogs"
    if result.reason:
        rows["Why not exact"] = result.reason
    if result.warning:
        rows["Warning"] = result.warning
    return "\n".join(f"{label:<22} {text}" for label, text in rows.items())
