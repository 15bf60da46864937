"""The serving process, from opening its port to letting go of its clients.

It runs under gunicorn's gevent worker; on Windows, which lacks it, under gevent's own server.
"""

import errno
import gc
import logging
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gevent
from flask import Flask
from gevent.event import Event
from gevent.pywsgi import WSGIHandler, WSGIServer

from app.factory import create_app
from app.lab import Lab
from app.payments.prolific.watching import start_watching
from app.server.logs import start_logging
from app.sockets.websocket import SOCKET
from teaching.errors import InputError

BACKLOG = 4096
MAX_CONNECTIONS = 10_000
KEEP_ALIVE_SECONDS = 10
"""Longer than the Caddyfile's, so that the proxy never sends down a connection as it closes."""
SILENCE_SECONDS = 60
"""How long a client may stall in the middle of sending or receiving."""
GRACE_SECONDS = 1

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Done before anything else, so that a busy port is one clear line."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(lab: Lab, listener: socket.socket) -> None:
    start_logging(lab.config.log_level)
    if sys.platform == "win32":
        run_on_gevent(lab, listener)
    else:
        run_on_gunicorn(lab, listener)


def run_on_gunicorn(lab: Lab, listener: socket.socket) -> None:
    import resource

    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter

    # Past the limit on open files, which is often 1,024, new pages would hang in silence.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + 100
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in {
                "bind": f"fd://{listener.detach()}",
                # Some hosts set WEB_CONCURRENCY, but polling needs one process behind each port.
                "workers": 1,
                "worker_class": "app.server.worker.Worker",
                "logger_class": "app.server.worker.SharedLog",
                "worker_connections": MAX_CONNECTIONS,
                "keepalive": KEEP_ALIVE_SECONDS,
                "graceful_timeout": GRACE_SECONDS + 1,
                # By default, gunicorn believes the X-Forwarded headers of anyone on this machine.
                "forwarded_allow_ips": "",
                "control_socket_disable": True,
            }.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return _load(lab)

    class Master(Arbiter):  # type: ignore[misc]
        def handle_hup(self) -> None:
            """gunicorn would reload. A closed terminal means stop, except under `nohup`."""
            if not is_detached:
                self.handle_term()

    is_detached = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    # Connections and threads do not survive a fork.
    lab.database.close()
    # Left alone by the collector, what is loaded stays shared with the worker.
    gc.freeze()
    Master(Server()).run()


def run_on_gevent(lab: Lab, listener: socket.socket) -> None:
    app, requests, stopping = _load(lab), Requests(), Event()

    class Handler(WSGIHandler):
        def get_environ(self) -> dict[str, Any]:
            return super().get_environ() | {SOCKET: self.socket}

        def handle(self) -> None:
            self.socket.settimeout(SILENCE_SECONDS)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            super().handle()

        def run_application(self) -> None:
            with requests.answering(self.path or ""):
                super().run_application()

    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, stopping.set)
    # No access log: a participant's address holds their token.
    server = WSGIServer(
        listener, app, log=None, error_log=log, spawn=MAX_CONNECTIONS, handler_class=Handler
    )
    server.start()
    stopping.wait()
    server.close()
    requests.wind_down(app)


def _load(lab: Lab) -> Flask:
    app = create_app(lab)
    start_watching(lab)
    # What is loaded now lives for ever, and the collector need not walk it between steps.
    gc.freeze()
    # With thousands of sockets a full collection stalls everyone, and steps leave it no cycles.
    gc.set_threshold(20_000, 10, 100)
    # Otherwise every greenlet records the stack that started it.
    gevent.config.track_greenlet_tree = False
    log.info("Serving.", extra={"fields": {"wave": lab.study.wave, "version": lab.study.version}})
    return app


class Requests:
    """The requests that a stop waits for.

    Sockets are not among them. They all close at once when the process ends, and each page then
    dials again and repeats what was not acknowledged. Closing thousands in turn takes seconds.
    """

    def __init__(self) -> None:
        self._open = 0

    @contextmanager
    def answering(self, path: str) -> Iterator[None]:
        weight = "/socket.io" not in path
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
