"""The command that reruns the paper."""

from dataclasses import replace
from pathlib import Path

import click

from app.cli.common import json_option, print_json, progress_bar
from app.cli.demonstrate.shared import print_table, seed_option


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="walsh-goschin",
    show_default=True,
    help="The folder to write to.",
)
@click.option("--quick", is_flag=True, help="Few runs and points: a noisy preview.")
@seed_option
@json_option
def reproduce(out: Path, quick: bool, seed: int, as_json: bool) -> None:
    """Draw Figure 1 and Table 1, with ours beside the paper's."""
    # matplotlib is slow to import, and the other commands do without it.
    from analysis.demonstration.claims import check_claims
    from analysis.demonstration.experiments import QUICK, Settings, run_experiments
    from analysis.demonstration.table_one import table_rows
    from analysis.demonstration.write_up import document, write_up

    out.mkdir(parents=True, exist_ok=True)  # Fail now, not after the work.
    with progress_bar("Rerunning the paper") as progress:
        results = run_experiments(replace(QUICK if quick else Settings(), seed=seed), progress)
        page = write_up(results, out)
    if as_json:
        print_json(document(results))
        return
    print_table(
        ("Actions", "Teacher", "Paper", "Literal", "Flexible", "Exact"), table_rows(results)
    )
    click.echo()
    print_table(
        ("Where", "Holds here", "The paper's claim"),
        [(c.source, "yes" if c.holds else "no", c.claim) for c in check_claims(results)],
    )
    click.echo(f"\nFigures, findings and every assumed setting: {page}")
