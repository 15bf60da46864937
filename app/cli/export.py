"""`pawlab export`."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.common import data_option, json_option, print_json, progress_bar
from teaching.errors import InputError

if TYPE_CHECKING:
    from analysis.dataset.manifest import Manifest

out_argument = click.argument("out", type=click.Path(path_type=Path))
replace_option = click.option(
    "--replace", is_flag=True, help="Replace an earlier export in OUT, if it is untouched."
)


@click.command()
@out_argument
@data_option
@click.option("--include-tests", is_flag=True, help="Include previews and bots.")
@click.option("--public", is_flag=True, help="Write a copy that is fit to post with a paper.")
@replace_option
@json_option
@click.option("--progress-lines", is_flag=True, hidden=True, help="Print DONE TOTAL as it goes.")
def export(
    out: Path,
    data_dir: Path,
    include_tests: bool,
    public: bool,
    replace: bool,
    as_json: bool,
    progress_lines: bool,
) -> None:
    """Write the data set to the folder OUT. It is safe to run while the study is live."""
    from sqlalchemy.exc import DBAPIError

    from app.config import Config
    from app.storage.database import open_database
    from app.storage.export import export_dataset

    database = open_database(Config.from_environment(data_dir))
    # Otherwise the collector walks everything imported, again and again as rows stream by.
    gc.freeze()
    with closing(database), ending_cleanly(), progress_bar("Exporting") as bar:
        try:
            manifest = export_dataset(
                database,
                out,
                include_tests=include_tests,
                public=public,
                replace=replace,
                progress=_print_progress if progress_lines else bar,
            )
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise InputError(f"Nothing was exported, as the database failed: {cause}") from error
    if not progress_lines:
        print_written(out, manifest, as_json)


def _print_progress(done: int, total: int) -> None:
    click.echo(f"{done} {total}")


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Let a request to terminate unwind as Ctrl-C does, which removes the unfinished folder."""
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def print_written(out: Path, manifest: "Manifest", as_json: bool) -> None:
    if as_json:
        print_json({"path": str(out)} | manifest.model_dump(exclude={"sha256"}))
        return
    counts = manifest.row_counts
    people = "simulated participants" if manifest.simulated else "participants"
    click.echo(
        f"Wrote {counts['participants']:,} {people}, {counts['dogs']:,} dogs and "
        f"{counts['trials']:,} trials to {out}."
    )
    if left_out := manifest.tests_left_out:
        click.echo(f"Previews and bots left out: {left_out:,}. --include-tests adds them.")
