"""How long a stop, a backup and a restore take: `python -m benchmarks.operation`."""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app.config import Config
from app.lab import start_lab
from app.storage import assignment, people, studies
from app.storage.people import Stage
from app.study.loading import load_study
from benchmarks.clients import PawlabPlayer
from benchmarks.export import FIRST_PEOPLE, double, run
from benchmarks.load import pawlab_server
from tests.support.datasets import play
from tests.support.postgres import Postgres

STOP_TARGET_SECONDS = 3


def time_stop(sockets):
    with pawlab_server() as server:
        study, tokens = server.study, [f"simulated-{number}" for number in range(sockets)]

        def seat_everyone(connection):
            wave = studies.load_wave(connection, study.wave)
            for token in tokens:
                person = assignment.enrol(
                    connection,
                    study,
                    wave,
                    token=token,
                    device="desktop",
                    is_test=True,
                    condition="q0",
                )
                people.advance(connection, person.id, Stage.INSTRUCTIONS, Stage.TASK)

        server.database.write(seat_everyone)
        players = [PawlabPlayer(server.port, token) for token in tokens]
        started = time.perf_counter()
        server.stop()
        seconds = time.perf_counter() - started
        for player in players:
            player.websocket.close()
    click.echo(
        f"stop with {sockets:,} sockets open: {seconds:.2f} s (target {STOP_TARGET_SECONDS} s)"
    )


def time_backups(folder, postgres, doublings):
    lab = start_lab(Config(folder / "original"), load_study())
    with closing(lab.database):
        for _ in range(FIRST_PEOPLE):
            play(lab.database, lab.study, teacher="mixed")
        for _ in range(doublings):
            lab.database.write(double)
    url = postgres.new_database()
    for label, command, file, data, database_url in (
        ("backup from SQLite", "backup", "one.zip", "original", None),
        ("restore into PostgreSQL", "restore", "one.zip", "moved", url),
        ("backup from PostgreSQL", "backup", "two.zip", "moved", url),
        ("restore into SQLite", "restore", "two.zip", "back", None),
    ):
        timing = run(command, folder / file, "--data", folder / data, url=database_url)
        click.echo(timing.line(label, timing.output["rows"]["trials"]))
    files = {"database": lab.config.sqlite_file, "backup": folder / "one.zip"}
    click.echo(
        ", ".join(f"{name} {file.stat().st_size / 1e6:.1f} MB" for name, file in files.items())
    )


@click.command(help=__doc__)
@click.option("--sockets", type=click.IntRange(1, 5000), default=2000)
@click.option("--doublings", type=click.IntRange(0, 10), default=5, help="100 × 2^N participants.")
def main(sockets, doublings):
    time_stop(sockets)
    with TemporaryDirectory() as scratch, Postgres() as postgres:
        time_backups(Path(scratch), postgres, doublings)


if __name__ == "__main__":
    main()
