"""`pawlab restore`."""

from dataclasses import asdict
from pathlib import Path

import click

from analysis.wording import counted
from app.cli.common import data_option, json_option, print_json, progress_bar
from app.cli.export import ending_cleanly


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@json_option
def restore(file: Path, data_dir: Path, as_json: bool) -> None:
    """Load the backup FILE into a new data folder, or the empty database at DATABASE_URL."""
    from app.backup import restore_backup
    from app.config import Config

    with ending_cleanly(), progress_bar("Restoring") as progress:
        manifest, unknown = restore_backup(file, Config.from_environment(data_dir), progress)
    if as_json:
        print_json(asdict(manifest) | {"unknown_payments": unknown})
        return
    click.echo(
        f"Restored {manifest.summary}, as they were at {manifest.made_at}.\n"
        "Anyone who joined since is unknown here, and can take part again. Erasures, withdrawals "
        "and part payments since are lost too: see to them before you serve."
    )
    if unknown:
        click.echo(
            f"{counted(unknown, 'unpaid payment')} may have been made since. Nothing in doubt is "
            "sent until you settle it: `pawlab pay reconcile` says how."
        )
