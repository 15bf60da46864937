"""The Socket.IO server, set up for many small messages and held to its limits."""

import json
import logging
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import gevent
from flask import Flask, current_app
from flask_socketio import SocketIO
from gevent.pool import Pool
from socketio import RedisManager, Server
from socketio.exceptions import ConnectionRefusedError

from app.config import Config
from app.sockets.frames import MAX_MESSAGE_BYTES, Json, MalformedError, TextPacket, as_question
from app.sockets.gate import SocketGate
from app.sockets.websocket import SHORT_CUT, WebSocket

SOCKETS_A_PERSON = 16
"""On each instance. A lost connection keeps its place until it misses a ping."""
SECONDS_TO_IDENTIFY = 45
QUEUE_WAIT_SECONDS = 2
MAX_WAITING_FOR_QUEUE = 100

log = logging.getLogger(__name__)


def init_sockets(app: Flask) -> SocketIO:
    config: Config = app.extensions["pawlab"].config

    def is_our_page(origin: str | None, environ: dict[str, Any]) -> bool:
        host = (origin or "").partition("://")[2]
        return host in (environ.get("HTTP_HOST"), urlsplit(config.public_url or "//.").netloc)

    pages = app.wsgi_app
    socketio = SocketIO(
        app,
        async_mode="gevent",
        # One socket's messages are handled in order, with no greenlet spawned for each.
        async_handlers=False,
        client_manager=config.redis_url and OptionalQueue(config.redis_url, "pawlab", logger=log),
        cors_allowed_origins=is_our_page,
        json=Json,
        serializer=TextPacket,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
        logger=logging.getLogger("socketio"),
        engineio_logger=logging.getLogger("engineio"),
    )
    _guard(socketio.server)
    app.wsgi_app = SocketGate(pages, app.wsgi_app, socketio.server.eio)  # type: ignore[method-assign]
    return socketio


def take_seat(server: Server, socket: str, person_id: int) -> None:
    """Count a socket as a participant's, or refuse it if they have too many."""
    room = _room(person_id)
    if len(list(server.manager.get_participants("/", room))) >= SOCKETS_A_PERSON:
        message = f"The task is open in {SOCKETS_A_PERSON} other tabs. Close one of them."
        raise ConnectionRefusedError(message, {"retry": True})
    server.enter_room(socket, room)


def end_task(person_id: int) -> None:
    """Tell someone's open task pages, on any instance, that there is no more to do.

    It is a courtesy: a page that never hears it finds out at its next step.
    """
    current_app.extensions["socketio"].server.emit("state", {"done": True}, to=_room(person_id))


class OptionalQueue(RedisManager):  # type: ignore[misc]
    """The message queue between instances. Nobody waits for it, and it may drop a message."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._publishing = Pool(MAX_WAITING_FOR_QUEUE)

    def set_server(self, server: Server) -> None:
        super().set_server(server)
        # Not the server's own reader, which is for clients' text and has their limits.
        self.json = json

    def _publish(self, data: object) -> None:
        if not self._publishing.full():
            publish = super()._publish
            self._publishing.spawn(
                gevent.with_timeout, QUEUE_WAIT_SECONDS, publish, data, timeout_value=None
            )


def _room(person_id: int) -> str:
    return f"participant {person_id}"


def _answer_directly(server: Server, line_id: str, message: str) -> str | None:
    """The acknowledgement of an event. `None` leaves the message to the libraries.

    Their way, through packet objects, a queue and a second greenlet, is a quarter of a step's cost.
    """
    question, socket = as_question(message), server.manager.sid_from_eio_sid(line_id, "/")
    if not (question and server.manager.is_connected(socket, "/")):
        return None
    event, *arguments = Json.loads(question["event"])
    if not (handler := server.handlers["/"].get(event)):
        return None
    return f"43{int(question['id'])}{Json.dumps([handler(socket, *arguments)])}"


def _guard(server: Server) -> None:
    engine = server.eio
    engine._async = engine._async | {"websocket": WebSocket}
    opened, received = engine.handlers["connect"], engine.handlers["message"]

    def hang_up(line_id: str) -> None:
        if line := engine.sockets.get(line_id):
            line.close(wait=False)

    def hang_up_on_stranger(line_id: str) -> None:
        namespaces = server.manager.get_namespaces()
        if not any(server.manager.sid_from_eio_sid(line_id, each) for each in namespaces):
            hang_up(line_id)

    def open_line(line_id: str, environ: dict[str, Any]) -> None:
        opened(line_id, environ)
        environ[SHORT_CUT] = partial(_answer_directly, server, line_id)
        gevent.spawn_later(SECONDS_TO_IDENTIFY, hang_up_on_stranger, line_id)

    def receive(line_id: str, message: str) -> None:
        try:
            # What was already on its way when a line closed is not for anyone.
            if line_id in server.environ:
                received(line_id, message)
        except MalformedError:
            hang_up(line_id)

    engine.on("connect", open_line)
    engine.on("message", receive)
    server.on("*", lambda *_: {"error": "There is no such event.", "retry": False})
