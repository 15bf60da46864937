"""Erasing a person, and purging every recruiter ID. Keyed hashes stay, to keep repeaters out."""

import sqlite3
from contextlib import closing

from sqlalchemy import Connection, and_, func, select

from app.storage import audit
from app.storage.database import Database
from app.storage.export.redaction import Redactor
from app.storage.identities import arrival_of
from app.storage.people import Participant
from app.storage.tables.base import now
from app.storage.tables.people import identities, participants
from app.storage.tables.responses import dogs, quiz_answers, survey_answers, trials
from app.storage.tables.study import audit_log

COUNTS = ("quiz_attempts", "reconnects", "absences", "absent_ms", "pastes", "scripted_events")
NO_ID: dict[str, object] = {"external_id": None, "session_id": None, "details": {}}
TYPED_TEXT = (
    survey_answers.c.answer,
    participants.c.note,
    participants.c.decision_reason,
    audit_log.c.detail,
)


def erase(connection: Connection, actor: str, person: Participant) -> None:
    blank = dict.fromkeys(COUNTS, 0) | {"webdriver": False, "idle": False}
    unwritten = dict.fromkeys(("decision", "decision_reason", "note"))
    # First, because this takes the row's lock, which every step and answer needs.
    unerased = participants.update().where(
        participants.c.id == person.id, participants.c.erased_at.is_(None)
    )
    if not connection.execute(unerased, {**blank, **unwritten, "erased_at": now()}).rowcount:
        return
    for table in (trials, dogs, quiz_answers, survey_answers):
        connection.execute(table.delete().where(table.c.participant_id == person.id))
    arrival = arrival_of(connection, person.id)
    for their_id in filter(None, (arrival.external_id, arrival.session_id)):
        _redact_typed_ids(connection, containing=their_id)
    connection.execute(identities.update().where(identities.c.participant_id == person.id), NO_ID)
    about_them = audit_log.update().where(
        audit_log.c.subject == person.pseudonym, audit_log.c.kind != "payment"
    )
    connection.execute(about_them, {"detail": ""})
    audit.record(connection, actor, "change", "erase", person.pseudonym, wave=person.wave)


def ids_held(connection: Connection) -> int:
    return connection.execute(select(func.count(identities.c.external_id))).scalar_one()


def purge_ids(connection: Connection, actor: str) -> int:
    """Return how many IDs were removed."""
    held = ids_held(connection)
    _redact_typed_ids(connection)
    connection.execute(identities.update(), NO_ID)
    audit.record(connection, actor, "change", "purge", detail=f"{held:,} recruiter IDs")
    return held


def _redact_typed_ids(connection: Connection, containing: str = "") -> None:
    """An export removes a typed ID by looking it up, which it cannot do once the ID is gone."""
    for column in TYPED_TEXT:
        suspect = select(column).where(column.icontains(containing, autoescape=True)).distinct()
        if not (texts := connection.scalars(suspect).all()):
            continue
        redact = Redactor(connection)
        spoiled = [text for text in texts if redact(text) != text]
        keys = list(column.table.primary_key)
        rows = connection.execute(select(column, *keys).where(column.in_(spoiled))).all()
        for text, *values in rows:
            row = and_(*(key == value for key, value in zip(keys, values, strict=True)))
            connection.execute(column.table.update().where(row), {column.name: redact(text)})


def empty_journal(database: Database) -> None:
    """SQLite's journal holds removed rows until it is reused. Empty it now, unless it is busy."""
    if database.is_sqlite:
        # Writers wait for as long as this does, so it gives up at once.
        with closing(sqlite3.connect(database.url.database or "", timeout=0.02)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
