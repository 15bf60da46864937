"""A study that recruits and pays, in this process, with every service faked."""

import json
import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from shutil import copy

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from app.cli import main
from app.config import Config
from app.factory import create_app
from app.participant.run import load_run, simulated_steps
from app.payments import accrual, paying
from app.payments.prolific import drafting, publishing, submissions
from app.recruiters.prolific import api
from app.storage import ledger, people, steps
from app.storage.database import open_database
from app.storage.tables import base
from teaching.tasks.simulated import SimulatedPerson
from tests.support.fakes import FakeSona
from tests.support.prolific import FakeProlific
from tests.support.visitor import Visitor

PATIENCE_SECONDS = 60
"""So that a busy machine is not taken for a service that is down."""
PUBLIC_URL = "https://dogs.example"
SHORT_STUDY = {
    "contact": "lab@dogs.example",
    "dogs": 1,
    "max_steps": 4,
    "quiz": [],
    "survey": [],
    "participants": 10,
    "conditions": [{"name": "only"}],
    "pay": {"currency": "GBP", "reward": 2.25},
    "bonus": {"floor": 0.30},
    "texts": {"consent": "plain.md", "instructions": "plain.md", "debrief": "plain.md"},
}
"""Everyone who finishes earns 30 pence, which Prolific would read as £30 if it were sent so."""


def confirm(proposal, actor="tester"):
    return proposal.carry_out(actor)


@dataclass
class Recruit:
    """Someone who came from Prolific."""

    submission: dict
    visitor: Visitor
    pseudonym: str

    @property
    def id(self):
        return self.submission["participant"]


class Office:
    shared_app = None

    def __init__(self, lab, prolific=None):
        self.lab, self.study, self.prolific = lab, lab.study, prolific

    def visitor(self):
        return Visitor(self._serve)

    @property
    def app(self):
        # Pages find their lab on each request, and an application is slow to make.
        app = Office.shared_app = Office.shared_app or create_app(self.lab)
        app.extensions["pawlab"] = self.lab
        return app

    def _serve(self, environ, start_response):
        return self.app(environ, start_response)

    def person(self, visitor):
        with self.lab.database.read() as connection:
            return people.find(connection, "token", visitor.token)

    def train(self, visitor, teacher="random"):
        """Take the steps that the socket would, and reload the page."""
        run = load_run(self.lab, visitor.token)
        person = SimulatedPerson(run.route.study, teacher, random.Random(0))
        taken = list(simulated_steps(run, person, lambda: 900))
        self.lab.database.write(partial(steps.append, steps=taken))
        return visitor.reload()

    def finish(self, link="/join", teacher="random"):
        return self.train(self.visitor().reach_task(link), teacher)

    def publish(self):
        self.do(drafting.propose_draft)
        self.do(publishing.propose_publish)
        return self

    def starter(self, participant=None):
        submission, link = self.prolific.take_place(participant)
        visitor = self.visitor().reach_task(link)
        return Recruit(submission, visitor, self.person(visitor).pseudonym)

    def finisher(self, teacher="random"):
        recruit = self.starter()
        self.train(recruit.visitor, teacher)
        self.prolific.follow_exit(recruit.submission, recruit.visitor.response.text)
        return recruit

    def ask(self, propose, *arguments, **options):
        return propose(self.lab, self.study, *arguments, **options)

    def do(self, propose, *arguments, **options):
        return confirm(self.ask(propose, *arguments, **options))

    def pay(self):
        """Pay whatever is due, which may be nothing."""
        proposal = self.ask(paying.propose_payment)
        return proposal.carry_out and confirm(proposal)

    def findings(self):
        return {name: n for name, n in self.ask(submissions.report).figures.items() if n}

    @property
    def payments(self):
        accrual.bring_up_to_date(self.lab)
        with self.lab.database.read() as connection:
            return ledger.in_wave(connection, self.study.wave)

    @property
    def states(self):
        return [payment.state for payment in self.payments]

    def rows(self, sql):
        with self.lab.database.read() as connection:
            return connection.execute(text(sql)).all()

    @property
    def environment(self):
        config = self.lab.config
        settings = {"PAWLAB_DATA": str(config.data_dir), "PAWLAB_PUBLIC_URL": config.public_url}
        return settings | {"DATABASE_URL": config.database_url}

    def command(self, *arguments, **options):
        runner = CliRunner(env=self.environment)
        return runner.invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)

    def json(self, *arguments):
        result = self.command(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)


def _serving(fake, monkeypatch):
    with fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def prolific(monkeypatch):
    monkeypatch.setattr(api, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(api, "CALL_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(api, "PARTICIPANT_WAIT_SECONDS", PATIENCE_SECONDS)
    yield from _serving(FakeProlific(), monkeypatch)


@pytest.fixture
def sona(monkeypatch):
    monkeypatch.setattr("app.recruiters.sona.PARTICIPANT_WAIT_SECONDS", PATIENCE_SECONDS)
    yield from _serving(FakeSona(), monkeypatch)


@pytest.fixture(scope="session")
def blank_database(tmp_path_factory):
    """Copying it is quicker than migrating a new one."""
    config = Config(tmp_path_factory.mktemp("blank"))
    open_database(config, create=True).close()
    return config.sqlite_file


@pytest.fixture
def make_office(request, make_lab, tmp_path, blank_database):
    """`make_office("prolific", dogs=2)`. Prolific is faked unless `token` is false."""
    (tmp_path / "plain.md").write_text("Please take part. {{ bonus or '' }}")

    def make(recruiter, database_url=None, folder="data", url=PUBLIC_URL, token=True, **study):
        config = Config(tmp_path / folder, database_url, url)
        if not (database_url or config.data_dir.exists()):
            config.data_dir.mkdir()
            copy(blank_database, config.sqlite_file)
        fake = request.getfixturevalue("prolific") if recruiter == "prolific" and token else None
        return Office(make_lab(config, **SHORT_STUDY | {"recruiter": recruiter} | study), fake)

    return make


@pytest.fixture
def office(make_office):
    """A study that is published on the fake Prolific."""
    return make_office("prolific").publish()


@pytest.fixture
def wait(monkeypatch):
    """`wait(hours=1)` moves Pawlab's clock on."""

    class Clock(datetime):
        ahead = timedelta()

        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + cls.ahead

    def wait(**time):
        Clock.ahead += timedelta(**time)

    monkeypatch.setattr(base, "datetime", Clock)
    return wait
