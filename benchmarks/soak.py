"""`kill -9` a server again and again while simulated participants play, then check every row.

It takes several minutes: the whole server has to start again after every other kill.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app.cli.common import progress_bar
from tests.support.faults import Crowd, assert_no_harm, kill_repeatedly
from tests.support.postgres import Postgres
from tests.support.servers import Server


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1, 10_000), default=200, show_default=True)
@click.option("--bots", type=click.IntRange(1, 1000), default=20, help="How many play at once.")
@click.option("--postgresql", is_flag=True, help="Use PostgreSQL rather than SQLite.")
@click.option("--seed", default=0, help="Seeds the teachers and the moments of the kills.")
def soak(kills: int, bots: int, postgresql: bool, seed: int) -> None:
    started = time.monotonic()
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        url = running.enter_context(Postgres()).new_database() if postgresql else None
        server = running.enter_context(Server(folder, database_url=url))
        crowd = Crowd(server, at_once=bots, pause=0.01, seed=seed)
        with crowd, progress_bar("Kills") as report:
            kill_repeatedly(server, crowd, kills, seed, report)
        assert_no_harm(server, crowd)
        (people,), (rows,) = (
            server.rows(f"SELECT count(*) FROM {table}")[0] for table in ("participants", "trials")
        )
    database = "PostgreSQL" if postgresql else "SQLite"
    click.echo(f"{kills} kills on {database}, in {time.monotonic() - started:.0f} s")
    click.echo(f"Simulated participants  {len(crowd.bots):,} finished, {people:,} recorded")
    click.echo(f"Steps                   {crowd.steps:,} acknowledged, {rows:,} recorded")
    click.echo("Target: each pair equal. Every row matches its acknowledgement and verifies.")


if __name__ == "__main__":
    soak()
