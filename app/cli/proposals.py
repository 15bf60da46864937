"""What `recruit` and `pay` share: they show what they would do, and do it only if confirmed."""

import getpass
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click
from click.core import ParameterSource

from app.cli.common import data_option, json_option, print_json, progress_bar
from app.outcomes import Result
from app.proposal import Proposal, Table
from teaching.errors import InputError

if TYPE_CHECKING:
    from app.lab import Lab
    from app.study.schema import Study

ROWS_SHOWN = 30

wave_option = click.option("--wave", help="The wave. The default is the one last served.")
confirm_option = click.option("--confirm", is_flag=True, help="Do it. Without this, a dry run.")


@dataclass(frozen=True)
class Desk:
    """The options of one command, and the lab that they name."""

    data_dir: Path
    wave: str | None
    confirm: bool
    as_json: bool

    @cached_property
    def lab(self) -> "Lab":
        from app.lab import open_lab

        lab = open_lab(self.data_dir)
        click.get_current_context().call_on_close(lab.database.close)
        return lab

    @cached_property
    def study(self) -> "Study":
        from app.payments.budget import wave_study

        return wave_study(self.lab, self.wave)

    @property
    def actor(self) -> str:
        with suppress(KeyError, OSError):
            return f"{getpass.getuser()} (command line)"
        return "command line"

    def offer(self, proposal: Proposal) -> None:
        self.show(proposal, self.carry_out(proposal))

    def carry_out(self, proposal: Proposal) -> str | None:
        """What was done, if there was something to do and it was confirmed."""
        if not (proposal.carry_out and self.confirm):
            return None
        with progress_bar(proposal.title):
            return proposal.carry_out(self.actor)

    def fail(self, result: Result) -> NoReturn:
        if self.as_json:
            print_json({"done": False, "outcome": result.outcome, "result": result.detail})
        click.echo(str(result), err=True)
        raise click.exceptions.Exit(1)

    def show(self, proposal: Proposal, result: str | None) -> None:
        if self.as_json:
            tables = {
                table.caption: [dict(zip(table.columns, row, strict=True)) for row in table.rows]
                for table in proposal.tables
            }
            done = result is not None
            outcome = {"done": done, "outcome": "done" if done else "not done", "result": result}
            print_json({**proposal.figures, **outcome, "lines": proposal.lines, "tables": tables})
            return
        for table in proposal.tables:
            if table.rows:
                click.echo("\n".join(_lay_out(table)) + "\n")
        click.echo("\n".join(proposal.lines))
        if proposal.carry_out:
            dry_run = "This was a dry run. Add --confirm to do it."
            click.echo(f"\n{Result('done', result) if result else dry_run}")


def with_desk(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options. They may stand before a subcommand's name or after it."""

    @data_option
    @wave_option
    @confirm_option
    @json_option
    @wraps(command)
    def run(**given: Any) -> None:
        context = click.get_current_context()
        shared = {name: given.pop(name) for name in ("data_dir", "wave", "confirm", "as_json")}
        typed = {
            name: value
            for name, value in shared.items()
            if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }
        context.obj = replace(context.obj, **typed) if context.obj else Desk(**shared)
        if context.invoked_subcommand is None:
            try:
                command(context.obj, **given)
            except InputError as error:
                context.obj.fail(Result.of_failure(error))

    return run


def _lay_out(table: Table) -> list[str]:
    rows = [table.columns, *table.rows[:ROWS_SHOWN]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if (more := len(table.rows) - ROWS_SHOWN) > 0:
        lines.append(f"  and {more:,} more (--json lists all)")
    return [table.caption, *lines]
