"""How a server lets go of its clients."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask

SILENCE_SECONDS = 60
"""How long a client may stall in the middle of sending or receiving."""
GRACE_SECONDS = 1

log = logging.getLogger(__name__)


class Requests:
    """The requests that a stop waits for.

    Sockets are not among them. They all close at once when the process ends, and each page then
    dials again and repeats what was not acknowledged. Closing thousands in turn takes seconds.
    """

    def __init__(self) -> None:
        self._open = 0

    @contextmanager
    def answering(self, path: str) -> Iterator[None]:
        weight = not path.startswith("/socket.io")
        self._open += weight
        try:
            yield
        finally:
            self._open -= weight

    def wind_down(self, app: Flask) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        while self._open and time.monotonic() < deadline:
            time.sleep(0.02)
        # Closing folds SQLite's write-ahead log back into the one file.
        app.extensions["pawlab"].database.close()
        # Python would otherwise collect everything on its way out.
        gc.freeze()
        log.info("Stopped.")
