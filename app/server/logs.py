"""The log: one JSON object a line, with nothing in it that identifies or admits anyone."""

import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from types import TracebackType

import gevent
import orjson
from flask import has_request_context, request

HIDDEN = "[hidden]"
SHORTEST_ECHO = 4
# Our own messages hold none of these. Those of libraries and exceptions may hold any.
PRIVATE = re.compile(
    r"""
    (?<=/p/)[^\s/]+                                   # a participant's address
    | (?<=\S\?)\S+                                    # a query
    | (?<=DETAIL:).* | (?<=CONTEXT:).*                # the values that PostgreSQL quotes
    | (?<=://)[^\s/]+(?=@)                            # a password in a URL
    | \b\d{1,3}(?:\.\d{1,3}){3}\b                     # an IPv4 address
    | (?<![\w:])(?=[\da-f:]*::|(?:[\da-f]+:){7})[\da-f:]{3,}(?![\w:])  # an IPv6 address
    | (?<![\w-])(?:[\w-]{32}|(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{12,})(?![\w-])  # a token or an ID
    """,
    re.VERBOSE | re.IGNORECASE,
)

log = logging.getLogger(__name__)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("app").setLevel(level.upper())
    # These two warn of every message to a socket that has just closed.
    for name in ("engineio", "socketio"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.captureWarnings(True)
    # A log that cannot be written, as on a full disk, is no reason to stop.
    logging.raiseExceptions = False
    gevent.get_hub().print_exception = _log_crash  # type: ignore[method-assign, assignment]


class JsonLines(logging.Formatter):
    """Figures and names of our own go in `extra={"fields": {...}}`, and are written as they are."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": scrub(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            parts = traceback.format_exception(record.exc_info[1])
            line["exception"] = "".join(p if p.startswith('  File "') else scrub(p) for p in parts)
        return orjson.dumps(line).decode()


def scrub(text: str) -> str:
    if has_request_context():
        # An ID in a link can be any text at all, so it is known only by having been sent.
        for _, value in request.args.items(multi=True):
            if len(value.strip()) >= SHORTEST_ECHO:
                text = text.replace(value.strip(), HIDDEN)
    return PRIVATE.sub(HIDDEN, text).encode(errors="replace").decode()


def _log_crash(
    context: object, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    # gevent would print the task's arguments.
    log.error("A background task failed.", exc_info=error)
