"""Payments that left together, in one call or on one sheet."""

import secrets
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.storage.tables.payments import batches


class Batch(NamedTuple):
    reference: str
    wave: str
    method: str
    fees: int
    actor: str
    created_at: datetime
    downloads: int


def start(
    connection: Connection, wave: str, method: str, actor: str, fees: int = 0, reference: str = ""
) -> str:
    # Random, since a number would be given out again after a restore.
    reference = reference or "b" + secrets.token_hex(5)
    batch = {"reference": reference, "wave": wave, "method": method, "actor": actor, "fees": fees}
    connection.execute(batches.insert(), batch)
    return reference


def find(connection: Connection, reference: str | None) -> Batch | None:
    row = connection.execute(select(batches).where(batches.c.reference == reference)).first()
    return Batch(*row) if row else None


def count_download(connection: Connection, batch: Batch) -> bool:
    """False if someone else has downloaded it since `batch` was read."""
    unchanged = batches.update().where(
        batches.c.reference == batch.reference, batches.c.downloads == batch.downloads
    )
    return connection.execute(unchanged.values(downloads=batch.downloads + 1)).rowcount == 1
