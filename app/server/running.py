"""Serve under gunicorn's gevent worker; on Windows, which lacks it, under gevent's server."""

import gc
import socket
import sys

from flask import Flask

from app.factory import create_app
from app.lab import Lab

MAX_CONNECTIONS = 10_000


def run(lab: Lab, listener: socket.socket) -> None:
    app = create_app(lab)
    # Connections and threads do not survive a fork.
    lab.database.close()
    # What is loaded now lives for ever, and the collector need not walk it between steps.
    gc.freeze()
    if sys.platform == "win32":
        run_on_gevent(app, listener)
    else:
        _run_on_gunicorn(app, listener)


def run_on_gevent(app: Flask, listener: socket.socket) -> None:
    from gevent.pywsgi import WSGIServer

    # No access log: a participant's address holds their token.
    WSGIServer(listener, app, log=None, spawn=MAX_CONNECTIONS).serve_forever()


def _run_on_gunicorn(app: Flask, listener: socket.socket) -> None:
    import resource

    from gunicorn.app.base import BaseApplication

    # Past the limit on open files, which is often 1,024, new pages would hang in silence.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + 100
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in {
                "bind": f"fd://{listener.detach()}",
                "worker_class": "gevent",
                "worker_connections": MAX_CONNECTIONS,
                "graceful_timeout": 1,
                "loglevel": "warning",
                "control_socket_disable": True,
            }.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    Server().run()
