"""Steps a second and their latency, through the real socket: `python -m benchmarks.steps`."""

import click

from benchmarks.load import measure_pawlab
from tests.support.postgres import Postgres


@click.command()
@click.option("--seconds", type=click.IntRange(1, 20), default=10, help="For each measurement.")
def main(seconds):
    for clients in (1, 50, 500):
        measured, _ = measure_pawlab(clients, seconds if clients > 1 else 1)
        print(f"SQLite,     {clients:5} clients, no pause: {measured}")
    with Postgres() as postgres:
        for clients in (50, 500):
            measured, _ = measure_pawlab(clients, seconds, database_url=postgres.new_database())
            print(f"PostgreSQL, {clients:5} clients, no pause: {measured}")
    measured, memory = measure_pawlab(2000, 3 * seconds, interval=1)
    print(f"SQLite,      2000 clients, 1 step/s: {measured}, {memory:.0f} MB")
    print("Targets for the last line: p99 under 50 ms, in under 300 MB.")


if __name__ == "__main__":
    main()
