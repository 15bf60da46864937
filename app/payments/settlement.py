"""What erasing a person, or purging the IDs, means for the ledger."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from analysis.wording import counted
from app.money import money
from app.payments import accrual
from app.storage import credit, ledger
from app.storage.ledger import UNSETTLED, Payment, State, Sum


def total(payments: Iterable[Payment | Sum | accrual.Entry], currency: str = "USD") -> str:
    """Their sum in each currency. `currency` is that of an empty sum."""
    amounts: Counter[str] = Counter()
    for payment in payments:
        amounts[payment.currency] += payment.amount
    return " + ".join(money(amount, each) for each, amount in amounts.items()) or money(0, currency)


def outstanding(connection: Connection, person_id: int | None = None) -> str | None:
    """A sentence on what is unsettled for one person, or for anybody, if anything is."""
    entered: Sequence[Payment | Sum]
    if person_id is None:
        entered = [each for each in ledger.sums(connection) if each.state in UNSETTLED]
    else:
        entered = ledger.in_states(connection, UNSETTLED, person_id)
    earned = accrual.new_bonuses(connection, person_id)
    uncredited = [w for w in credit.waiting(connection) if person_id in (None, w.person_id)]
    debts = []
    if entered or earned:
        rows = sum(each.payments if isinstance(each, Sum) else 1 for each in entered)
        number = counted(rows + len(earned), "payment")
        debts.append(f"{number} ({total([*entered, *earned])}) on the Payments page")
    if uncredited:
        debts.append(f"{counted(len(uncredited), 'SONA credit')} on the Recruiting page")
    return f"Not yet settled: {' and '.join(debts)}." if debts else None


def before_erasing(connection: Connection, person_id: int) -> None:
    """Keep the amount that someone earned, and write off whatever can no longer reach them."""
    accrual.enter(connection, accrual.new_bonuses(connection, person_id))
    unsent = [
        payment
        for payment in ledger.in_states(connection, [State.OWED, State.ON_SHEET], person_id)
        if payment.state == State.OWED or not _is_handed_out(connection, payment)
    ]
    ledger.move(connection, unsent, State.CANCELLED, note="They were erased before it was paid.")


def _is_handed_out(connection: Connection, payment: Payment) -> bool:
    batch = ledger.find_batch(connection, payment.batch or "")
    return bool(batch and batch.downloads)
