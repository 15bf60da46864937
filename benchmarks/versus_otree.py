"""The same step on Pawlab and on oTree, in turns: `python -m benchmarks.versus_otree`.

oTree is installed from PyPI into an environment of its own, in .tools/otree or in the folder that
OTREE_VENV names. It always plays the
dog's step, whichever task Pawlab is given.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import orjson

from benchmarks.clients import Browser, OtreePlayer
from benchmarks.load import measure_pawlab, play, task_option
from tests.support.postgres import Postgres
from tests.support.servers import clean_environment, free_port, wait_until

ROOT = Path(__file__).parents[1]
OTREE = Path(os.environ.get("OTREE_VENV", ROOT / ".tools" / "otree"), "bin")


def install_otree():
    if not (OTREE / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", OTREE.parent], check=True)
        packages = ["otree==6.0.15", "psycopg2-binary"]
        subprocess.run([OTREE / "pip", "install", "--quiet", *packages], check=True)


@contextmanager
def otree_server(database_url):
    port = free_port()
    environment = clean_environment(
        DATABASE_URL=database_url,
        OTREE_PRODUCTION="1",
        PATH=f"{OTREE}{os.pathsep}{os.environ['PATH']}",
        PYTHONPATH=str(ROOT),
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "benchmarks" / "otree_study", folder, dirs_exist_ok=True)
        Path(folder, "_static").mkdir()
        process = subprocess.Popen(
            [OTREE / "otree", "prodserver", f"127.0.0.1:{port}"],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            wait_until(is_listening)
            yield port
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def measure_otree(clients, seconds, interval=None, database_url=None):
    with otree_server(database_url) as port, closing(Browser(port)) as browser:
        session = orjson.dumps({"session_config_name": "dog", "num_participants": clients})
        link = orjson.loads(browser.visit("/api/sessions", session))["session_wide_url"]
        path = link.removeprefix(f"http://127.0.0.1:{port}")
        pages = [browser.visit(path) for _ in range(clients)]
        return play([OtreePlayer(port, page) for page in pages], seconds, interval)


def compare(database, new_url, clients, seconds, rounds, task):
    ratios = []
    for _ in range(rounds):
        theirs = measure_otree(clients, seconds, database_url=new_url())
        ours, _ = measure_pawlab(clients, seconds, database_url=new_url(), task=task)
        print(f"  oTree  {theirs}\n  Pawlab {ours}", flush=True)
        ratios.append(ours.rate / theirs.rate)
    ratio = f"{median(ratios):.1f} times oTree"
    print(f"{database}, {clients} clients: {ratio}\n", flush=True)


@click.command()
@click.option("--seconds", type=click.IntRange(1, 20), default=8, help="For each measurement.")
@click.option("--rounds", type=click.IntRange(1, 9), default=3, help="The median ratio counts.")
@task_option
def main(seconds, rounds, task):
    install_otree()
    for clients in (50, 500):
        compare("SQLite", lambda: None, clients, seconds, rounds, task)
    with Postgres() as postgres:
        for clients in (50, 500):
            compare("PostgreSQL", postgres.new_database, clients, seconds, rounds, task)


if __name__ == "__main__":
    main()
