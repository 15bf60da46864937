"""`pawlab init`."""

from pathlib import Path

import click

from app.language.catalogues import LANGUAGES
from app.study.templates import TEMPLATES, write_template


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--template", type=click.Choice(TEMPLATES), default="dog", show_default=True)
@click.option("--language", type=click.Choice(["en", *LANGUAGES]), default="en", show_default=True)
def init(folder: Path, template: str, language: str) -> None:
    """Write a commented study.toml and its texts into FOLDER."""
    study_file, *texts = write_template(template, folder, language)
    click.echo(f"Wrote {study_file}, with {', '.join(text.name for text in texts)} beside it.")
    click.echo(f"Fill in the [[blanks]], then run: pawlab check {study_file}")
