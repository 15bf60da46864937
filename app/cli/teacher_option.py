"""`--teacher`: a built-in simulated teacher, or a class in a researcher's file."""

from pathlib import Path

import click

from teaching.tasks.simulated import OwnTeacher


def _read(context: click.Context, parameter: click.Parameter, given: str) -> str | OwnTeacher:
    from app.study.loading import read_text

    file, colon, name = given.rpartition(":")
    if given.endswith(".py"):
        raise click.BadParameter(f"Add the name of its class, as in {given}:Name.")
    return OwnTeacher.load(read_text(Path(file)), Path(file).name, name) if colon else given


teacher_option = click.option(
    "--teacher",
    default="mixed",
    show_default=True,
    metavar="NAME",
    callback=_read,
    help="One of the task's simulated teachers, such as optimal, noisy or random; or your own, "
    "as FILE.py:Name.",
)
