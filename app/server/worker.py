"""gunicorn's gevent worker, made to stop at once although sockets are open."""

import logging
import signal
import socket
import time
from functools import partial
from typing import Any

from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.glogging import Logger
from gunicorn.workers.ggevent import GeventWorker

from app.server.serving import SILENCE_SECONDS, Requests

HEARTBEAT_SECONDS = 0.1


class Worker(GeventWorker):  # type: ignore[misc]
    def init_signals(self) -> None:
        super().init_signals()
        # The master decides what a closed terminal means.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def run(self) -> None:
        self._requests = Requests()
        # A request reads some thirty settings, and each would be found by a failed search first.
        self.cfg.__dict__.update({name: each.get() for name, each in self.cfg.settings.items()})
        (listener,) = self.sockets
        listener.setblocking(True)
        server = StreamServer(
            listener, partial(self.handle, listener), spawn=Pool(self.worker_connections)
        )
        server.start()
        try:
            while self.alive:
                self.notify()
                time.sleep(HEARTBEAT_SECONDS)
        finally:
            server.close()
            self._requests.wind_down(self.wsgi)

    def handle_request(self, name: Any, request: Any, client: socket.socket, address: Any) -> None:
        client.settimeout(SILENCE_SECONDS)
        try:
            with self._requests.answering(request.path):
                super().handle_request(name, request, client, address)
        except (TimeoutError, ConnectionError):
            raise StopIteration from None

    def handle_quit(self, number: int, frame: object) -> None:
        """Ctrl+C stops as tidily as any other request to."""
        self.alive = False


class SharedLog(Logger):  # type: ignore[misc]
    """gunicorn's messages, sent through the application's log."""

    def setup(self, cfg: object) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True

    def access(self, *request: object) -> None:
        """No access log: a participant's address holds their token."""
