"""The limits on sockets, and the log and the stop of a real server."""

import json
import os
import signal
import socket
import sys
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from app.sockets.frames import MAX_MESSAGE_BYTES
from app.sockets.gate import MAX_UNCOLLECTED_ANSWERS
from app.sockets.server import SOCKETS_A_PERSON
from tests.support.servers import Server, is_listening, wait_until
from tests.support.visitor import Visitor

STUDY = "quiz = []"
IMPATIENT = """
from gevent import monkey
monkey.patch_all()
from app.sockets import server as sockets
from app.cli import main
sockets.SECONDS_TO_IDENTIFY = 1
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {"PAWLAB_LOG": "info", "PAWLAB_PUBLIC_URL": "https://study.example.org"}
    with Server(tmp_path_factory.mktemp("sockets"), STUDY, environment=settings) as running:
        yield running
        assert "Traceback" not in running.log
        assert running.rows("SELECT * FROM trials") == []


@pytest.fixture
def visitor(server):
    return Visitor(server.url).reach_task()


def dial(server, **options):
    address = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
    return connect(address, proxy=None, open_timeout=60, close_timeout=0.1, **options)


def close_code(websocket):
    try:
        while True:
            websocket.recv(20)
    except ConnectionClosed as closed:
        return closed.rcvd and closed.rcvd.code


class Polling:
    def __init__(self, visitor):
        self.client, self.address = visitor.client, "/socket.io/?EIO=4&transport=polling"
        self.address += "&sid=" + json.loads(self.collect().text[1:])["sid"]
        self.send("40" + json.dumps({"token": visitor.token}))
        assert '"state"' in self.collect().text

    def send(self, body):
        return self.client.post(self.address, content=body)

    def collect(self):
        return self.client.get(self.address)


def test_sockets_are_not_compressed_even_when_the_browser_offers(server):
    with dial(server, compression="deflate") as websocket:
        assert "permessage-deflate" in websocket.request.headers["Sec-WebSocket-Extensions"]
        assert "Sec-WebSocket-Extensions" not in websocket.response.headers


def test_a_huge_message_is_refused_by_its_header_alone(visitor):
    with visitor.socket() as task:
        task.websocket.socket.sendall(b"\x81\xff" + (10**9).to_bytes(8) + b"mask")
        assert close_code(task.websocket) == 1009


def test_a_message_may_come_in_pieces_but_not_get_past_the_limit_that_way(visitor):
    with visitor.socket() as task:
        task.websocket.send(['421["feedback",', " " * (MAX_MESSAGE_BYTES - 20), "0]"])
        assert "An answer is an object" in task.receive()["error"]
        with suppress(ConnectionClosed):
            task.websocket.send(['421["feedback",', " " * MAX_MESSAGE_BYTES, "0]"])
        with pytest.raises(ConnectionClosed):
            task.receive()


@pytest.mark.parametrize(
    "frame",
    [
        "",
        b"\x04binary",
        "hello",
        "42",
        "42[]",
        '42{"feedback":1}',
        '42["feedback",',
        '42["disconnect"]',
        '42["\\u0063onnect",{},{}]',
        '451-["feedback",{"_placeholder":true,"num":0}]',
        '42["feedback",' + "[" * 5000 + "]" * 5000 + "]",
        '42["feedback",' + "9" * 5000 + "]",
    ],
    ids=lambda frame: repr(frame)[:40],
)
def test_a_malformed_message_ends_the_connection_on_either_transport(frame, visitor):
    with visitor.socket() as task:
        task.websocket.send(frame)
        close_code(task.websocket)
    polling = Polling(visitor)
    polling.send(frame)
    assert polling.collect().status_code == 400


def test_an_unknown_event_is_answered_with_an_error(visitor):
    with visitor.socket() as task:
        task.websocket.send('421["fedback",{}]')
        assert task.receive() == {"error": "There is no such event.", "retry": False}


def test_polling_refuses_a_message_past_the_limit(visitor):
    assert Polling(visitor).send("4" * (MAX_MESSAGE_BYTES + 1)).status_code == 413


def test_polling_does_not_hoard_answers_that_nobody_collects(visitor):
    polling, ten = Polling(visitor), "\x1e".join(['421["feedback",0]'] * 10)
    statuses = [polling.send(ten).status_code for _ in range(MAX_UNCOLLECTED_ANSWERS // 10 + 2)]
    assert statuses == [200] * (len(statuses) - 1) + [429]


def test_a_person_has_a_limited_number_of_sockets_and_closing_one_frees_a_place(server, visitor):
    def refusal(person):
        with person.socket() as task:
            return task.refusal

    with ExitStack() as tabs:
        opened = [tabs.enter_context(visitor.socket()) for _ in range(SOCKETS_A_PERSON)]
        assert all(tab.state for tab in opened)
        assert "Close one of them" in refusal(visitor)["message"]
        assert refusal(Visitor(server.url).reach_task()) is None
        opened[0].websocket.close()
        wait_until(lambda: refusal(visitor) is None)


def test_only_our_own_pages_may_open_a_socket(server):
    for origin in (server.url, "https://study.example.org"):
        with dial(server, origin=origin) as websocket:
            assert websocket.recv(60).startswith("0")
    with pytest.raises(InvalidStatus):
        dial(server, origin="https://elsewhere.example.org")


def test_a_handshake_that_lost_its_headers_is_refused_plainly(visitor):
    address = "/socket.io/?EIO=4&transport=websocket"
    assert visitor.client.get(address, headers={"Upgrade": "websocket"}).status_code == 400


def test_gunicorn_believes_no_proxy_header_from_this_machine_either(server):
    visitor = Visitor(server.url)
    visitor.client.headers["X-Forwarded-Proto"] = "https"
    assert "Secure" not in visitor.join().response.history[0].headers["Set-Cookie"]


def test_a_form_that_is_cut_off_on_its_way_changes_nothing(server):
    visitor = Visitor(server.url).join()
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(
            f"POST /p/{visitor.token} HTTP/1.1\r\nHost: pawlab.test\r\nContent-Length: 100\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n\r\nstage=instructions".encode()
        )
        raw.shutdown(socket.SHUT_WR)
        assert b" 400 " in raw.recv(100)
    assert visitor.reload().kind == "instructions"


def test_the_log_is_json_and_names_routes_but_no_token_id_or_address(server):
    visitor = Visitor(server.url).reach_task("/join?participant=ada-of-room-four")
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(f"GET /p/{visitor.token} and?participant=ada-of-room-four\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    assert {"route": "/p/<token>", "method": "POST", "status": 303} in [
        {key: event.get(key) for key in ("route", "method", "status")} for event in server.events
    ]
    assert any("Invalid request" in event["message"] for event in server.events)
    after_banner = server.log.partition("Ctrl+C.\n")[2]
    assert all(json.loads(line)["time"] for line in after_banner.splitlines())
    for private in (visitor.token, "ada-of-room-four", "127.0.0.1"):
        assert private not in after_banner


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=["deploy", "Ctrl+C", "hang-up"]
)
def test_a_stop_waits_for_no_socket_and_leaves_one_whole_file(number, serve):
    """The worker is killed 2 s into a stop, so its last line shows that it needed less."""
    server = serve(STUDY, environment={"PAWLAB_LOG": "info"})
    visitor = Visitor(server.url).reach_task()
    with visitor.socket() as task, socket.create_connection(("127.0.0.1", server.port)) as stalled:
        stalled.sendall(b"GET /join HTTP/1.1\r\n")
        task.give(0.5)
        os.killpg(server.process.pid, number)
        close_code(task.websocket)
        assert server.process.wait(60) == 0
    assert "Stopped." in [event["message"] for event in server.events]
    assert "Traceback" not in server.log
    assert not is_listening(server.port)
    assert [file.name for file in server.data_dir.glob("pawlab*")] == ["pawlab.sqlite3"]


def test_a_socket_that_never_says_who_it_is_gets_closed(serve):
    server = serve(STUDY, program=[sys.executable, "-c", IMPATIENT])
    with Visitor(server.url).reach_task().socket() as task, dial(server) as stranger:
        assert close_code(stranger) == 1001
        assert task.give(0.5)["step"] == 2
