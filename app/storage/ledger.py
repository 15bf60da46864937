"""The ledger's rows. A payment changes state only if it is still as its changer last saw it."""

import secrets
from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, exists, func, select, true

from app.storage.people import Stage
from app.storage.statements import insert_new
from app.storage.tables.base import now
from app.storage.tables.payments import batches, payments
from app.storage.tables.people import identities, participants
from app.storage.tables.responses import dogs
from teaching.errors import InputError


class State(StrEnum):
    OWED = "owed"
    """The only state from which money can leave."""
    SENDING = "sending"
    """The call is about to be made, or under way."""
    SENT = "sent"
    """Prolific took the call, and does not show the bonus yet."""
    ON_SHEET = "on sheet"
    PAID = "paid"
    UNKNOWN = "unknown"
    """It may have been paid. Only evidence or a person moves it on."""
    CANCELLED = "cancelled"


UNSETTLED = (State.OWED, State.SENDING, State.ON_SHEET, State.UNKNOWN)
SPENT = (State.SENDING, State.SENT, State.ON_SHEET, State.PAID, State.UNKNOWN)
KINDS = {"bonus": "Bonus", "part": "Part payment"}


class ChangedError(InputError):
    def __init__(self) -> None:
        super().__init__("Someone else has just changed these payments. Look at them again.")


class Payment(NamedTuple):
    id: int
    participant_id: int
    kind: str
    amount: int
    currency: str
    state: str
    note: str
    batch: str | None
    unrelated: list[int]
    changed_at: datetime
    pseudonym: str
    completion_code: str
    study_version: str
    stage: str
    id_hash: str | None
    external_id: str | None
    session_id: str | None

    @property
    def title(self) -> str:
        return KINDS[self.kind]


class Batch(NamedTuple):
    reference: str
    wave: str
    method: str
    fees: int
    actor: str
    created_at: datetime
    downloads: int


class Sum(NamedTuple):
    wave: str
    state: str
    currency: str
    payments: int
    amount: int


class Finisher(NamedTuple):
    id: int
    study_version: str
    condition: str
    dogs_trained: int
    steps_to_train: int


_PAYMENTS = select(
    *payments.c,
    *participants.c["pseudonym", "completion_code", "study_version", "stage"],
    *identities.c["id_hash", "external_id", "session_id"],
).select_from(payments.join(participants).outerjoin(identities))


def in_wave(connection: Connection, wave: str, *states: State) -> list[Payment]:
    chosen = [payments.c.state.in_(states)] if states else []
    return _load(connection, participants.c.wave == wave, *chosen)


def in_states(
    connection: Connection, states: Collection[State], person_id: int | None = None
) -> list[Payment]:
    theirs = [] if person_id is None else [payments.c.participant_id == person_id]
    return _load(connection, payments.c.state.in_(states), *theirs)


def one_page(connection: Connection, wave: str, skip: int, size: int) -> list[Payment]:
    """What needs a person comes first, and then the newest."""
    urgency = case({State.UNKNOWN: 0, State.OWED: 1}, value=payments.c.state, else_=2)
    query = _PAYMENTS.where(participants.c.wave == wave).order_by(urgency, payments.c.id.desc())
    return [Payment(*row) for row in connection.execute(query.offset(skip).limit(size))]


def sums(connection: Connection) -> list[Sum]:
    groups = (participants.c.wave, payments.c.state, payments.c.currency)
    query = select(*groups, func.count(), func.sum(payments.c.amount)).join_from(
        payments, participants
    )
    return [Sum(*row) for row in connection.execute(query.group_by(*groups).order_by(*groups))]


def finishers_without_bonus(
    connection: Connection, versions: Collection[str], person_id: int | None
) -> list[Finisher]:
    has_row = exists().where(
        payments.c.participant_id == participants.c.id, payments.c.kind == "bonus"
    )
    trained = and_(dogs.c.participant_id == participants.c.id, dogs.c.success)
    query = (
        select(
            *participants.c["id", "study_version", "condition"],
            func.count(dogs.c.dog),
            func.coalesce(func.sum(dogs.c.steps), 0),
        )
        .outerjoin_from(participants, dogs, trained)
        .where(
            participants.c.study_version.in_(versions),
            participants.c.stage == Stage.COMPLETE.value,
            participants.c.erased_at.is_(None),
            ~participants.c.is_test,
            ~has_row,
            true() if person_id is None else participants.c.id == person_id,
        )
        .group_by(participants.c.id)
        .order_by(participants.c.id)
    )
    return list(map(Finisher._make, connection.execute(query)))


def enter(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Add payments. A person has at most one of each kind, so a repeat adds nothing."""
    if rows:
        insert_new(connection, payments, *rows)


def remove_cancelled(connection: Connection, person_id: int, kind: str) -> None:
    theirs = (payments.c.participant_id == person_id, payments.c.kind == kind)
    connection.execute(payments.delete().where(*theirs, payments.c.state == State.CANCELLED))


def move(connection: Connection, seen: Sequence[Payment], state: State, **changes: Any) -> None:
    """Change all of these payments, or raise if any is no longer as it was seen."""
    if move_unchanged(connection, seen, state, **changes) != len(seen):
        raise ChangedError


def move_unchanged(
    connection: Connection, seen: Sequence[Payment], state: State, **changes: Any
) -> int:
    """Change those that are still as they were seen, and count them."""
    if not seen:
        return 0
    keys = ("id", "state", "amount", "changed_at")
    unchanged = payments.update().where(*(payments.c[k] == bindparam(f"seen_{k}") for k in keys))
    values = {"state": state.value, "note": "", "changed_at": now()} | changes
    rows = [{f"seen_{key}": getattr(payment, key) for key in keys} for payment in seen]
    return connection.execute(unchanged.values(values), rows).rowcount


def doubt(
    connection: Connection, states: Sequence[State], note: str, before: datetime | None = None
) -> None:
    """Mark as unknown whatever is in one of `states`, or has been since `before`."""
    old_enough = true() if before is None else payments.c.changed_at <= before
    stale = payments.update().where(payments.c.state.in_(states), old_enough)
    connection.execute(stale.values(state=State.UNKNOWN.value, note=note, changed_at=now()))


def is_any(connection: Connection, state: State, before: datetime) -> bool:
    stale = exists().where(payments.c.state == state, payments.c.changed_at <= before)
    return bool(connection.scalar(select(stale)))


def new_batch(
    connection: Connection, wave: str, method: str, actor: str, fees: int = 0, reference: str = ""
) -> str:
    # Random, since a number would be given out again after a restore.
    reference = reference or "b" + secrets.token_hex(5)
    batch = {"reference": reference, "wave": wave, "method": method, "actor": actor, "fees": fees}
    connection.execute(batches.insert(), batch)
    return reference


def find_batch(connection: Connection, reference: str) -> Batch | None:
    row = connection.execute(select(batches).where(batches.c.reference == reference)).first()
    return Batch(*row) if row else None


def end_batch(connection: Connection, reference: str, state: State, note: str = "") -> None:
    """Record how a call went, for those of its payments that nothing has settled meanwhile."""
    # Money that has left counts even if someone has given the call up for lost.
    late = (State.UNKNOWN, State.OWED) if state is State.SENT else ()
    pending = payments.update().where(
        payments.c.batch == reference, payments.c.state.in_((State.SENDING, *late))
    )
    connection.execute(pending.values(state=state.value, note=note, changed_at=now()))


def count_download(connection: Connection, batch: Batch) -> None:
    unchanged = batches.update().where(
        batches.c.reference == batch.reference, batches.c.downloads == batch.downloads
    )
    if connection.execute(unchanged.values(downloads=batch.downloads + 1)).rowcount != 1:
        raise ChangedError


def spent(connection: Connection, wave: str) -> int:
    """All that has left or may have, with the fees on it."""
    amounts = select(func.sum(payments.c.amount)).join_from(payments, participants)
    amounts = amounts.where(participants.c.wave == wave, payments.c.state.in_(SPENT))
    live = exists().where(payments.c.batch == batches.c.reference, payments.c.state.in_(SPENT))
    fees = select(func.sum(batches.c.fees)).where(batches.c.wave == wave, live)
    return int(connection.scalar(amounts) or 0) + int(connection.scalar(fees) or 0)


def _load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Payment]:
    query = _PAYMENTS.where(*conditions).order_by(payments.c.id)
    return [Payment(*row) for row in connection.execute(query)]
