"""Write this release's fixtures: `python -m tests.releases.make`. Every participant is simulated.

Run it once for each release and commit the folders. A released folder is never changed again.
"""

import json
import shutil
import sys
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import MetaData

from app.bots.crowd import make_bots, send_bots
from app.config import Config
from app.factory import create_app
from app.lab import start_lab
from tests.support.dashboard import NAME, PASSWORD, Researcher
from tests.support.faults import run_command
from tests.support.servers import Server
from tests.support.visitor import Visitor

RELEASES = Path(__file__).parent
FINISHERS = 10
BONUS = "\n[bonus]\nper_dog = 0.25\nfloor = 0.10\n"
OWN_TASK = """
task = { file = "threshold.py", name = "Threshold", script = "threshold.js" }
rounds = 1
keep_parameters = ["source"]
practice = { rounds = 1, cards = 6 }
bonus = { per_success = 0.25 }
intake = [{ id = "cards", kind = "several", prompt = "You play", options = ["Bridge", "Snap"] }]
ratings = [{ id = "sure", kind = "slider", prompt = "How sure are you?" }]
survey = [{ id = "robot", kind = "matrix", prompt = "It was", rows = { a = "Apt", b = "Shy" } }]

[[factors]]
name = "doubt"
within = true
levels = { shown = {}, hidden = { shows_doubt = false } }
"""
OTHER_KINDS = ("days", "show-or-do", "taxi")
"""Their exports alone are kept, to hold their rules still."""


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
    visitor = Visitor(server.url).join(f"/join?participant={participant}")
    quiz = {f"q_{each.id}": each.options.index(each.answer) for each in server.study.quiz}
    while visitor.kind != "task":
        visitor.submit(**quiz)
    return visitor


def plain_answer(state):
    """To the dog, or with the smallest card that is left."""
    return len(state["shown"]) + 1 if "shown" in state else -0.37 if state["step"] == 1 else None


def populate(server):
    """People who finished, one who withdrew, and one who stops in their second round."""
    bots = make_bots(FINISHERS, server.study, "noisy", seed=1, look_up=server.place_of)
    links = [f"{server.link}?participant=simulated-{n}&source=poster" for n in range(FINISHERS)]
    send_bots(bots, links)
    leaver = start_task(server, "simulated-leaver")
    leaver.client.post(f"/p/{leaver.token}/withdraw")
    visitor, key = start_task(server, "simulated-midway"), server.study.kind.keys.round
    with visitor.socket() as socket:
        while (socket.state[key], socket.state["step"]) != (2, 2):
            socket.give(plain_answer(socket.state))
    return {"id": "simulated-midway", "token": visitor.token, "state": socket.state}


def write_study(config, study_file, template):
    pawlab(config, "init", study_file.parent, "--template", template)
    # An own task's stored source imports Pawlab's modules, which therefore have to stay.
    study_file.write_text(OWN_TASK if template == "own-task" else study_file.read_text() + BONUS)


def make_exports(release):
    for template in OTHER_KINDS:
        with TemporaryDirectory() as study:
            config = Config(Path(study))
            pawlab(config, "init", study, "--template", template)
            pawlab(config, "simulate", release / template, "--study", study, "-n", 6)


def make(release, template):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "release")
        config, study_file = Config(Path(scratch, "data")), folder / "study" / "study.toml"
        write_study(config, study_file, template)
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
    makers = {
        "": partial(make, template="dog"),
        "-own-task": partial(make, template="own-task"),
        "-exports": make_exports,
    }
    for suffix, maker in makers.items():
        release = RELEASES / (version("pawlab") + suffix)
        if release.exists():
            sys.exit(f"{release} exists. Delete it first, but only if it was never released.")
        maker(release)
        print(f"Wrote {release}.")
