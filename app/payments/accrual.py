"""How payments enter the ledger, and how they come into doubt."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from app.lab import Lab
from app.storage import audit, ledger, studies
from app.storage.ledger import State
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.study import study_versions
from app.study.schema import Study

CALL_LASTS = timedelta(minutes=3)
"""A payment that is still being sent after this long was cut off."""
CUT_OFF = "Pawlab stopped while it was sending this."
RESTORED = "It may have been paid after the copy that this database came from was made."

_read_study = lru_cache(maxsize=64)(Study.from_document)


class Entry(NamedTuple):
    participant_id: int
    kind: str
    amount: int
    currency: str


def bring_up_to_date(lab: Lab) -> None:
    """Enter the bonuses that have been earned, and give up on calls that were cut off."""
    long_ago = now() - CALL_LASTS
    with lab.database.read() as connection:
        earned = new_bonuses(connection)
        cut_off = ledger.is_any(connection, State.SENDING, long_ago)

    def record(connection: Connection) -> None:
        enter(connection, earned)
        ledger.doubt(connection, [State.SENDING], CUT_OFF, long_ago)

    if earned or cut_off:
        lab.database.write(record)


def new_bonuses(connection: Connection, person_id: int | None = None) -> list[Entry]:
    """What finishers have earned, each under their own study version, and is not yet entered."""
    if studies.get_fact(connection, "simulated") == "1":
        return []
    stored = connection.execute(select(study_versions.c.version, study_versions.c.document))
    versions = {version: _read_study(document) for version, document in stored}
    rules = {version: study.bonus for version, study in versions.items() if study.bonus}
    limits = {
        (version, condition.name): condition.max_steps
        for version in rules
        for condition in versions[version].conditions
    }
    earned = []
    for person in ledger.finishers_without_bonus(connection, rules, person_id) if rules else ():
        limit = limits[person.study_version, person.condition]
        saved = person.dogs_trained * limit - person.steps_to_train
        if amount := rules[person.study_version].earned(person.dogs_trained, saved):
            currency = versions[person.study_version].pay.currency
            earned.append(Entry(person.id, "bonus", amount, currency))
    return earned


def enter(connection: Connection, entries: Sequence[Entry]) -> None:
    """Anyone who was here before a restore may have been paid in the time that was lost."""
    restore = last_restore(connection)
    owed = {"state": State.OWED.value, "note": "", "changed_at": now()}
    rows = [entry._asdict() | owed for entry in entries]
    for row in rows:
        if row["participant_id"] <= restore.get("last_participant", 0):
            since = datetime.fromisoformat(restore["at"])
            row.update(state=State.UNKNOWN.value, note=RESTORED, changed_at=since)
    ledger.enter(connection, rows)


def last_restore(connection: Connection) -> dict[str, Any]:
    """What `mark_restored` recorded. It is empty if this database was never restored."""
    return dict(json.loads(studies.get_fact(connection, "last restore") or "{}"))


def mark_restored(connection: Connection) -> int:
    """Put every unpaid payment in doubt, entered or not. Returns how many are now unknown."""
    last = connection.scalar(select(func.max(participants.c.id))) or 0
    restore = {"at": now().isoformat(), "last_participant": last}
    studies.set_fact(connection, "last restore", json.dumps(restore))
    enter(connection, new_bonuses(connection))
    ledger.doubt(connection, ledger.UNSETTLED, RESTORED)
    unknown = sum(each.payments for each in ledger.sums(connection) if each.state == State.UNKNOWN)
    if unknown:
        audit.record(connection, "restore", "payment", "doubt", detail=f"{unknown} now unknown")
    return unknown
