"""Whatever arrives on a socket: no traceback, and no row that does not follow."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from tests.support.faults import verified_trials
from tests.support.fuzzing import ANY_JSON, ANY_TEXT, NUMBERS
from tests.support.visitor import Visitor, task_socket

STUDY = "dogs = 100\nmax_steps = 3\nquiz = []"
FIELDS = ["dog", "step", "value", "response_ms"]
SLIDER = [position / 100 for position in range(-100, 101)]

changes = st.dictionaries(st.sampled_from(FIELDS), NUMBERS | ANY_JSON, max_size=2)
packets = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(
        ["42", "42", "42", "40", "41", "43", "44", "451-", "4", "2", "3", "5", "6", ""]
    ),
    st.sampled_from(["", "", "/", "/,", "/admin,", "/nowhere,", "/admin"]),
    st.sampled_from(["", "7", "9" * 15, "9" * 200, "-1", "٣"]),
    st.one_of(
        st.builds(
            lambda event, arguments: json.dumps([event, *arguments]),
            st.sampled_from(["feedback", "state", "connect", "disconnect", "message", "*"]),
            st.lists(ANY_JSON, max_size=3),
        ),
        ANY_JSON.map(json.dumps),
        st.text(max_size=10),
    ),
)
frames = st.lists(packets | st.binary(max_size=10), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def server(module_server):
    return module_server


@pytest.fixture
def visitor(server):
    return Visitor(server.url).reach_task()


def count_trials(server):
    return server.rows("SELECT count(*) FROM trials")[0][0]


def test_nearly_right_feedback_is_saved_exactly_or_changes_nothing(server, visitor):
    newest = "SELECT * FROM trials ORDER BY participant_id DESC, dog DESC, step DESC LIMIT 1"

    @settings(max_examples=200)
    @given(changes, st.sampled_from(SLIDER))
    def send(changed, value):
        before, message = socket.state, socket.message(value) | changed
        saved = count_trials(server)
        answer = socket.ask(message)
        moved_on = (socket.state["dog"], socket.state["step"]) != (before["dog"], before["step"])
        assert count_trials(server) == saved + moved_on
        assert answer.get("retry") is not True
        if moved_on:
            (trial,) = server.rows(newest)
            assert (trial.dog, trial.step) == (message["dog"], message["step"])
            stored = None if trial.do_nothing else trial.feedback
            assert stored == pytest.approx(message["value"], abs=1e-6)
            assert trial.feedback in SLIDER
            assert 0 <= trial.response_ms == round(message["response_ms"])

    with visitor.socket() as socket:
        send()
    assert "Traceback" not in server.log
    assert verified_trials(server) == count_trials(server) > 0


def test_any_credentials_but_a_token_are_refused_with_a_reason(server):
    @settings(max_examples=50)
    @given(st.dictionaries(st.just("token") | st.text(max_size=5), ANY_TEXT | ANY_JSON, max_size=2))
    def connect(auth):
        with task_socket(server.url, auth) as socket:
            assert socket.refusal["data"] == {"retry": False}

    connect()
    assert "Traceback" not in server.log


def test_any_frames_on_either_transport_change_nothing(server, visitor):
    saved, client = count_trials(server), visitor.client

    @settings(max_examples=50)
    @given(frames)
    def send(sent):
        with visitor.socket() as socket, suppress(ConnectionClosed):
            # The last one closes the line, so that everything before it has been handled.
            for frame in (*sent, "1"):
                socket.websocket.send(frame)
            while True:
                socket.websocket.recv(60)

        address = "/socket.io/?EIO=4&transport=polling"
        address += "&sid=" + json.loads(client.get(address).text[1:])["sid"]
        for frame in ("40" + json.dumps({"token": visitor.token}), *sent, "1"):
            assert client.post(address, content=frame).status_code in (200, 400)

    send()
    assert "Traceback" not in server.log
    assert count_trials(server) == saved
    with visitor.socket() as socket:
        assert socket.state["step"] == 1
