"""`pawlab analyze`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analysis.report.folder import require_free
from analysis.workers import PROCESSES, importing, start_workers
from app.cli.common import json_option, print_json, progress_bar
from app.cli.export import ending_cleanly
from app.cli.verify import code_files, learner_option

if TYPE_CHECKING:
    from analysis.dataset.model import StudySettings
    from analysis.results.record import Results


@click.command()
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="The folder for the report. An earlier report there is replaced.",
)
@click.option(
    "--model",
    "models",
    metavar="FORMULA",
    multiple=True,
    help='Fit a model such as "success ~ scanner * learner". May be repeated.',
)
@click.option("--wave", "waves", multiple=True, help="Keep only this wave. May be repeated.")
@click.option(
    "--study-version", "versions", multiple=True, help="Keep only this version. May be repeated."
)
@click.option("--include-tests", is_flag=True, help="Count previews and bots as participants.")
@click.option(
    "--study",
    "study_file",
    type=click.Path(exists=True, path_type=Path),
    help="The study file: for a CSV's conditions, or to run a task or learner of your own.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 32),
    default=PROCESSES,
    help="How many processes to work in. The default is one for each core, up to 4.",
)
@learner_option
@json_option
@click.option("--progress-lines", is_flag=True, hidden=True, help="Print DONE TOTAL as it goes.")
def analyze(
    source: Path,
    out: Path,
    models: tuple[str, ...],
    waves: tuple[str, ...],
    versions: tuple[str, ...],
    include_tests: bool,
    study_file: Path | None,
    jobs: int,
    learners: tuple[Path, ...],
    as_json: bool,
    progress_lines: bool,
) -> None:
    """Write report.html, results.json, figures and tables.

    INPUT is an export, or one CSV with participant, condition, dog (or round), success and steps.
    """
    require_free(out, source)
    with ending_cleanly(), start_workers(jobs) as workers:
        with progress_bar("Analysing") as progress:
            with importing():
                from analysis import api

            results = api.analyze(
                source,
                models=models,
                learners=[*learners, *code_files(study_file)],
                study=_settings(study_file) if study_file and source.is_file() else None,
                waves=waves,
                versions=versions,
                include_tests=include_tests,
                workers=workers,
                progress=partial(_print_half, 0) if progress_lines else progress,
            )
        with progress_bar("Writing the report") as progress:
            shown = partial(_print_half, 1) if progress_lines else progress
            page = api.write_report(results, out, workers=workers, progress=shown)
    if as_json:
        print_json(results.to_json())
    elif not progress_lines:
        _print_summary(results, page)


def _print_half(half: int, done: int, total: int) -> None:
    """Analysing and writing each fill half of the dashboard's bar."""
    click.echo(f"{half * total + done} {2 * total}")


def _settings(study_file: Path) -> "StudySettings":
    from analysis.dataset.model import StudySettings
    from app.study.loading import load_study

    study = load_study(study_file)
    return StudySettings.parse(study.version, study.document)


def _print_summary(results: "Results", page: Path) -> None:
    limits = [*results.success.notes, *results.steps.notes] * results.is_one_way
    for note in dict.fromkeys([*results.notes, *results.history, *results.departures, *limits]):
        click.echo(f"Note: {results.labelled(note)}", err=True)
    analysed, assigned = (results.flow[column].sum() for column in ("analysed", "assigned"))
    caveat = f"{results.caveat}. " if results.caveat else ""
    rounds = results.rounds
    achieved = results.words.achieved.replace("{}", f"{rounds['success'].sum():,}")
    click.echo(
        f"{caveat}Analysed {analysed:,} of {assigned:,} participants and their {len(rounds):,} "
        f"{results.words.many}. They {achieved}. Open {page}."
    )
