"""Blind waves: the dashboard hides their conditions until that is undone, on the record."""

import orjson
from sqlalchemy import Connection, select

from app.storage import audit
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.study import study_versions, waves


def blind_waves(connection: Connection) -> set[str]:
    """Once anyone has joined a wave blind, editing the study file no longer unblinds it."""
    documents = connection.execute(select(study_versions.c.version, study_versions.c.document))
    blind = [version for version, document in documents if orjson.loads(document)["blind"]]
    if not blind:
        return set()
    joined_blind = select(participants.c.wave).where(
        participants.c.study_version.in_(blind), ~participants.c.is_test
    )
    query = select(waves.c.name).where(
        waves.c.unblinded_at.is_(None),
        waves.c.study_version.in_(blind) | waves.c.name.in_(joined_blind),
    )
    return set(connection.scalars(query))


def unblind(connection: Connection, actor: str, wave: str, reason: str) -> None:
    if wave in blind_waves(connection):
        still_blind = waves.update().where(waves.c.name == wave, waves.c.unblinded_at.is_(None))
        if connection.execute(still_blind, {"unblinded_at": now()}).rowcount:
            audit.record(connection, actor, "change", "unblind", wave, reason, wave)
