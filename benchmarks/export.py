"""Speed and memory of `export` on both databases, and of `simulate`, reading and `verify`."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from sqlalchemy import Connection, func, literal, select

from app.config import Config
from app.storage.database import open_database
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, quiz_answers, survey_answers, trials
from app.study.loading import load_study
from tests.support.datasets import play, register
from tests.support.postgres import Postgres

TARGET = 100_000
FIRST_PEOPLE = 100
# A process inherits its parent's peak memory, so each command is started by a small one.
MEASURE = """
import os, subprocess, sys
command = subprocess.Popen([sys.executable, "-m", "app", *sys.argv[1:]])
_, status, usage = os.wait4(command.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: dict

    def line(self, label: str, trials: int) -> str:
        return (
            f"{label:<28}{trials:>10,} trials {self.seconds:6.1f} s ({self.cpu_seconds:4.1f} s CPU)"
            f"{trials / self.seconds:>9,.0f} trials/s {self.megabytes:5.0f} MB"
        )


def run(*arguments: object, url: str | None = None) -> Timing:
    command = [sys.executable, "-c", MEASURE, *map(str, arguments), "--json"]
    environment = os.environ | {"DATABASE_URL": url or ""}
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    cpu, peak = map(float, done.stderr.split()[-2:])
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds, cpu, megabytes, json.loads(done.stdout))


def double(connection: Connection) -> None:
    """Copy everyone under new names, which is far quicker than playing them."""
    offset = connection.scalar(select(func.max(participants.c.id)))
    for table in (participants, trials, dogs, quiz_answers, survey_answers):
        copied = [
            column + offset
            if column.name in ("id", "participant_id", "assignment_order")
            else column + literal(f"-{offset}")
            if column.name in ("pseudonym", "token")
            else column
            for column in table.c
        ]
        connection.execute(table.insert().from_select(table.c.keys(), select(*copied)))


def time_exports(label: str, config: Config, doublings: int) -> None:
    study = load_study()
    with closing(open_database(config, create=True)) as database:
        register(database, study)
        for _ in range(FIRST_PEOPLE):
            play(database, study, teacher="mixed")
        for doubling in range(1, doublings + 1):
            database.write(double)
            for options in {doublings - 2: [[]], doublings: [[], ["--public"]]}.get(doubling, []):
                with TemporaryDirectory() as out:
                    found = run(
                        "export", out, "--data", config.data_dir, *options, url=config.database_url
                    )
                exported = found.output["row_counts"]["trials"]
                click.echo(found.line(" ".join(["export", *options, label]), exported))


@click.command()
@click.option("--doublings", default=7, help="The largest export has 100 × 2^N participants.")
def main(doublings: int) -> None:
    click.echo(f"Whole commands, start-up included. Target: export at {TARGET:,} trials/s.")
    with TemporaryDirectory() as scratch, Postgres() as postgres:
        time_exports("SQLite", Config(Path(scratch, "sqlite")), doublings)
        time_exports("PostgreSQL", Config(Path(scratch), postgres.new_database()), doublings)
        for people in (305, 3050):
            out = Path(scratch, str(people))
            simulated = run("simulate", out, "-n", people)
            count = simulated.output["row_counts"]["trials"]
            click.echo(simulated.line(f"simulate -n {people}", count))
            click.echo(run("verify", out).line("verify", count))


if __name__ == "__main__":
    main()
