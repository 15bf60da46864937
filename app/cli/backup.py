"""`pawlab backup`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.common import data_option, json_option, print_json, progress_bar
from app.cli.export import ending_cleanly


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@json_option
def backup(file: Path, data_dir: Path, as_json: bool) -> None:
    """Copy the database and its secret to FILE. It is safe to run while the study is live."""
    from app.backup import back_up
    from app.lab import open_lab

    lab = open_lab(data_dir)
    with closing(lab.database), ending_cleanly(), progress_bar("Backing up") as progress:
        manifest = back_up(lab.database, lab.secret, file, progress)
    if as_json:
        print_json({"path": str(file)} | asdict(manifest))
    else:
        click.echo(
            f"Backed up {manifest.summary} to {file}.\n"
            "It holds recruiter IDs and the secret: keep it private, and on another machine."
        )
