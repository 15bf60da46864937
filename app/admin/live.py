"""The dashboard's socket. Each open page is sent its view whenever that changes.

A view is read from the database, and not pushed by the step path. So watching costs participants
nothing, and it sees every instance's work without a message queue.
"""

import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

from flask import Flask
from socketio import Server
from socketio.exceptions import ConnectionRefusedError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from app.admin.access.guard import ticket_session
from app.admin.downloads import data
from app.admin.overview import overview
from app.admin.people import replay
from app.lab import Lab
from app.storage import accounts

NAMESPACE = "/admin"
MAX_PAGES = 200
TICK_SECONDS = 0.5
REST_FACTOR = 20
"""A view rests for this many times as long as it took, so a big study is redrawn less often."""

View = Callable[[Lab, Mapping[str, str]], dict[str, object]]
VIEWS: dict[str, View] = {"overview": overview.live, "data": data.live, "replay": replay.live}

log = logging.getLogger(__name__)


class DashboardSocket:
    """Connecting is the only thing that a page can do here."""

    def __init__(self, app: Flask, lab: Lab, server: Server) -> None:
        self._app, self._lab, self._server = app, lab, server
        self._open: set[str] = set()
        server.on("connect", self.connect, namespace=NAMESPACE)
        server.on("disconnect", self.disconnect, namespace=NAMESPACE)

    def connect(self, socket: str, environ: dict[str, Any], auth: object = None) -> None:
        asked = auth if isinstance(auth, dict) else {}
        query = {key: value for key, value in asked.items() if isinstance(value, str)}
        session = ticket_session(self._lab, query.get("ticket", ""))
        try:
            if not (session and self._is_signed_in(session)):
                raise ConnectionRefusedError("Sign in first.", {"retry": False})
        except SQLAlchemyError as error:
            raise ConnectionRefusedError("The database is away.", {"retry": True}) from error
        if query.get("view") not in VIEWS:
            raise ConnectionRefusedError(f"`view` is one of: {', '.join(VIEWS)}.", {"retry": False})
        if len(self._open) >= MAX_PAGES:
            raise ConnectionRefusedError(f"{MAX_PAGES} pages are open already.", {"retry": True})
        self._open.add(socket)
        self._server.start_background_task(self._follow, socket, environ, session, query)

    def disconnect(self, socket: str, reason: str) -> None:
        self._open.discard(socket)

    def _follow(
        self, socket: str, environ: dict[str, Any], session: str, query: Mapping[str, str]
    ) -> None:
        sent, current, due = None, None, 0.0
        try:
            while socket in self._open:
                self._server.sleep(TICK_SECONDS)
                if (started := time.monotonic()) >= due:
                    with self._app.request_context(environ):
                        current = VIEWS[query["view"]](self._lab, query)
                    due = started + REST_FACTOR * (time.monotonic() - started)
                # Checked last, so that nothing is sent after a sign-out on any instance.
                if not self._is_signed_in(session):
                    break
                if current != sent:
                    self._send(socket, "update", current)
                    sent = current
        except HTTPException:
            self._send(socket, "gone", {})
        except SQLAlchemyError as error:
            log.warning("A dashboard page stopped updating: %s", error)
        finally:
            # The page connects again, and then learns whether it is still welcome.
            self._server.disconnect(socket, namespace=NAMESPACE, ignore_queue=True)

    def _send(self, socket: str, event: str, content: object) -> None:
        self._server.emit(event, content, to=socket, namespace=NAMESPACE, ignore_queue=True)

    def _is_signed_in(self, session: str) -> bool:
        with self._lab.database.read() as connection:
            return accounts.signed_in(connection, session) is not None
