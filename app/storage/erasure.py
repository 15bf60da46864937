"""Erasing a person, and purging every recruiter ID. Keyed hashes stay, to keep repeaters out.

What is kept is listed here. Everything else goes, so a new table or column cannot be overlooked.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import (
    Column,
    ColumnDefault,
    ColumnElement,
    Connection,
    DefaultClause,
    Table,
    and_,
    func,
    select,
)

from app.storage import audit
from app.storage.database import Database
from app.storage.identities import arrival_of
from app.storage.people import Participant
from app.storage.redaction import IdFinder, Mention, find_mentions, remove_mentions
from app.storage.tables import metadata
from app.storage.tables.base import now
from app.storage.tables.people import identities, participants
from app.storage.tables.study import audit_log

KEPT_TABLES = {"identities", "payments", "credits"}
KEPT_COLUMNS = {
    "block_order",
    "teacher",
    "departure",
    "task_finished_at",
    "completed_at",
}
"""Of `participants`, besides those that can never be empty, such as the condition."""
NO_ID: dict[str, object] = {"external_id": None, "session_id": None, "details": {}}


def mentions_of(connection: Connection, person: Participant) -> list[Mention]:
    """Where their ID or code was typed, outside what erasing them deletes anyway."""
    arrival = arrival_of(connection, person.id)
    finder = IdFinder(
        [arrival.external_id, arrival.session_id, person.token], [person.completion_code]
    )
    entries = connection.scalars(select(audit_log.c.id).where(_is_about(person)))
    doomed = {(audit_log.name, each) for each in entries}
    theirs = [table for table in response_tables() if "participant_id" in table.primary_key.columns]
    doomed |= {(table.name, person.id) for table in (participants, *theirs)}
    found = find_mentions(connection, finder)
    return [each for each in found if (each.table, each.key[0]) not in doomed]


def erase(
    connection: Connection,
    actor: str,
    person: Participant,
    mentions: Sequence[Mention] | None = None,
) -> None:
    """`mentions` are the places to remove their ID from: by default, every likely one."""
    blank = {
        column.name: _blank(column)
        for column in participants.c
        if column.name not in KEPT_COLUMNS and _can_be_blank(column)
    }
    # First, because this takes the row's lock, which every step and answer needs.
    unerased = participants.update().where(
        participants.c.id == person.id, participants.c.erased_at.is_(None)
    )
    erased = unerased.values(blank | {"completion_code": "", "erased_at": now()})
    if not connection.execute(erased).rowcount:
        return
    if mentions is None:
        mentions = [each for each in mentions_of(connection, person) if each.is_likely]
    remove_mentions(connection, mentions)
    for table in response_tables():
        connection.execute(table.delete().where(table.c.participant_id == person.id))
    connection.execute(identities.update().where(identities.c.participant_id == person.id), NO_ID)
    connection.execute(audit_log.update().where(_is_about(person)), {"detail": ""})
    audit.record(connection, actor, "change", "erase", person.pseudonym, wave=person.wave)


def _is_about(person: Participant) -> ColumnElement[bool]:
    return and_(audit_log.c.subject == person.pseudonym, audit_log.c.kind != "payment")


def response_tables() -> list[Table]:
    return [
        table
        for table in reversed(metadata.sorted_tables)
        if "participant_id" in table.c and table.name not in KEPT_TABLES
    ]


def _can_be_blank(column: Column[Any]) -> bool:
    return bool(column.nullable) or column.default is not None or column.server_default is not None


def _blank(column: Column[Any]) -> object:
    if isinstance(default := column.default, ColumnDefault):
        return default.arg(None) if default.is_callable else default.arg
    return column.server_default.arg if isinstance(column.server_default, DefaultClause) else None


def ids_held(connection: Connection) -> int:
    return connection.execute(select(func.count(identities.c.external_id))).scalar_one()


def mentions_of_anyone(connection: Connection) -> list[Mention]:
    known = connection.execute(select(identities.c.external_id, identities.c.session_id))
    return find_mentions(connection, IdFinder(each for row in known for each in row))


def purge_ids(connection: Connection, actor: str, mentions: Sequence[Mention] | None = None) -> int:
    """Return how many IDs were removed. An export could not find a typed one afterwards."""
    held = ids_held(connection)
    if mentions is None:
        mentions = [each for each in mentions_of_anyone(connection) if each.is_likely]
    remove_mentions(connection, mentions)
    connection.execute(identities.update(), NO_ID)
    audit.record(connection, actor, "change", "purge", detail=f"{held:,} recruiter IDs")
    return held


def empty_journal(database: Database) -> None:
    """SQLite's journal holds removed rows until it is reused. Empty it now, unless it is busy."""
    if database.is_sqlite:
        # Writers wait for as long as this does, so it gives up at once.
        with closing(sqlite3.connect(database.url.database or "", timeout=0.02)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
