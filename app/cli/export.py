"""`pawlab export`."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analysis.wording import counted
from app.cli.common import data_option, json_option, print_json, progress_bar
from app.files import new_file
from teaching.errors import InputError

if TYPE_CHECKING:
    from analysis.dataset.manifest import Manifest
    from app.storage.database import Database

out_argument = click.argument("out", type=click.Path(path_type=Path))
replace_option = click.option(
    "--replace", is_flag=True, help="Replace an earlier export in OUT, if it is untouched."
)


@click.command()
@click.argument("out", type=click.Path(path_type=Path), required=False)
@data_option
@click.option("--include-tests", is_flag=True, help="Include previews and bots.")
@click.option("--task", help="Which task to export, if the database has served several.")
@click.option("--public", is_flag=True, help="Write a copy that is fit to post with a paper.")
@click.option(
    "--key",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the private table of pseudonyms and recruiter IDs to this new file.",
)
@replace_option
@json_option
@click.option("--progress-lines", is_flag=True, hidden=True, help="Print DONE TOTAL as it goes.")
def export(
    out: Path | None,
    data_dir: Path,
    include_tests: bool,
    task: str | None,
    public: bool,
    key: Path | None,
    replace: bool,
    as_json: bool,
    progress_lines: bool,
) -> None:
    """Write the data set to the folder OUT. It is safe to run while the study is live."""
    from sqlalchemy.exc import DBAPIError

    from app.config import Config
    from app.storage.database import open_database, open_to_read
    from app.storage.export import export_dataset

    if not out and not key:
        raise click.UsageError("Name the folder OUT, or a file with --key.")
    if key:
        _require_place_for_key(key, out, public)
    config = Config.from_environment(data_dir)
    said: list[str] = []
    document: dict[str, object] = {}
    # Taking the key is written to the audit log.
    opened = closing(open_database(config)) if key else open_to_read(config)
    with ending_cleanly(), opened as database, progress_bar("Exporting") as bar:
        # Otherwise the collector walks everything imported, again and again as rows stream by.
        gc.freeze()
        try:
            if out:
                manifest = export_dataset(
                    database,
                    out,
                    include_tests=include_tests,
                    task=task,
                    public=public,
                    replace=replace,
                    progress=_print_progress if progress_lines else bar,
                )
                said, document = _written(out, manifest)
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise InputError(f"Nothing was exported, as the database failed: {cause}") from error
        if key:
            people = _write_key(database, key, include_tests)
            said.append(f"Wrote the key to {key}. Keep it private: it has {people}.")
            document["key"] = str(key)
    if as_json:
        print_json(document)
    elif not progress_lines:
        click.echo("\n".join(said))


def _require_place_for_key(key: Path, out: Path | None, public: bool) -> None:
    if public:
        raise InputError("A public export has fresh pseudonyms, and no key. Leave out one option.")
    for folder in key.resolve().parents:
        if (out and folder == out.resolve()) or (folder / "dataset_description.json").exists():
            raise InputError(f"{key} would be shared along with the export. Put it elsewhere.")
    if key.exists() or (out and key.resolve() == out.resolve()):
        raise InputError(f"{key} is taken, and a key replaces nothing. Choose a new name.")
    if not key.parent.is_dir():
        raise InputError(f"There is no folder {key.parent} to put the key in.")


def _write_key(database: "Database", file: Path, include_tests: bool) -> str:
    from app.storage.export.key import make_key

    with new_file(file) as draft:
        key = make_key(database, "command line", include_tests=include_tests)
        draft.write_bytes(key.content)
    return counted(key.people, "recruiter ID")


def _print_progress(done: int, total: int) -> None:
    click.echo(f"{done} {total}")


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Let a kill or a closed terminal unwind as Ctrl-C does, which removes unfinished files."""
    numbers = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    previous = {
        number: signal.signal(number, lambda number, frame: sys.exit(128 + number))
        for number in numbers
        # As under `nohup`.
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def print_written(out: Path, manifest: "Manifest", as_json: bool) -> None:
    said, document = _written(out, manifest)
    if as_json:
        print_json(document)
    else:
        click.echo("\n".join(said))


def _written(out: Path, manifest: "Manifest") -> tuple[list[str], dict[str, object]]:
    # The second table is that of rounds, under its task's name for them.
    (_, count), (rounds, ended), (_, trials), *_ = manifest.row_counts.items()
    people = "simulated participants" if manifest.simulated else "participants"
    said = [f"Wrote {count:,} {people}, {ended:,} {rounds} and {trials:,} trials to {out}."]
    if left_out := manifest.tests_left_out:
        said.append(f"Previews and bots left out: {left_out:,}. --include-tests adds them.")
    for task, left_out in manifest.other_tasks.items():
        said.append(f"People who did another task: {left_out:,}. --task {task} exports them.")
    return said, {"path": str(out)} | manifest.model_dump(exclude={"sha256"})
