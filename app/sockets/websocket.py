"""Engine.IO's websocket transport, on the `websockets` library's protocol.

The stock transport buffers any amount before anyone checks its size, and keeps a compressor for
each socket. This one refuses a message by its header, and reads only when the last one is handled.
"""

import errno
import logging
import socket
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NoReturn

import gevent
from gevent.lock import Semaphore
from websockets.datastructures import Headers
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from app.sockets.frames import MAX_MESSAGE_BYTES, MalformedError, is_websocket_frame

SOCKET = "gunicorn.socket"
"""Where in the WSGI environment the server puts the connection."""
HANDSHAKE = "pawlab.handshake"
SHORT_CUT = "pawlab.short_cut"
"""Where a function may be that answers a message at once, or leaves it to Engine.IO with `None`."""
READ_BYTES = 4096

log = logging.getLogger(__name__)


def answer_handshake(environ: dict[str, Any]) -> Response:
    headers = Headers()
    for name in ("CONNECTION", "UPGRADE", "SEC_WEBSOCKET_KEY", "SEC_WEBSOCKET_VERSION"):
        value = environ.get(f"HTTP_{name}", "")
        if value and value.isascii() and value.isprintable():
            headers[name.replace("_", "-")] = value
    return ServerProtocol().accept(Request("/", headers))


class WebSocket:
    def __init__(self, handler: Callable[["WebSocket"], object], server: object) -> None:
        self._handler = handler
        self._protocol = ServerProtocol(state=OPEN, max_size=MAX_MESSAGE_BYTES)
        self._frames: deque[Any] = deque()
        self._sending = Semaphore()
        self._hub = gevent.get_hub()

    def __call__(self, environ: dict[str, Any], start_response: object) -> NoReturn:
        self._socket: socket.socket = environ[SOCKET]
        self._short_cut: Callable[[str], str | None] = environ.get(SHORT_CUT, lambda _: None)
        self._socket.sendall(environ.pop(HANDSHAKE).serialize())
        self._readable = self._hub.loop.io(self._socket.fileno(), 1)
        with closing(self._readable):
            self._handler(self)
        # WSGI has no way to say that a connection was taken over, but this ends one quietly.
        raise BrokenPipeError(errno.EPIPE, "The websocket has closed.")

    def wait(self) -> str | None:
        """The next message that is for Engine.IO, or `None` once the connection is over."""
        while (message := self._next_message()) is not None:
            # Take turns, with other clients and with the database's replies.
            gevent.sleep(0)
            try:
                if (answer := self._short_cut(message)) is None:
                    return message
                self.send(answer)
            except (MalformedError, OSError):
                break
            except Exception:
                # Engine.IO would close the connection without a word.
                log.exception("Cannot answer a message.")
                break
        return None

    def send(self, message: str) -> None:
        if self._protocol.state is not OPEN:
            raise BrokenPipeError(errno.EPIPE, "The websocket is closing.")
        self._protocol.send_text(message.encode())
        self._flush()

    def close(self) -> None:
        with suppress(OSError):
            if self._protocol.state is OPEN:
                self._protocol.send_close(CloseCode.GOING_AWAY)
                self._flush()
        # This also wakes the reader.
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _next_message(self) -> str | None:
        message = b""
        while frame := self._next_frame():
            if frame.opcode is Opcode.TEXT or frame.opcode is Opcode.CONT:
                message += frame.data
                if frame.fin:
                    return self._checked(message)
            elif frame.opcode is Opcode.BINARY:
                self._refuse(CloseCode.UNSUPPORTED_DATA, "Send text.")
                break
        return None

    def _next_frame(self) -> Frame | None:
        while not self._frames and self._protocol.state is OPEN:
            # A client that does not take its answers is not read from, so they cannot pile up.
            self._sending.wait()
            self._hub.wait(self._readable)
            try:
                if not (received := self._socket.recv(READ_BYTES)):
                    break
                self._protocol.receive_data(received)
                self._flush()
            except OSError:
                break
            self._frames.extend(self._protocol.events_received())
        return self._frames.popleft() if self._frames else None

    def _checked(self, message: bytes) -> str | None:
        try:
            if is_websocket_frame(text := message.decode()):
                return text
        except UnicodeDecodeError:
            pass
        self._refuse(CloseCode.INVALID_DATA, "This is not a message that the server takes.")
        return None

    def _refuse(self, code: CloseCode, reason: str) -> None:
        with suppress(OSError):
            if self._protocol.state is OPEN:
                self._protocol.fail(code, reason)
                self._flush()

    def _flush(self) -> None:
        if pending := b"".join(self._protocol.data_to_send()):
            with self._sending:
                # gevent's `sendall` first asks the system for the size of its buffer.
                if (sent := self._socket.send(pending)) < len(pending):
                    self._socket.sendall(pending[sent:])
