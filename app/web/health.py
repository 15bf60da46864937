"""`/healthz`: whether the server can take participants, which means that it can write."""

import time

from flask.typing import ResponseReturnValue

from app.lab import current_lab
from app.storage import studies
from app.storage.tables.base import now

TRUST_SECONDS = 2
"""How long one good write stands, so that asking often costs the disk nothing."""


class HealthCheck:
    def __init__(self) -> None:
        self._trusted_until = 0.0

    def answer(self) -> ResponseReturnValue:
        if time.monotonic() > self._trusted_until:
            moment = now().isoformat()
            current_lab().database.write(
                lambda connection: studies.set_fact(connection, "health checked", moment)
            )
            self._trusted_until = time.monotonic() + TRUST_SECONDS
        return {"status": "ok"}
