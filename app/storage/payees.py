"""Real participants, as recruiting and pay need to know them."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, and_, exists, func, or_, select

from app.storage import flags
from app.storage.ledger import SPENT, State
from app.storage.people import DID_THE_TASK, INCLUDED, Stage
from app.storage.tables.payments import batches, payments
from app.storage.tables.people import identities, participants

FINISHED = or_(
    participants.c.stage == Stage.COMPLETE.value,
    func.coalesce(participants.c.departure, "") == "error",
)
"""Is paid in full. So is someone whose task ended in an error of the experiment's."""
MAY_HAVE_LEFT = and_(
    payments.c.state.in_(SPENT),
    # Nobody can have paid a sheet that nobody has.
    or_(
        payments.c.state != State.ON_SHEET,
        exists().where(batches.c.reference == payments.c.batch, batches.c.downloads > 0),
    ),
)


class Payee(NamedTuple):
    id: int
    pseudonym: str
    wave: str
    study_version: str
    stage: str
    is_test: bool
    erased_at: datetime | None
    finished: bool
    included: bool
    did_the_task: bool
    id_hash: str | None

    @property
    def earned_reward(self) -> bool:
        """Someone who stopped at the survey has not finished, but has done the work."""
        return self.finished or self.did_the_task


_PAYEES = select(
    *participants.c["id", "pseudonym", "wave", "study_version", "stage", "is_test", "erased_at"],
    FINISHED,
    INCLUDED,
    DID_THE_TASK,
    identities.c.id_hash,
).outerjoin_from(participants, identities)
_TOWARDS_REWARD = payments.c.kind != "bonus"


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


def has_finished(connection: Connection, person_id: int) -> bool:
    return bool(connection.scalar(select(FINISHED).where(participants.c.id == person_id)))


def last_finish(connection: Connection, wave: str) -> datetime | None:
    real = (
        participants.c.wave == wave,
        ~participants.c.is_test,
        or_(FINISHED, DID_THE_TASK),
    )
    last: datetime | None = connection.scalar(
        select(func.max(participants.c.last_seen_at)).where(*real)
    )
    return last


def paid_towards_reward(connection: Connection) -> dict[int, int]:
    """How much of the reward each person has had from the ledger, or may have."""
    query = select(payments.c.participant_id, func.sum(payments.c.amount))
    query = query.where(_TOWARDS_REWARD, MAY_HAVE_LEFT).group_by(payments.c.participant_id)
    return dict(connection.execute(query).all())


def is_paid_directly(connection: Connection, person_id: int) -> bool:
    """Whether the ledger has taken their reward over: some has left, or both parts are in it."""
    query = select(MAY_HAVE_LEFT).where(
        payments.c.participant_id == person_id, _TOWARDS_REWARD, payments.c.state != State.CANCELLED
    )
    left = connection.scalars(query).all()
    return any(left) or len(left) > 1


def flagged(connection: Connection, wave: str) -> list[tuple[int, str, list[str]]]:
    """The number, pseudonym and flags of everyone in the wave who has any."""
    query = select(*participants.c["id", "pseudonym"], *flags.FLAG_COLUMNS)
    query = query.select_from(flags.WITH_TOTALS).where(participants.c.wave == wave, flags.ANY_FLAG)
    return [
        (row.id, row.pseudonym, [flag.label for flag in flags.raised_flags(row)])
        for row in connection.execute(query.order_by(participants.c.id))
    ]


def count_included(connection: Connection, wave: str) -> int:
    query = select(func.count()).where(participants.c.wave == wave, ~participants.c.is_test)
    return connection.execute(query.where(INCLUDED)).scalar_one()
