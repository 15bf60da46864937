"""What Prolific already shows as paid. It can only ever stop a payment, never cause one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from app.lab import Lab
from app.money import money, summary
from app.payments import accrual
from app.payments.prolific import rewards
from app.payments.prolific.listing import refresh
from app.recruiters.prolific.api import Api, UncertainError
from app.recruiters.prolific.records import RemoteStudy, Submission
from app.storage import audit, batches, ledger, studies
from app.storage.ledger import Payment, State
from app.storage.listings import Listing
from app.study.schema import Study
from teaching.progress import Progress, quietly

READS_AT_ONCE = 6
AWAITED = (State.SENDING, State.SENT, State.UNKNOWN)
"""The states in which Prolific may come to show a payment."""
STAMP = re.compile(r" ?\[last paid (\w+)\]")
"""The last batch, written into the study's internal name. Unlike the bonuses, it does not lag."""
_FIRST_CLAIM = (State.PAID, State.SENT, State.ON_SHEET, State.SENDING, State.UNKNOWN, State.OWED)
"""The order in which a person's payments account for the bonuses that Prolific shows."""

News = dict[tuple[State, str], list[Payment]]
"""Payments by their new state and note."""


@dataclass(frozen=True)
class Checked:
    """A payment that Prolific does not show."""

    payment: Payment
    submission: Submission | None
    other_bonuses: list[int]
    """What it shows for this person that the ledger does not account for."""


def review(
    lab: Lab,
    study: Study,
    api: Api,
    progress: Progress = quietly,
    states: Collection[State] = ledger.UNSETTLED,
) -> tuple[Listing, list[Checked]]:
    """Record what Prolific shows for everyone with a payment in `states`, and return the rest."""
    listing, remote = refresh(lab, study, api)
    notice_other_copies(lab, study, remote)
    listed = rewards.read_submissions(lab, api, listing)
    rewards.follow(lab, listing, listed)
    # The ledger is read before the bonuses: a later payment changes its row, and stops our claim.
    with lab.database.read() as connection:
        payments = ledger.in_wave(connection, study.wave, *_FIRST_CLAIM)
    people: dict[str, list[Payment]] = {}
    for payment in payments:
        if is_on_prolific(lab, payment):
            people.setdefault(payment.id_hash or "", []).append(payment)
    people = {key: own for key, own in people.items() if any(p.state in states for p in own)}
    shown = _bonuses(api, [each.id for key in people for each in listed.get(key, ())], progress)

    accounts = {
        key: _account_for(own, [paid for each in listed.get(key, ()) for paid in shown[each.id]])
        for key, own in people.items()
    }
    found = {id for ids, _ in accounts.values() for id in ids}
    found |= _empty_and_settled(payments, found)

    checked = []
    news: News = {}
    for key, own in people.items():
        submissions, (_, others) = listed.get(key, []), accounts[key]
        for payment in own:
            if change := _conclude(payment, payment.id in found, others):
                news.setdefault(change, []).append(payment)
            elif payment.id not in found:
                checked.append(Checked(payment, next(iter(submissions), None), others))
    if news:
        lab.database.write(partial(_record, wave=study.wave, news=news))
    return listing, checked


def notice_other_copies(lab: Lab, study: Study, remote: RemoteStudy) -> bool:
    """True if a batch that this database never made has been paid: it is an older or second copy.

    That is so after a restore of any kind, even of a disk image, and it is treated as one.
    """
    stamp = STAMP.search(remote.internal_name)

    def record(connection: Connection) -> bool:
        studies.load_wave(connection, study.wave, lock=True)
        if stamp is None or batches.find(connection, stamp[1]):
            return False
        batches.start(connection, study.wave, "elsewhere", "another copy", reference=stamp[1])
        accrual.mark_restored(connection)
        return True

    return lab.database.write(record)


def is_on_prolific(lab: Lab, payment: Payment) -> bool:
    return lab.study_version(payment.study_version).recruiter == "prolific"


def describe_others(payment: Payment, others: Sequence[int]) -> str:
    if payment.hidden:
        return "Prolific shows a bonus for them that the ledger does not."
    amounts = " and ".join(money(amount, payment.currency) for amount in others)
    return f"Prolific shows {amounts} for them, which the ledger does not."


def _bonuses(api: Api, submission_ids: Sequence[str], progress: Progress) -> dict[str, list[int]]:
    shown = {}
    readers = ThreadPoolExecutor(READS_AT_ONCE)
    try:
        for submission in readers.map(api.submission, submission_ids):
            if "bonus_payments" not in submission.model_fields_set:
                raise UncertainError("Prolific does not say what it has paid.")
            shown[submission.id] = submission.bonus_payments or []
            progress(len(shown), len(submission_ids))
    finally:
        readers.shutdown(wait=False, cancel_futures=True)
    return shown


def _account_for(payments: Sequence[Payment], shown: Sequence[int]) -> tuple[set[int], list[int]]:
    """Which of one person's payments are among their bonuses, and which bonuses are left over."""
    unrelated: Counter[int] = Counter()
    for payment in payments:
        unrelated |= Counter(payment.unrelated)
    left, found = Counter(shown) - unrelated, set()
    for payment in sorted(payments, key=lambda each: _FIRST_CLAIM.index(State(each.state))):
        if left[payment.amount]:
            left[payment.amount] -= 1
            found.add(payment.id)
    return found, sorted(left.elements())


def _empty_and_settled(payments: Sequence[Payment], found: set[int]) -> set[int]:
    """A blind wave's bonuses of nothing settle with their batch, so that none stands out."""
    unsettled = [each for each in payments if each.state != State.PAID and each.id not in found]
    waiting = {each.batch for each in unsettled if each.amount}
    awaited = (each for each in unsettled if each.state in (State.SENT, State.UNKNOWN))
    return {each.id for each in awaited if each.batch and each.batch not in waiting}


def _conclude(payment: Payment, found: bool, others: list[int]) -> tuple[State, str] | None:
    if found and payment.state != State.PAID:
        return State.PAID, "Prolific already showed it." if payment.state == State.OWED else ""
    if others and payment.state == State.OWED:
        return State.UNKNOWN, describe_others(payment, others)
    return None


def _record(connection: Connection, wave: str, news: News) -> None:
    for (state, note), payments in news.items():
        moved = ledger.move_unchanged(connection, payments, state, note=note)
        # One that this database sent has its batch's entry, which now says that it was done.
        if moved := [each for each in moved if state is State.UNKNOWN or not each.batch]:
            action = "found paid" if state is State.PAID else "doubt"
            audit.record(connection, "Prolific", "payment", action, wave, summary(moved))
