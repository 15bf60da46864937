"""`pawlab learner`: check a researcher's own learner against the contract."""

import time
import tomllib
from pathlib import Path
from typing import Any

import click

from app.cli.common import json_option, print_json
from teaching.errors import InputError
from teaching.feedback.contract import GARDENS, check_learner
from teaching.feedback.garden import Garden
from teaching.feedback.learners import Learner
from teaching.feedback.scanner import scan
from teaching.feedback.settings import load_learner
from teaching.feedback.training import DogTask, new_dog


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("name", metavar="CLASS")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help="A setting to call the class with, written as in a study file.",
)
@click.option(
    "--study",
    "study_file",
    type=click.Path(exists=True, path_type=Path),
    help="Train in this study's gardens. The default is the paper's, and a slippery 3x3.",
)
@json_option
def learner(
    file: Path, name: str, assignments: tuple[str, ...], study_file: Path | None, as_json: bool
) -> None:
    """Run FILE, and check that its CLASS keeps the learner contract."""
    try:
        source = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    built = load_learner(source, str(file), name, _read_settings(assignments))
    gardens = _read_gardens(study_file) if study_file else list(GARDENS)
    warnings = check_learner(built, gardens)
    milliseconds = max(_time_scanner(built, garden) for garden in gardens)
    if as_json:
        print_json({"passed": True, "warnings": warnings, "scanner_ms": milliseconds})
        return
    click.echo(f"{name} keeps the contract. The live scanner takes {milliseconds:.2f} ms a step.")
    for warning in warnings:
        click.echo(f"Warning: {warning}")


def _read_settings(assignments: tuple[str, ...]) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(assignments))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"Cannot read --set ({error}). Write each as in a study file, such as gamma=0.5 or "
            "'rule=\"greedy\"'."
        ) from error


def _read_gardens(study_file: Path) -> list[Garden]:
    from app.cli.dog_study import load_dog_study

    conditions = load_dog_study(study_file).conditions
    return list(dict.fromkeys(condition.garden.build() for condition in conditions))


def _time_scanner(built: Learner[Any], garden: Garden) -> float:
    dog, scans = new_dog(DogTask(garden, built), seed=0), 10
    started = time.perf_counter()
    for _ in range(scans):
        scan(built, dog.mind, dog.move)
    return 1000 * (time.perf_counter() - started) / scans
