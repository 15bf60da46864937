"""Bots that play on through a fault, and the proof afterwards that it cost nothing."""

import asyncio
import json
import random
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from click.testing import CliRunner
from sqlalchemy.exc import SQLAlchemyError

from app.bots.bot import Bot
from app.cli import main
from tests.support.servers import wait_until

STUDY = "dogs = 2\nmax_steps = 12\nquiz = []\n"


class Receipts(dict):
    """If a confirmed step were lost, its bot would be asked for it again, and hide the loss."""

    def __setitem__(self, step, feedback):
        assert step not in self, f"(dog, step) {step} was acknowledged, and then asked for again"
        super().__setitem__(step, feedback)


class Crowd:
    """Keeps `at_once` bots in the study, as real participants, until the block ends.

    Those who have started then finish.
    """

    def __init__(self, server, link=None, *, at_once=6, pause=0.03, seed=0):
        self.bots = []
        self.name = f"sim-{uuid.uuid4().hex}"
        self._server, self._study, self._link = server, server.study, link or server.link
        self._at_once, self._pause = at_once, pause
        self._seeds = random.Random(seed)
        self._arriving = True

    @property
    def steps(self):
        return sum(len(bot.acknowledged) for bot in list(self.bots))

    def play_on(self, steps=20):
        """Wait until this many more steps have been acknowledged."""
        goal = self.steps + steps
        wait_until(lambda: self._playing.done() or self.steps >= goal, 120)
        if self._playing.done():
            self._playing.result()

    def __enter__(self):
        self._thread = ThreadPoolExecutor(1)
        self._playing = self._thread.submit(asyncio.run, self._play())
        self.play_on()
        return self

    def __exit__(self, *_):
        self._arriving = False
        self._thread.shutdown()
        self._playing.result()

    def _look_up(self, token):
        try:
            return self._server.place_of(token)
        except SQLAlchemyError as error:
            raise ConnectionError("The database is away, so the bot dials again.") from error

    async def _play(self):
        certificates = httpx.create_ssl_context()
        await asyncio.gather(*(self._take_turns(certificates) for _ in range(self._at_once)))

    async def _take_turns(self, certificates):
        while self._arriving:
            rng = random.Random(self._seeds.random())
            bot = Bot(
                self._study, "random", rng, self._pause, self._look_up, acknowledged=Receipts()
            )
            self.bots.append(bot)
            number = len(self.bots)
            async with httpx.AsyncClient(verify=certificates, trust_env=False, timeout=30) as own:
                await bot.take_part(own, f"{self._link}?participant={self.name}-{number}")


def kill_repeatedly(server, crowd, kills, seed, report=lambda done, total: None):
    """`kill -9` at seeded moments in play: the worker and the whole server by turns."""
    rng = random.Random(seed)
    for number in range(kills):
        crowd.play_on(rng.randint(5, 40))
        time.sleep(rng.uniform(0, 0.05))
        if number % 2:
            server.kill()
            server.start()
        else:
            server.kill_worker()
        report(number + 1, kills)
    crowd.play_on()


def run_command(place, *arguments):
    """A `pawlab` command in this process, on the data of a server or a `Config`."""
    environment = {"PAWLAB_DATA": str(place.data_dir), "DATABASE_URL": place.database_url}
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment)


def verified_trials(place):
    """Export, have `pawlab verify` replay the export, and return how many trials it held."""
    with TemporaryDirectory() as folder:
        out = Path(folder, "export")
        for arguments in (["export", out], ["verify", out, "--json"]):
            result = run_command(place, *arguments)
            assert result.exit_code == 0, (result.output, result.exception)
    return json.loads(result.stdout)["trials"]


def assert_no_harm(server, crowd):
    """Each bot finished once, its rows are exactly its receipts, and the study is in balance."""
    people = server.rows("SELECT * FROM participants WHERE NOT is_test")
    by_token = {person.token: person for person in people}
    trials = server.rows(
        "SELECT * FROM trials JOIN participants ON id = participant_id WHERE NOT is_test"
    )
    logs = {person.id: {} for person in people}
    for trial in trials:
        feedback = None if trial.do_nothing else trial.feedback
        logs[trial.participant_id][trial.dog, trial.step] = feedback

    assert crowd.steps > 0
    joined = server.rows("SELECT 1 FROM identities WHERE external_id LIKE :us", us=f"{crowd.name}%")
    assert len(joined) == len({bot.token for bot in crowd.bots}) == len(crowd.bots)
    for bot in crowd.bots:
        person = by_token[bot.token]
        assert bot.finished
        assert person.stage == "complete"
        assert person.quiz_attempts == bool(server.study.quiz)
        assert person.completion_code in bot.last_page
        assert logs[person.id] == bot.acknowledged

    assert sorted(person.assignment_order for person in people) == list(range(1, len(people) + 1))
    sizes = Counter(person.condition for person in people)
    counts = [sizes[name] for name in server.study.levels]
    assert max(counts) - min(counts) <= 1, sizes
    assert verified_trials(server) == len(trials)
    assert "Traceback" not in server.log, server.log
