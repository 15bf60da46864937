"""How debts enter the ledger, and how time and restores put them in doubt."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from app.lab import Lab
from app.money import cents
from app.recruiters import pays_for_code
from app.recruiters.network import CALL_SECONDS
from app.storage import audit, earnings, ledger, payees, studies
from app.storage.blinding import blind_waves
from app.storage.ledger import Payment, State
from app.storage.tables.base import now
from app.storage.tables.payments import payments
from app.storage.tables.people import participants
from app.storage.tables.study import study_versions
from app.study.schema import Study

SENDING_LASTS = timedelta(seconds=4 * CALL_SECONDS)
"""Sending is two calls. A payment that is still being sent after twice their time was cut off."""
SENT_LASTS = timedelta(days=1)
NEVER_SHOWN = "Prolific took this over a day ago, and has not shown it as paid."
RESTORED = "It may have been paid after the copy that this database came from was made."
BY_HAND = "Pawlab 0.1.0 asked for this to be paid by hand, so it may have been."

_read_study = lru_cache(maxsize=64)(Study.from_document)


class Entry(NamedTuple):
    participant_id: int
    kind: str
    amount: int
    currency: str
    note: str = ""
    state: State = State.OWED
    hidden: bool = False


class Restore(NamedTuple):
    since: datetime | None
    """The start of the time that it may have lost. That of a mere copy is not known."""
    at: datetime
    last_participant: int


class Backlog(NamedTuple):
    """What has happened that the ledger does not yet say."""

    earned: list[Entry]
    overtaken: list[Payment]
    """Part payments that had not left when their owner finished, and so got the whole reward."""
    cut_off: list[Payment]
    never_shown: list[Payment]
    empty: list[Payment]
    """Bonuses of nothing, which a wave no longer needs once it is unblinded."""


def bring_up_to_date(lab: Lab) -> None:
    with lab.database.read() as connection:
        behind = any(backlog(connection))
    if behind:
        lab.database.write(catch_up)


def catch_up(connection: Connection) -> None:
    """Call this before a part payment is owed again: its owner may have been refused their code."""
    news = backlog(connection)
    enter(connection, news.earned)
    whole = "They finished, and get the whole reward."
    ledger.move_unchanged(connection, news.overtaken, State.CANCELLED, note=whole, batch=None)
    ledger.move_unchanged(connection, news.cut_off, State.UNKNOWN, note=ledger.CUT_OFF)
    ledger.move_unchanged(connection, news.never_shown, State.UNKNOWN, note=NEVER_SHOWN)
    ledger.remove(connection, news.empty)


def backlog(connection: Connection) -> Backlog:
    if studies.get_fact(connection, "simulated") == "1":
        return Backlog([], [], [], [], [])
    stored = connection.execute(select(study_versions.c.version, study_versions.c.document))
    versions = {version: _read_study(document) for version, document in stored}
    parts = (payments.c.kind == "part", payees.FINISHED, ~_has("rest"))
    rests = [
        _rest(part, versions[part.study_version])
        for part in ledger.load(connection, *parts, payees.MAY_HAVE_LEFT)
        if pays_for_code(versions[part.study_version])
    ]
    unsent = (payments.c.state.in_((State.OWED, State.ON_SHEET)), ~payees.MAY_HAVE_LEFT)
    nothing = ledger.load(connection, payments.c.kind == "bonus", payments.c.amount == 0)
    return Backlog(
        _new_bonuses(connection, versions) + rests,
        ledger.load(connection, *parts, *unsent),
        ledger.older_than(connection, State.SENDING, now() - SENDING_LASTS),
        ledger.older_than(connection, State.SENT, now() - SENT_LASTS),
        [payment for payment in nothing if not payment.hidden],
    )


def enter(connection: Connection, entries: Sequence[Entry]) -> None:
    """Whatever may have been paid without this database knowing starts in doubt."""
    if not entries:
        return
    restored = restores(connection)
    by_hand = int(studies.get_fact(connection, "rests by hand until") or 0)
    rows = []
    for entry in entries:
        row = entry._asdict() | {"state": entry.state.value, "changed_at": now()}
        del row["hidden"]
        if entry.state is not State.OWED:
            pass
        elif restored and entry.participant_id <= restored[-1].last_participant:
            row.update(state=State.UNKNOWN.value, note=RESTORED, changed_at=restored[-1].at)
        elif entry.kind == "rest" and entry.participant_id <= by_hand:
            row.update(state=State.UNKNOWN.value, note=BY_HAND)
        rows.append(row)
    ledger.enter(connection, rows)


def restores(connection: Connection) -> list[Restore]:
    """What `mark_restored` has recorded, oldest first."""
    found, record = [], _last_restore(connection)
    while record:
        since = datetime.fromisoformat(record["since"]) if record.get("since") else None
        at = datetime.fromisoformat(record["at"])
        found.append(Restore(since, at, record["last_participant"]))
        record = record.get("before", {})
    return found[::-1]


def _last_restore(connection: Connection) -> dict[str, Any]:
    return dict(json.loads(studies.get_fact(connection, "last restore") or "{}"))


def mark_restored(connection: Connection, since: str | None = None) -> int:
    """Put every unpaid payment in doubt, entered or not. Returns how many are now unknown."""
    last = connection.scalar(select(func.max(participants.c.id))) or 0
    before = _last_restore(connection)
    record = {"since": since, "at": now().isoformat(), "last_participant": last, "before": before}
    studies.set_fact(connection, "last restore", json.dumps(record))
    catch_up(connection)
    unpaid = (State.OWED, State.SENDING, State.ON_SHEET, State.UNKNOWN)
    unknown = ledger.load(connection, payments.c.state.in_(unpaid))
    ledger.move_unchanged(connection, unknown, State.UNKNOWN, note=RESTORED)
    if unknown:
        detail = f"{len(unknown):,} now unknown"
        audit.record(connection, "restore", "payment", "doubt", detail=detail)
    return len(unknown)


def _has(kind: str) -> ColumnElement[bool]:
    other = payments.alias()
    return exists().where(other.c.participant_id == participants.c.id, other.c.kind == kind)


def _new_bonuses(connection: Connection, versions: Mapping[str, Study]) -> list[Entry]:
    due = (payees.FINISHED, participants.c.erased_at.is_(None), ~participants.c.is_test)
    in_blind_wave = participants.c.wave.in_(blind_waves(connection))
    return [
        Entry(person, "bonus", amount, currency, hidden=hidden)
        for hidden, waves in ((False, ~in_blind_wave), (True, in_blind_wave))
        for person, (amount, currency) in earnings.bonuses(
            connection, versions, *due, waves, ~_has("bonus")
        ).items()
        # In a blind wave everyone has a row, since a missing one would give an outcome away.
        if amount or hidden
    ]


def _rest(part: Payment, study: Study) -> Entry:
    """Someone who finishes after a part payment gets no code, and so nothing from the service."""
    amount = max(0, cents(study.pay.reward or 0) - part.amount)
    rest = Entry(part.participant_id, "rest", amount, part.currency)
    if not study.pay.reward:
        return rest._replace(note="The study states no reward, so the amount is not known.")
    if not amount:
        return rest._replace(note="The part payment was the whole reward.", state=State.PAID)
    return rest._replace(note="They finished after a part payment.")
