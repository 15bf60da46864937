"""`pawlab check`."""

from pathlib import Path
from typing import Any

import click

from app.cli.common import json_option, print_json, progress_bar
from app.cli.study_summary import summarise
from app.study.loading import load_study
from teaching.progress import watched


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--full", is_flag=True, help="Wait for costly baselines and the bonus forecast.")
@json_option
def check(file: Path, full: bool, as_json: bool) -> None:
    """Validate the study in FILE, and print a summary with the version hash to preregister."""
    with progress_bar("Working out baselines") as progress, watched(progress):
        summary = summarise(load_study(file), full)
    if as_json:
        print_json(summary)
    else:
        _print(summary)


def _print(summary: dict[str, Any]) -> None:
    click.echo(f"“{summary['name']}” is valid. Version: {summary['version']}\n")
    click.echo(f"  Wave          {summary['wave']}")
    click.echo(f"  Recruiter     {summary['recruiter']}")
    click.echo(f"  Participants  {summary['participants'] or 'no target'}")
    click.echo(f"  Assignment    {summary['assignment']}")
    for key, line in summary["design"].items():
        click.echo(f"  {key.capitalize():<12}  {line}")
    for condition in summary["conditions"]:
        click.echo(f"\n{condition['name']} (weight {condition['weight']})")
        for key in (key for key in condition if key not in ("name", "weight")):
            click.echo(f"  {key.title():<12}  {condition[key]}")
    if summary["pay"]:
        click.echo("\n" + "\n".join(summary["pay"]))
    for warning in summary["warnings"]:
        click.echo(f"\nWarning: {warning}")
