"""The `pawlab` command. Each subcommand is imported only when it runs, so all start quickly."""

import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from teaching.errors import InputError

SECTIONS = {
    "Run a study": {
        "init": "Write a commented study file and its texts.",
        "check": "Validate a study and print its version hash.",
        "phrases": "Write a study's words as a catalogue, to translate.",
        "preregister": "Write a study's preregistration, for OSF or AsPredicted.",
        "serve": "Serve a study to participants.",
        "demo": "Serve a throwaway study that fills with simulated participants.",
        "bots": "Send simulated participants through a running server.",
        "account": "Add, reset or remove dashboard accounts.",
        "links": "Make personal links, each for one person.",
        "recruit": "Create and manage the study on the recruiting service.",
        "pay": "Pay bonuses. A dry run unless confirmed.",
        "backup": "Copy the database, even while serving.",
        "restore": "Load a backup into an empty database.",
    },
    "Analyse": {
        "export": "Write the data set.",
        "verify": "Recompute every trial of an export.",
        "analyze": "Write the report, figures and tables for a data set.",
        "simulate": "Write an export of simulated participants.",
        "power": "Estimate power and sample size.",
    },
    "Machine teachers": {
        "optimal": "Solve for the optimal teacher.",
        "learner": "Check a learner of your own against the contract.",
        "td3": "Train the paper's deep RL teacher (an optional extra).",
        "demonstrate": "Teach by demonstration (Walsh and Goschin).",
    },
}


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"app.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(commands.items())

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and replays make many objects and few cycles, so collecting less often is quicker.
        gc.set_threshold(20_000, 10, 100)
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from error


@click.group(cls=LazyCommands)
@click.version_option(package_name="pawlab")
def main() -> None:
    """Run, replay and analyse browser experiments on how people teach machines."""
    # Redirected on Windows, they would be in a code page that lacks ε and γ.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
