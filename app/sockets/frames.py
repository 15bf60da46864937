"""What a client may send over a socket. Anything else ends its connection."""

import json
import re
from typing import Any

import orjson
from socketio.packet import Packet

MAX_MESSAGE_BYTES = 16_384
MAX_CONTAINERS = 64
"""Lists and objects in one message, which also bounds how deeply they nest."""

# Engine.IO's close and pong, and Socket.IO's connect, disconnect and event. The libraries answer
# other shapes with a traceback, and would let an event pose as a connect or a disconnect.
_FRAME = r"""
    [13]\Z
    | 4[01] (?:/[a-z]*,?)? (?:\Z|\{)
    | 42 (?:/[a-z]*,)? [0-9]{0,15} \[\s*" (?!connect"|disconnect") [a-z_]+"
"""
is_polling_frame = re.compile(_FRAME, re.VERBOSE).match
is_websocket_frame = re.compile(_FRAME + r"| (?:2probe|5)\Z", re.VERBOSE).match
as_question = re.compile(r"42(?P<id>[0-9]+)(?P<event>\[.*)", re.DOTALL).match
"""An event for the main namespace, that wants acknowledging."""
_decode = json.JSONDecoder().decode


class MalformedError(ValueError):
    pass


class TextPacket(Packet):  # type: ignore[misc]
    """Nothing here is binary, and searching each state for bytes would slow every step."""

    uses_binary_events = False


class Json:
    """The two functions that Socket.IO calls."""

    @staticmethod
    def dumps(document: Any, **options: Any) -> str:
        return orjson.dumps(document).decode()

    @staticmethod
    def loads(text: str, **options: Any) -> Any:
        if text.count("[") + text.count("{") > MAX_CONTAINERS:
            raise MalformedError
        try:
            # Unlike orjson this reads NaN, so that a handler can say what is wrong with it.
            return _decode(text)
        except ValueError as error:
            raise MalformedError from error
