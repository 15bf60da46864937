"""Write this release's fixtures: `python -m tests.releases.make`. Every participant is simulated.

Run it once for each release and commit the folders. A released folder is never changed again.
"""

import json
import shutil
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import MetaData

from app.bots.crowd import make_bots, send_bots
from app.config import Config
from app.factory import create_app
from app.lab import start_lab
from tests.support.dashboard import NAME, PASSWORD, Researcher
from tests.support.dogs import SARSA_SOURCE
from tests.support.faults import run_command
from tests.support.servers import Server
from tests.support.visitor import Visitor

RELEASES = Path(__file__).parent
FINISHERS = 10
BONUS = "\n[bonus]\nper_dog = 0.25\nfloor = 0.10\n"
OWN_LEARNER = """
[[conditions]]
name = "hasty"
learner = { kind = "python", file = "sarsa.py", name = "Sarsa", settings = { gamma = 0.1 } }

[[conditions]]
name = "patient"
learner = { kind = "python", file = "sarsa.py", name = "Sarsa", settings = { gamma = 0.9 } }
"""


def read_tables(database):
    """Every table as the database itself describes it, with no help from today's models."""
    with database.read() as connection:
        found = MetaData()
        found.reflect(connection)
        return {
            name: [dict(row) for row in connection.execute(table.select()).mappings()]
            for name, table in found.tables.items()
        }


def pawlab(place, *arguments):
    result = run_command(place, *arguments)
    assert result.exit_code == 0, (arguments, result.output, result.exception)
    return result.stdout


def start_task(server, participant):
    visitor = Visitor(server.url).join(f"/join?participant={participant}").submit()
    quiz = {f"q_{each.id}": each.options.index(each.answer) for each in server.study.quiz}
    assert visitor.submit(**quiz).kind == "task"
    return visitor


def populate(server):
    """People who finished, one who withdrew, and one who stops in their second dog."""
    bots = make_bots(FINISHERS, server.study, "noisy", seed=1, look_up=server.place_of)
    send_bots(bots, [f"{server.link}?participant=simulated-{n}" for n in range(FINISHERS)])
    leaver = start_task(server, "simulated-leaver")
    leaver.client.post(f"/p/{leaver.token}/withdraw")
    visitor = start_task(server, "simulated-midway")
    with visitor.socket() as socket:
        while (socket.state["dog"], socket.state["step"]) != (2, 3):
            socket.give(-0.37 if socket.state["step"] == 1 else None)
    return {"id": "simulated-midway", "token": visitor.token, "state": socket.state}


def write_study(config, study_file, own_learner):
    if own_learner:
        # Its stored source imports Pawlab's modules, which therefore have to stay where they are.
        study_file.parent.mkdir(parents=True)
        study_file.with_name("sarsa.py").write_text(SARSA_SOURCE)
        study_file.write_text("dogs = 2\nmax_steps = 12\n" + OWN_LEARNER + BONUS)
    else:
        pawlab(config, "init", study_file.parent)
        study_file.write_text(study_file.read_text() + BONUS)


def make(release, own_learner):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "release")
        config, study_file = Config(Path(scratch, "data")), folder / "study" / "study.toml"
        write_study(config, study_file, own_learner)
        server = Server(Path(scratch))
        server.study_file = study_file
        lab = start_lab(config, server.study)
        with closing(lab.database):
            Researcher(create_app(lab))
        with server:
            midway = populate(server)
            server.stop()
        pawlab(config, "pay", "--confirm")
        # Only now, since a simulated study pays nobody. The payment is a sheet that goes nowhere.
        start_lab(config, server.study, simulated=True).database.close()
        pawlab(config, "export", folder / "export")
        pawlab(config, "backup", folder / "backup.zip")
        expected = {
            "study_version": lab.study.version,
            "account": {"name": NAME, "password": PASSWORD},
            "midway": midway,
        }
        (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
        (folder / "data").mkdir()
        shutil.copy(config.secret_file, folder / "data")
        shutil.copy(config.sqlite_file, folder / "data")
        shutil.copytree(folder, release)


if __name__ == "__main__":
    for suffix in ("", "-own-learner"):
        release = RELEASES / (version("pawlab") + suffix)
        if release.exists():
            sys.exit(f"{release} exists. Delete it first, but only if it was never released.")
        make(release, own_learner=bool(suffix))
        print(f"Wrote {release}.")
