"""What erasing a person, or purging the IDs, means for the ledger."""

from sqlalchemy import Connection

from analysis.wording import counted
from app.money import summary
from app.payments import accrual
from app.storage import credit, ledger, payees
from app.storage.ledger import UNSETTLED, State
from app.storage.tables.payments import payments


def outstanding(connection: Connection, person_id: int | None = None) -> str | None:
    """A sentence on what is unsettled for one person, or for anybody, if anything is."""
    theirs = [] if person_id is None else [payments.c.participant_id == person_id]
    news = accrual.backlog(connection)
    entered = ledger.load(connection, payments.c.state.in_(UNSETTLED), *theirs)
    void = {payment.id for payment in (*news.overtaken, *news.empty)}
    unsettled: list[ledger.Payment | accrual.Entry] = [
        *(payment for payment in entered if payment.id not in void),
        *(
            e
            for e in news.earned
            if e.state is State.OWED and person_id in (None, e.participant_id)
        ),
    ]
    uncredited = [w for w in credit.waiting(connection) if person_id in (None, w.person_id)]
    debts = []
    if unsettled:
        debts.append(f"{summary(unsettled)} on the Payments page")
    if uncredited:
        debts.append(f"{counted(len(uncredited), 'SONA credit')} on the Recruiting page")
    return f"Not yet settled: {' and '.join(debts)}." if debts else None


def before_erasing(connection: Connection, person_id: int) -> None:
    """Keep the amount that someone earned, and write off whatever can no longer reach them."""
    accrual.catch_up(connection)
    unsent = ledger.load(
        connection,
        payments.c.participant_id == person_id,
        payments.c.state.in_((State.OWED, State.ON_SHEET)),
        ~payees.MAY_HAVE_LEFT,
    )
    ledger.move(connection, unsent, State.CANCELLED, note=ledger.ERASED)
