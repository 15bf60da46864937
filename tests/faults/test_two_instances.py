"""Faults of the production set-up: Caddy, two instances, PostgreSQL and Valkey."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import redis

from tests.support.faults import STUDY, Crowd, assert_no_harm
from tests.support.servers import wait_until
from tests.support.topology import Topology
from tests.support.visitor import Visitor, task_socket


@pytest.fixture(scope="module")
def topology(tmp_path_factory, postgres):
    with Topology(tmp_path_factory.mktemp("topology"), STUDY, postgres.new_database()) as running:
        yield running


@pytest.fixture
def playing(topology):
    """`with playing:` has bots play through Caddy. The end of the test checks them."""
    first, second = topology.instances
    crowd = Crowd(first, topology.link)
    yield crowd
    assert_no_harm(first, crowd)
    assert "Traceback" not in second.log


def test_instances_that_start_together_share_one_schema_and_one_secret(topology):
    first, second = topology.instances
    assert len(first.rows("SELECT * FROM alembic_version")) == 1
    assert first.test_link.partition("?")[2] == second.test_link.partition("?")[2]
    assert [
        event for each in (first, second) for event in each.events if "exception" in event
    ] == []


def test_the_proxy_serves_https_and_the_instances_know_it(topology):
    visitor = Visitor(topology.url).join()
    assert "max-age" in visitor.response.headers["Strict-Transport-Security"]
    assert "Secure" in visitor.response.history[0].headers["Set-Cookie"]


def test_the_instances_count_joins_together_without_storing_an_address(topology):
    store = redis.Redis.from_url(topology.valkey.url)

    def both_are_counted():
        store.flushall()
        for instance in topology.instances:
            Visitor(instance.url).open()
        return [store.get(key) for key in store.scan_iter()] == [b"2"]

    wait_until(both_are_counted)
    assert not any(b"127.0.0" in key for key in store.scan_iter())


def test_a_withdrawal_on_one_instance_reaches_a_page_on_the_other(topology):
    first, second = topology.instances
    visitor = Visitor(first.url).reach_task(first.test_link)
    store = redis.Redis.from_url(topology.valkey.url)
    with visitor.socket(), task_socket(second.url, {"token": visitor.token}) as elsewhere:
        wait_until(lambda: store.pubsub_numsub("pawlab")[0][1] == 2)
        visitor.client.post(f"/p/{visitor.token}/withdraw")
        assert json.loads(elsewhere.websocket.recv(60)[2:]) == ["state", {"done": True}]


def test_one_participant_on_two_instances_at_once_takes_each_step_once(topology, playing):
    first, second = topology.instances
    visitor = Visitor(topology.url).reach_task()
    auth, rng, offered = {"token": visitor.token}, random.Random(0), {}
    with playing, task_socket(first.url, auth) as one, task_socket(second.url, auth) as other:
        while not one.state["done"]:
            sockets = rng.sample([one, other], 2)
            values = offered[one.state["dog"], one.state["step"]] = rng.sample([-1, 0.25, 1], 2)
            for socket, value in zip(sockets, values, strict=True):
                socket.send(socket.message(value))
            assert one.receive() == other.receive()
    theirs = "SELECT * FROM trials JOIN participants ON id = participant_id WHERE token = :token"
    trials = first.rows(theirs, **auth)
    assert sorted((trial.dog, trial.step) for trial in trials) == list(offered)
    assert all(trial.feedback in offered[trial.dog, trial.step] for trial in trials)


def test_a_rolling_restart_turns_nobody_away(topology, playing):
    done = threading.Event()

    def keep_visiting():
        statuses = set()
        with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
            while not done.wait(0.05):
                statuses.add(client.get(topology.link).status_code)
        return statuses

    with playing, ThreadPoolExecutor() as beside:
        statuses = beside.submit(keep_visiting)
        try:
            for instance in topology.instances:
                instance.stop()
                playing.play_on()
                instance.start()
                playing.play_on()
        finally:
            done.set()
    assert statuses.result() == {200}


def test_killing_a_worker_or_the_proxy_loses_nothing(topology, playing):
    with playing:
        for instance in topology.instances:
            instance.kill_worker()
            playing.play_on()
        topology.caddy.kill()
        topology.caddy.start()
        playing.play_on()


@pytest.mark.parametrize("mode", ["fast", "immediate"], ids=["restarted", "crashed"])
def test_play_resumes_after_postgresql_has(mode, topology, playing, postgres):
    first = topology.instances[0]
    with playing, Visitor(topology.url).reach_task().socket() as socket:
        postgres.stop(mode)
        try:
            assert socket.give(0.5)["retry"] is True
            wait_until(lambda: Visitor(first.url).open("/healthz").response.status_code == 503)
            assert "Nothing is lost" in Visitor(topology.url).open().response.text
        finally:
            postgres.start()
        playing.play_on()
        assert socket.give(0.5)["step"] == 2


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_people_join_play_and_withdraw_with_the_queue_down(fault, topology, playing):
    first = topology.instances[0]
    with playing:
        getattr(topology.valkey, fault)()
        try:
            earlier = len(playing.bots)
            wait_until(lambda: any(bot.finished for bot in playing.bots[earlier:]))
            visitor = Visitor(first.url).reach_task(first.test_link)
            assert visitor.client.post(f"/p/{visitor.token}/withdraw").is_success
        finally:
            topology.valkey.kill()
            topology.valkey.start()
        playing.play_on()


# Last, since it leaves the instances down.
def test_with_every_instance_away_the_proxy_says_so_and_no_log_names_anyone(topology):
    visitor = Visitor(topology.url).reach_task("/join?participant=ada-of-room-four")
    token = visitor.token
    for instance in topology.instances:
        instance.kill()
    with ThreadPoolExecutor() as beside:
        links = [f"/p/{token}", "/join?participant=ada-of-room-four"]
        answers = list(beside.map(visitor.client.get, links))
    assert [answer.status_code for answer in answers] == [503, 503]
    assert "reload by itself" in answers[0].text
    for log in (topology.caddy.log, *(instance.log for instance in topology.instances)):
        for private in (token, "ada-of-room-four", "sim-", "remote_ip"):
            assert private not in log
