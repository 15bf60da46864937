"""Steps a second and their latency, through the real socket: `python -m benchmarks.steps`."""

from functools import partial

import click

from benchmarks.load import measure_pawlab, task_option
from tests.support.postgres import Postgres


@click.command()
@click.option("--seconds", type=click.IntRange(1, 20), default=10, help="For each measurement.")
@task_option
def main(seconds, task):
    measure = partial(measure_pawlab, task=task)
    for clients in (1, 50, 500):
        measured, _ = measure(clients, seconds if clients > 1 else 1)
        print(f"SQLite,     {clients:5} clients, no pause: {measured}")
    with Postgres() as postgres:
        for clients in (50, 500):
            measured, _ = measure(clients, seconds, database_url=postgres.new_database())
            print(f"PostgreSQL, {clients:5} clients, no pause: {measured}")
    measured, memory = measure(2000, 3 * seconds, interval=1)
    print(f"SQLite,      2000 clients, 1 step/s: {measured}, {memory:.0f} MB")
    print("Targets for the last line: p99 under 50 ms, in under 300 MB.")


if __name__ == "__main__":
    main()
