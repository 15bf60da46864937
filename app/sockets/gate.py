"""Checks on a request to /socket.io/, which Engine.IO takes before Flask sees it."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication

from engineio import Server
from engineio.payload import Payload
from werkzeug.wrappers import Request, Response

from app.sockets.frames import MAX_MESSAGE_BYTES, is_polling_frame
from app.sockets.websocket import HANDSHAKE, answer_handshake

MAX_UNCOLLECTED_ANSWERS = 100
SEPARATOR = "\x1e"


class SocketGate:
    def __init__(self, pages: WSGIApplication, sockets: WSGIApplication, engine: Server) -> None:
        self._pages, self._sockets, self._engine = pages, sockets, engine

    def __call__(self, environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        if not environ.get("PATH_INFO", "").startswith("/socket.io"):
            return self._pages(environ, start_response)
        request = Request(environ, populate_request=False)
        check = self._check_messages if request.method == "POST" else _check_handshake
        return (check(request) or self._sockets)(environ, start_response)

    def _check_messages(self, request: Request) -> Response | None:
        line = self._engine.sockets.get(request.args.get("sid"))
        if line is None:
            return None
        if (request.content_length or 0) > MAX_MESSAGE_BYTES:
            refusal = Response(f"A message may have {MAX_MESSAGE_BYTES} bytes at most.", 413)
        elif line.queue.qsize() > MAX_UNCOLLECTED_ANSWERS:
            refusal = Response("Collect your answers before you send more.", 429)
        elif not _has_good_frames(request):
            refusal = Response("This is not a message that the server takes.", 400)
        else:
            return None
        line.close(wait=False)
        return refusal


def _has_good_frames(request: Request) -> bool:
    try:
        body = request.input_stream.read(request.content_length or 0)
        frames = body.decode().split(SEPARATOR)
    except (OSError, UnicodeDecodeError):
        return False
    request.environ.update({"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    return len(frames) <= Payload.max_decode_packets and all(map(is_polling_frame, frames))


def _check_handshake(request: Request) -> Response | None:
    """Some networks strip the headers of a websocket. A clear refusal lets the browser poll."""
    if request.args.get("transport") != "websocket" and "Upgrade" not in request.headers:
        return None
    handshake = request.environ[HANDSHAKE] = answer_handshake(request.environ)
    if handshake.status_code == 101 and request.args.get("transport") == "websocket":
        return None
    return Response("This is not a websocket handshake.", 400)
