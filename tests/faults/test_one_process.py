"""Faults of the default set-up, one process on SQLite, each while bots play."""

import signal
import sqlite3
import sys
from contextlib import closing

import httpx
import pytest

from tests.support.faults import STUDY, Crowd, assert_no_harm, kill_repeatedly
from tests.support.network import CUTS, BadNetwork
from tests.support.servers import Server, is_listening, wait_until
from tests.support.visitor import Visitor

QUESTION = '{ id = "sky", prompt = "Sky?", options = ["Blue", "Red"], answer = "Blue" }'
# With a file size limit of nothing, every write to a file fails, the log's included.
WITH_A_DISK_THAT_FILLS = """
import resource, signal
from app.cli import main

def fill_or_free(*_):
    now, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0 if now else most, most))

signal.signal(signal.SIGURG, fill_or_free)
main()
"""
AS_ON_WINDOWS = """
from gevent import monkey
monkey.patch_all()
import sys
sys.modules["gunicorn"] = sys.modules["resource"] = None
from app.cli import main
from app.server import serving as running
running.run_on_gunicorn = running.run_on_gevent
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    study = STUDY.replace("quiz = []", f"quiz = [{QUESTION}]")
    program = [sys.executable, "-c", WITH_A_DISK_THAT_FILLS]
    with Server(tmp_path_factory.mktemp("faults"), study, program=program) as running:
        yield running


def health(server):
    return httpx.get(f"{server.url}/healthz", trust_env=False, timeout=60).status_code


def reach_task(server):
    return Visitor(server.url).join().submit().submit(q_sky=0)


def test_killing_the_worker_or_the_whole_server_loses_nothing(server):
    with Crowd(server) as crowd:
        kill_repeatedly(server, crowd, kills=3, seed=1)
    assert_no_harm(server, crowd)


def test_a_worker_that_loses_its_parent_frees_the_port(server):
    with Crowd(server) as crowd:
        server.process.kill()
        wait_until(lambda: not is_listening(server.port))
        server.start()
        crowd.play_on()
    assert_no_harm(server, crowd)


def test_a_full_disk_acknowledges_nothing_and_play_resumes_when_there_is_room(server):
    with Crowd(server) as crowd, reach_task(server).socket() as socket:
        server.worker.send_signal(signal.SIGURG)
        try:
            wait_until(lambda: health(server) == 503)
            refusal = socket.give(0.5)
            arrival = Visitor(server.url).open().response
        finally:
            server.worker.send_signal(signal.SIGURG)
        crowd.play_on()
        assert socket.give(0.5)["step"] == 2
    assert refusal["retry"] is True
    assert (arrival.status_code, arrival.headers["Retry-After"]) == (503, "2")
    assert "Nothing is lost" in arrival.text
    assert health(server) == 200
    assert_no_harm(server, crowd)


def test_a_locked_database_file_holds_steps_back_but_not_pages(server):
    visitor, file = reach_task(server), server.data_dir / "pawlab.sqlite3"
    with Crowd(server, at_once=3) as crowd, visitor.socket() as socket:
        with closing(sqlite3.connect(file, timeout=60)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            socket.send(socket.message(0.5))
            assert visitor.reload().kind == "task"
            wait_until(lambda: "database is locked" in server.log)
        if socket.receive().get("retry"):
            socket.give(0.5)
        assert socket.state["step"] == 2
        crowd.play_on()
    assert_no_harm(server, crowd)


def test_a_proxy_that_cuts_before_and_after_the_commit_loses_and_doubles_nothing(server):
    every_cut = [(kind, cut) for kind in ("page", "socket") for cut in CUTS]
    with (
        BadNetwork(server.url, cut_rate=0.1) as network,
        Crowd(server, network.link, at_once=12) as crowd,
    ):
        wait_until(lambda: all(network.done[each] >= 3 for each in every_cut), 120)
    assert_no_harm(server, crowd)


def test_the_server_for_windows_carries_people_through_a_restart(serve):
    server = serve(
        STUDY, program=[sys.executable, "-c", AS_ON_WINDOWS], environment={"GEVENT_LOOP": "libuv"}
    )
    with Crowd(server) as crowd:
        server.stop()
        assert server.process.returncode == 0
        server.start()
        crowd.play_on()
    assert_no_harm(server, crowd)
    assert not any(bot.token in server.log for bot in crowd.bots)
