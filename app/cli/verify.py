"""`pawlab verify`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from analysis.workers import PROCESSES, start_workers
from app.cli.common import json_option, print_json, progress_bar
from app.cli.export import ending_cleanly
from teaching.errors import InputError

SHOWN = 10
BYTES_TO_SHARE = 5_000_000
"""A smaller export is done before another process has started."""

learner_option = click.option(
    "--learner",
    "learners",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file with the study's own learner, which will be run. May be repeated.",
)


def code_files(study_file: Path | None) -> list[Path]:
    """Naming a study file vouches for the Python files that it names."""
    if study_file is None:
        return []
    from app.study.loading import load_study

    study = load_study(study_file)
    folder = study_file if study_file.is_dir() else study_file.parent
    return [folder / file for file in sorted(study.files)]


@click.command()
@click.argument("export", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--study",
    "study_file",
    type=click.Path(exists=True, path_type=Path),
    help="The study file, if it has a task or a learner of your own. That code will be run.",
)
@learner_option
@json_option
def verify(
    export: Path, study_file: Path | None, learners: tuple[Path, ...], as_json: bool
) -> None:
    """Recompute every trial, outcome and exclusion of EXPORT, and check its row counts."""
    is_big = sum(file.stat().st_size for file in export.glob("data/*.csv")) > BYTES_TO_SHARE
    with (
        ending_cleanly(),
        start_workers(PROCESSES if is_big else 1, ["analysis.dataset.verify"]) as workers,
        progress_bar("Verifying") as progress,
    ):
        from analysis.dataset.parts import in_parts
        from analysis.dataset.reading import read_dataset
        from analysis.dataset.verify import merged, verify_dataset

        dataset, code = (
            read_dataset(export, allow_damage=True),
            [*learners, *code_files(study_file)],
        )
        jobs = [partial(verify_dataset, part, code) for part in in_parts(dataset)]
        found = merged(workers.run(jobs, progress))
    faults = [
        *dataset.damage,
        *map(str, found.problems[:SHOWN]),
        *dict.fromkeys(found.unchecked.values()),
    ]
    if len(found.problems) > SHOWN:
        faults.append(f"The rows of {len(found.problems) - SHOWN:,} more people do not follow.")
    if as_json:
        print_json(
            {
                "verified": not faults,
                "simulated": dataset.simulated,
                "trials": found.trials,
                "problems": [asdict(problem) for problem in found.problems],
                "messages": faults,
                "notes": found.notes,
            }
        )
    for note in found.notes:
        click.echo(f"Note: {note}", err=True)
    if faults:
        raise InputError("\n".join([f"{export} does not verify.", *faults]))
    if not as_json:
        people = "simulated participants" if dataset.simulated else "participants"
        click.echo(
            f"Verified {found.trials:,} trials and {len(dataset.rounds):,} "
            f"{dataset.kind.nouns.rounds} of "
            f"{len(dataset.participants):,} {people}. Every row follows, and none is missing."
        )
