"""The Socket.IO server, set up for many small messages."""

from typing import Any

import orjson
from flask import Flask
from flask_socketio import SocketIO

MAX_MESSAGE_BYTES = 16_384


class FastJson:
    """orjson, behind the two functions that Socket.IO calls."""

    @staticmethod
    def dumps(document: Any, **options: Any) -> str:
        return orjson.dumps(document).decode()

    @staticmethod
    def loads(text: str, **options: Any) -> Any:
        return orjson.loads(text)


def init_sockets(app: Flask) -> SocketIO:
    return SocketIO(
        app,
        async_mode="gevent",
        # One socket's messages are handled in order, with no greenlet spawned for each.
        async_handlers=False,
        json=FastJson,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
    )
