"""Bounded load on a server on loopback, and what it measured."""

import gc
import random
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import gevent
import psutil

from app.storage.logs import log_of
from benchmarks.clients import Browser, PawlabPlayer, consent_form
from teaching.demonstration.taxi.task import CHOICES
from teaching.tasks.kinds import built_in_kind
from tests.support.servers import Server

# The paper's task, with enough dogs that nobody runs out of steps.
STUDY = "dogs = 100\nquiz = []"
# About as long as a dog's round, since a round's last step costs more than the others.
ROUTE = ("up", "down") * 18 + ("right",) * 5
ANSWERS = {
    "feedback": lambda step, rng: rng.randint(-100, 100) / 100,
    "meadow": lambda step, rng: ROUTE[step - 1],
    "taxi": lambda step, rng: rng.choice(CHOICES),
}
"""For each kind, an answer that the client can give without playing the task itself."""

task_option = click.option(
    "--task", type=click.Choice(list(ANSWERS)), default="feedback", help="The kind of task."
)


@dataclass(frozen=True)
class Measured:
    latencies: list[float]
    seconds: float
    client_cpu: float
    """The share of one core that the load client used."""

    @property
    def rate(self):
        return len(self.latencies) / self.seconds

    def __str__(self):
        return (
            f"{self.rate:7,.0f} steps/s, median {percentile(self.latencies, 50):7,.1f} ms, "
            f"p99 {percentile(self.latencies, 99):8,.1f} ms, client CPU {self.client_cpu:.0%}"
        )


def percentile(seconds, rank):
    """In milliseconds."""
    return 1000 * sorted(seconds)[min(len(seconds) * rank // 100, len(seconds) - 1)]


def megabytes(process):
    """Memory of a server and its children, with the pages that they share counted once."""
    parent = psutil.Process(process.pid)
    return sum(p.memory_full_info().pss for p in (parent, *parent.children(recursive=True))) / 1e6


def play(players, seconds, interval=None, task="feedback"):
    """Every player answers for `seconds`: once each `interval`, or else as fast as it can.

    A paced step is timed from when it was due, so a slow server cannot hide its queue.
    """
    latencies, rng = [], random.Random(0)
    key, answer = built_in_kind(task).keys.round, ANSWERS[task]
    # A pause to collect this client's garbage would be blamed on the server.
    gc.disable()
    started, cpu = time.perf_counter(), time.process_time()

    def keep_answering(player):
        due = started + rng.uniform(0, interval or 0)
        while (now := time.perf_counter()) < started + seconds:
            if not interval:
                due = now
            elif due > now:
                gevent.sleep(due - now)
            number, step = player.state[key], player.state["step"]
            value = answer(step, rng)
            player.answer({key: number, "step": step, "value": value, "response_ms": 900})
            if player.state.get("done"):
                raise RuntimeError("A client ran out of rounds. Use fewer seconds.")
            if (player.state.get(key, 0), player.state.get("step", 0)) <= (number, step):
                raise RuntimeError(f"A step was not taken: {player.state}")
            latencies.append(time.perf_counter() - due)
            due += interval or 0

    gevent.joinall([gevent.spawn(keep_answering, player) for player in players], raise_error=True)
    elapsed = time.perf_counter() - started
    gc.enable()
    for player in players:
        player.websocket.close()
    return Measured(latencies, elapsed, (time.process_time() - cpu) / elapsed)


@contextmanager
def pawlab_server(study=STUDY, database_url=None):
    with TemporaryDirectory() as folder, Server(Path(folder), study, database_url) as server:
        yield server


def measure_pawlab(clients, seconds, interval=None, database_url=None, task="feedback"):
    """Play on a fresh server, check that every step is a row, and give its memory too."""
    kind = built_in_kind(task)
    study = f'task = "{task}"\n{kind.keys.rounds} = 100\nquiz = []'
    with pawlab_server(study, database_url) as server:
        tokens = [_reach_task(server.port) for _ in range(clients)]
        players = [PawlabPlayer(server.port, token, kind.keys.event) for token in tokens]
        measured = play(players, seconds, interval, task)
        memory = megabytes(server.process)
        [(rows,)] = server.rows(f"SELECT count(*) FROM {log_of(kind).table.name}")
    if rows != len(measured.latencies):
        raise RuntimeError(f"{len(measured.latencies)} steps were acknowledged, and {rows} stored.")
    return measured, memory


def _reach_task(port):
    with closing(Browser(port)) as browser:
        browser.visit("/join", consent_form(browser.visit("/join")))
        browser.visit(browser.path, {"stage": "instructions"})
        return browser.path.rpartition("/")[2]
