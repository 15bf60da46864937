"""Real participants, as recruiting and pay need to know them."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select

from app.storage.ledger import SPENT, State
from app.storage.people import INCLUDED, Stage
from app.storage.statements import insert_new
from app.storage.tables.payments import batches, payments
from app.storage.tables.people import blocked_ids, identities, participants


class Payee(NamedTuple):
    id: int
    pseudonym: str
    wave: str
    study_version: str
    stage: str
    is_test: bool
    erased_at: datetime | None
    included: bool
    id_hash: str | None

    @property
    def finished(self) -> bool:
        return self.stage == Stage.COMPLETE


_PAYEES = select(
    *participants.c["id", "pseudonym", "wave", "study_version", "stage", "is_test", "erased_at"],
    INCLUDED,
    identities.c.id_hash,
).outerjoin_from(participants, identities)
_PART_PAID = (
    select(payments.c.participant_id, payments.c.amount)
    .outerjoin(batches)
    .where(
        payments.c.kind == "part",
        payments.c.state.in_(SPENT),
        # Nobody can have paid a sheet that nobody has.
        or_(payments.c.state != State.ON_SHEET, batches.c.downloads > 0),
    )
)


def in_wave(connection: Connection, wave: str) -> list[Payee]:
    query = _PAYEES.where(participants.c.wave == wave, ~participants.c.is_test)
    return list(map(Payee._make, connection.execute(query.order_by(participants.c.id))))


def find(connection: Connection, pseudonym: str, id_hash: str) -> Payee | None:
    query = _PAYEES.where(
        or_(participants.c.pseudonym == pseudonym, identities.c.id_hash == id_hash)
    )
    # The plain link takes any ID, even one that spells someone else's pseudonym.
    row = connection.execute(query.order_by(participants.c.pseudonym != pseudonym)).first()
    return Payee._make(row) if row else None


def part_payments(connection: Connection) -> dict[int, int]:
    """The amount of each person who has had a part payment, or may have."""
    return dict(connection.execute(_PART_PAID).all())


def has_part_payment(connection: Connection, person_id: int) -> bool:
    return connection.scalar(_PART_PAID.where(payments.c.participant_id == person_id)) is not None


def count_included(connection: Connection, wave: str) -> int:
    query = select(func.count()).where(participants.c.wave == wave, ~participants.c.is_test)
    return connection.execute(query.where(INCLUDED)).scalar_one()


def count_blocked(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(blocked_ids)).scalar_one()


def block(connection: Connection, id_hashes: set[str]) -> int:
    """Keep these people out, and return how many of them were not kept out already."""
    known = select(func.count()).where(blocked_ids.c.id_hash.in_(id_hashes))
    already = connection.execute(known).scalar_one()
    insert_new(connection, blocked_ids, *({"id_hash": id_hash} for id_hash in id_hashes))
    return len(id_hashes) - already


def unblock_all(connection: Connection) -> None:
    connection.execute(blocked_ids.delete())
