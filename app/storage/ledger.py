"""The ledger's rows. A payment changes state only if it is still as its changer last saw it."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, exists, func, or_, select

from app.money import summary
from app.storage import audit
from app.storage.blinding import blind_waves
from app.storage.statements import insert_new
from app.storage.tables.base import now
from app.storage.tables.payments import batches, payments
from app.storage.tables.people import identities, participants
from app.storage.tables.study import audit_log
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


UNSETTLED = (State.OWED, State.SENDING, State.SENT, State.ON_SHEET, State.UNKNOWN)
SPENT = (State.SENDING, State.SENT, State.ON_SHEET, State.PAID, State.UNKNOWN)
KINDS = {"bonus": "Bonus", "part": "Part payment", "rest": "Rest of the reward"}
CUT_OFF = "Pawlab stopped while it was sending this."
ERASED = "They were erased before it was paid."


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
    decided_by: str | None
    pseudonym: str
    completion_code: str
    """Only beside a bonus. Whoever is paid in parts was shown none, and is not paid for one."""
    study_version: str
    wave: str
    id_hash: str | None
    external_id: str | None
    session_id: str | None
    details: dict[str, str] | None
    hidden: bool
    """A bonus is an outcome, so in a blind wave its amount is never shown."""

    @property
    def title(self) -> str:
        return KINDS[self.kind]


class Sum(NamedTuple):
    wave: str
    state: str
    currency: str
    kind: str
    payments: int
    amount: int
    hidden: bool


_REST = payments.alias()
_CODE_SHOWN = and_(
    payments.c.kind == "bonus",
    ~exists().where(_REST.c.participant_id == participants.c.id, _REST.c.kind == "rest"),
)
_PAYMENTS = select(
    *payments.c,
    participants.c.pseudonym,
    case((_CODE_SHOWN, participants.c.completion_code), else_=""),
    *participants.c["study_version", "wave"],
    *identities.c["id_hash", "external_id", "session_id", "details"],
).select_from(payments.join(participants).outerjoin(identities))


def in_wave(connection: Connection, wave: str, *states: State) -> list[Payment]:
    chosen = [payments.c.state.in_(states)] if states else []
    return load(connection, participants.c.wave == wave, *chosen)


def of_person(connection: Connection, person_id: int, *states: State) -> list[Payment]:
    chosen = [payments.c.state.in_(states)] if states else []
    return load(connection, payments.c.participant_id == person_id, *chosen)


def older_than(connection: Connection, state: State, moment: datetime) -> list[Payment]:
    return load(connection, payments.c.state == state, payments.c.changed_at <= moment)


def load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Payment]:
    query = _PAYMENTS.add_columns(_hidden(connection)).where(*conditions).order_by(payments.c.id)
    return list(map(Payment._make, connection.execute(query)))


def one_page(connection: Connection, wave: str, skip: int, size: int) -> list[Payment]:
    """What needs a person comes first, and then the newest."""
    urgency = case({State.UNKNOWN: 0, State.OWED: 1}, value=payments.c.state, else_=2)
    query = _PAYMENTS.add_columns(_hidden(connection)).where(participants.c.wave == wave)
    page = query.order_by(urgency, payments.c.id.desc()).offset(skip).limit(size)
    return list(map(Payment._make, connection.execute(page)))


def sums(connection: Connection) -> list[Sum]:
    groups = (participants.c.wave, *payments.c["state", "currency", "kind"])
    query = select(*groups, func.count(), func.sum(payments.c.amount), _hidden(connection))
    query = query.join_from(payments, participants).group_by(*groups).order_by(*groups)
    return list(map(Sum._make, connection.execute(query)))


def has_decisions(connection: Connection, wave: str) -> bool:
    decided = select(payments.c.id).join_from(payments, participants).limit(1)
    query = decided.where(participants.c.wave == wave, payments.c.decided_by.is_not(None))
    return connection.scalar(query) is not None


def spent(connection: Connection, wave: str) -> int:
    """All that has left or may have, with the fees on it."""
    amounts = select(func.sum(payments.c.amount)).join_from(payments, participants)
    amounts = amounts.where(participants.c.wave == wave, payments.c.state.in_(SPENT))
    live = exists().where(payments.c.batch == batches.c.reference, payments.c.state.in_(SPENT))
    fees = select(func.sum(batches.c.fees)).where(batches.c.wave == wave, live)
    return int(connection.scalar(amounts) or 0) + int(connection.scalar(fees) or 0)


def enter(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Add payments. A person has at most one of each kind, so a repeat adds nothing."""
    if rows:
        insert_new(connection, payments, *rows)


def remove(connection: Connection, seen: Sequence[Payment]) -> None:
    """Only for rows by which no money has moved."""
    for payment in seen:
        unchanged = (payments.c.id == payment.id, payments.c.changed_at == payment.changed_at)
        connection.execute(payments.delete().where(*unchanged))


def move(connection: Connection, seen: Sequence[Payment], state: State, **changes: Any) -> None:
    """Change all of these payments, or raise if any is no longer as it was seen."""
    if len(move_unchanged(connection, seen, state, **changes)) != len(seen):
        raise ChangedError


def move_unchanged(
    connection: Connection, seen: Sequence[Payment], state: State, **changes: Any
) -> list[Payment]:
    """Change those that are still as they were seen, and return them."""
    if not seen:
        return []
    keys = ("id", "state", "amount", "changed_at")
    unchanged = payments.update().where(*(payments.c[k] == bindparam(f"seen_{k}") for k in keys))
    values = _fresh(state) | changes
    rows = [{f"seen_{key}": getattr(payment, key) for key in keys} for payment in seen]
    moved = list(seen)
    if connection.execute(unchanged.values(values), rows).rowcount != len(seen):
        just_now = (payments.c.state == state, payments.c.changed_at == values["changed_at"])
        ids = set(connection.scalars(select(payments.c.id).where(*just_now)))
        moved = [payment for payment in seen if payment.id in ids]
    for reference in {payment.batch for payment in moved if payment.batch}:
        _log_outcome(connection, reference)
    return moved


def end_call(connection: Connection, reference: str, state: State, why: str = "") -> None:
    """Record how a call went, for those of its payments that nothing has settled meanwhile."""
    # The sender knows better than whoever gave it up for lost, and money that left always counts.
    pending = or_(
        payments.c.state == State.SENDING,
        and_(payments.c.state == State.UNKNOWN, payments.c.note == CUT_OFF),
        payments.c.state.in_((State.UNKNOWN, State.OWED) if state is State.SENT else ()),
    )
    changes = {"batch": None} if state is State.OWED else {"note": why}
    theirs = payments.update().where(payments.c.batch == reference, pending)
    connection.execute(theirs.values(_fresh(state) | changes))
    _log_outcome(connection, reference, why)


def _fresh(state: State) -> dict[str, object]:
    return {"state": state.value, "note": "", "decided_by": None, "changed_at": now()}


def _hidden(connection: Connection) -> ColumnElement[bool]:
    return and_(payments.c.kind == "bonus", participants.c.wave.in_(blind_waves(connection)))


def _log_outcome(connection: Connection, reference: str, why: str = "") -> None:
    """A call's entry in the audit log always says what the ledger knows of its payments."""
    about_it = (audit_log.c.action == "pay", audit_log.c.detail.startswith(f"{reference}: "))
    if (entry := connection.scalar(select(audit_log.c.id).where(*about_it))) is None:
        return
    left = load(connection, payments.c.batch == reference, payments.c.state.in_(SPENT))
    if not left:
        audit.conclude(connection, entry, "not done", f"{reference}: nothing was paid. {why}")
    elif all(payment.state in (State.SENT, State.PAID) for payment in left):
        audit.conclude(connection, entry, "done", f"{reference}: {summary(left)}")
    else:
        advice = "They are in doubt on the Payments page."
        audit.conclude(connection, entry, "not known", f"{reference}: {summary(left)}. {advice}")
