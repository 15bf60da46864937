import json

import pytest

from tests.support.visitor import Visitor, task_socket

STUDY = "dogs = 2\nmax_steps = 3\nquiz = []\nsurvey = []"


@pytest.fixture(scope="module")
def server(module_server):
    return module_server


@pytest.fixture
def visitor(server):
    return Visitor(server.url).reach_task()


@pytest.fixture
def socket(visitor):
    with visitor.socket() as socket:
        yield socket


@pytest.fixture
def log(server, visitor):
    sql = """SELECT dog, step, feedback, do_nothing FROM trials
        JOIN participants ON id = participant_id WHERE token = :token ORDER BY dog, step"""
    return lambda: server.rows(sql, token=visitor.token)


def test_a_step_is_in_the_database_when_it_is_acknowledged(socket, log):
    assert (socket.state["dog"], socket.state["step"], socket.state["tile"]) == (1, 1, 3)
    assert socket.give(-0.07)["step"] == 2
    assert log() == [(1, 1, -0.07, False)]


def test_do_nothing_is_recorded_apart_from_a_slider_at_zero(socket, log):
    socket.give(None)
    socket.give(0)
    assert log() == [(1, 1, 0, True), (1, 2, 0, False)]


def test_a_dogs_last_step_brings_its_outcome_and_the_next_dogs_first_move(socket, visitor):
    *_, last = (socket.give(0.2) for _ in range(3))
    assert (last["dog"], last["step"], last["done"]) == (2, 1, False)
    assert [last["outcome"][key] for key in ("dog", "success", "steps")] == [1, False, 3]
    socket.finish()
    assert socket.state["outcome"]["dog"] == 2
    assert "completion-code" in visitor.reload().page.ids


def test_a_reload_shows_the_same_move_at_every_step(visitor, socket):
    while not socket.state["done"]:
        with visitor.socket() as reloaded:
            assert reloaded.state == {k: v for k, v in socket.state.items() if k != "outcome"}
        socket.give(0.31)


def test_the_same_feedback_twice_updates_the_dog_once(socket, log):
    for step in (1, 2, 3):
        message = socket.message(0.5)
        first = socket.ask(message)
        assert socket.ask(message) == socket.ask(message | {"value": -1}) == first
        assert log()[-1] == (1, step, 0.5, False)
    assert len(log()) == 3


def test_two_tabs_answering_at_once_update_the_dog_once(visitor, socket, log):
    with visitor.socket() as other:
        while not socket.state["done"]:
            socket.send(socket.message(1))
            other.send(other.message(-1))
            assert socket.receive() == other.receive()
    assert [(dog, step) for dog, step, *_ in log()] == [(d, s) for d in (1, 2) for s in (1, 2, 3)]


def test_a_tab_that_fell_behind_carries_on_from_the_log(visitor, socket, log):
    with visitor.socket() as other:
        other.give(1)
        assert socket.ask(other.message(-1))["step"] == 3
    assert log() == [(1, 1, 1, False), (1, 2, -1, False)]


BAD_FEEDBACK = [
    ({"value": 1.01}, "from -1 to 1"),
    ({"value": -1e308}, "from -1 to 1"),
    ({"value": "0.5"}, "must be a number"),
    ({"value": True}, "must be a number"),
    ({"value": [1]}, "must be a number"),
    ({"value": "x" * 10_000}, "must be a number"),
    ({"value": float("nan")}, "must be a number"),
    ({"value": float("inf")}, "must be a number"),
    ({"value": 0.005}, "steps of 0.01"),
    ({"step": 2}, "out of order"),
    ({"dog": 2}, "out of order"),
    ({"dog": 10**18}, "out of order"),
    ({"step": 0}, "whole numbers from 1"),
    ({"step": "1"}, "whole numbers from 1"),
    ({"response_ms": -1}, "response_ms"),
    ({"response_ms": 2**31}, "response_ms"),
    ({"response_ms": None}, "response_ms"),
    ({"tile": 0}, "exactly"),
]


def test_bad_feedback_names_its_fault_and_changes_nothing(socket, log):
    for change, fault in BAD_FEEDBACK:
        assert fault in socket.ask(socket.message(0.5) | change)["error"], change
    for message in (None, "feedback", [], {}):
        assert "exactly" in socket.ask(message)["error"]
    assert log() == []
    assert socket.give(0.5)["step"] == 2


@pytest.mark.parametrize("auth", [{"token": "nobody"}, {"token": "a\0é"}, {"token": 7}, {}])
def test_a_wrong_token_is_refused_with_a_reason(server, auth):
    with task_socket(server.url, auth) as socket:
        assert "token" in socket.refusal["message"]
        assert socket.state is None


def test_the_state_holds_no_seed_condition_or_learning_rule(server, visitor, socket):
    [(seed,)] = server.rows("SELECT seed FROM participants WHERE token = :t", t=visitor.token)
    sent = json.dumps(socket.state) + visitor.response.text
    for secret in (str(seed), "q0.", "gamma", "alpha", "kappa", "q-learning", "signaling"):
        assert secret not in sent


def test_doing_nothing_throughout_marks_a_person_idle(server, visitor, socket):
    socket.finish(None)
    sql = "SELECT idle, stage FROM participants WHERE token = :token"
    assert server.rows(sql, token=visitor.token) == [(True, "complete")]


@pytest.mark.parametrize(("mode", "previews"), [("live", 1), ("after", 0), ("hidden", None)])
def test_the_browser_is_sent_only_what_its_scanner_may_show(serve, mode, previews):
    server = serve(f'scanner = "{mode}"\ncontrol = "buttons"\n{STUDY}')
    with Visitor(server.url).reach_task().socket() as socket:
        scanner = socket.state["scanner"]
        assert (scanner and len(scanner["preview"])) == previews
        assert "buttons" in socket.give(0.5)["error"]
        assert socket.give(1)["step"] == 2


def test_a_participant_keeps_the_study_they_started(serve):
    server = serve(STUDY)
    early = Visitor(server.url).reach_task()
    server.stop()
    server.study_file.write_text(STUDY.replace("max_steps = 3", "max_steps = 1"))
    server.start()
    for visitor in (early.reload(), Visitor(server.url).reach_task()):
        with visitor.socket() as socket:
            socket.finish()
    assert server.rows("SELECT steps FROM dogs ORDER BY participant_id") == [(3,), (3,), (1,), (1,)]
    assert server.rows("SELECT action FROM audit_log WHERE kind = 'change'") == [("version",)]
