"""`pawlab simulate`."""

import math
from pathlib import Path

import click

from app.cli.common import json_option, progress_bar, study_option
from app.cli.export import ending_cleanly, out_argument, print_written, replace_option
from app.cli.teacher_option import teacher_option
from teaching.tasks.simulated import OwnTeacher


@click.command()
@out_argument
@click.option(
    "-n",
    "--participants",
    type=click.IntRange(1, 1_000_000),
    default=305,
    show_default=True,
    help="How many simulated participants.",
)
@teacher_option
@study_option
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes every row.")
@click.option(
    "--dropout",
    type=click.FloatRange(0, 1),
    default=0.0,
    show_default=True,
    help="The share who leave during the task.",
)
@replace_option
@json_option
def simulate(
    out: Path,
    participants: int,
    teacher: str | OwnTeacher,
    study_file: Path | None,
    seed: int,
    dropout: float,
    replace: bool,
    as_json: bool,
) -> None:
    """Write an export of simulated participants to the folder OUT, with no server."""
    from analysis.dataset.writing import write_dataset
    from app.study.loading import load_study
    from app.study.simulation import simulate_study

    study = load_study(study_file)
    if math.isnan(dropout):
        raise click.BadParameter("It must be a number from 0 to 1.", param_hint="--dropout")
    with ending_cleanly(), progress_bar("Simulating") as progress:
        contents = simulate_study(study, participants, teacher, seed, dropout, progress)
        manifest = write_dataset(out, contents, replace)
    print_written(out, manifest, as_json)
