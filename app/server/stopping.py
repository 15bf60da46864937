"""How a server lets go of its clients."""

import logging
import time
from collections.abc import Callable

import gevent
from flask import Flask

from app.sockets import close_sockets

SILENCE_SECONDS = 60
"""How long a client may stall in the middle of sending or receiving."""
GRACE_SECONDS = 1

log = logging.getLogger(__name__)


def wind_down(app: Flask, is_busy: Callable[[], bool]) -> None:
    """Give requests a moment to end. Cutting one short is safe: its sender tries again."""
    deadline = time.monotonic() + GRACE_SECONDS
    while is_busy() and time.monotonic() < deadline:
        close_sockets(app)
        gevent.sleep(0.02)
    # Closing folds SQLite's write-ahead log back into the one file.
    app.extensions["pawlab"].database.close()
    log.info("Stopped.")
