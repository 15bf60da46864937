"""Paying through Prolific, whose pay call pays again on every repeat.

Each batch is quoted, claimed in the ledger, stamped on the study, and sent once. A crash after
the claim leaves it unknown, and nothing leaves that state without evidence or a person's word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import money, summary, total
from app.outcomes import NotKnownError
from app.payments import accrual, tables
from app.payments.budget import load_budget, read_budget
from app.payments.prolific.evidence import STAMP, Checked, notice_other_copies, review
from app.payments.sheets import NO_AMOUNT
from app.proposal import Proposal
from app.recruiters.prolific import records
from app.recruiters.prolific.api import Api, RefusedError, UnreachableError, open_api
from app.storage import audit, batches, ledger, studies
from app.storage.ledger import KINDS, ChangedError, Payment, State
from app.storage.listings import Listing
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress

BATCH_SIZE = 200
CLAIM_LASTS = accrual.SENDING_LASTS / 2
"""A sender that has stalled for longer, on a sleeping laptop say, may have been given up on."""
PAYABLE = {
    "bonus": (*records.APPROVED, records.AWAITING_REVIEW, *records.DROPPED),
    # Whoever is under way or awaits review may yet get the whole reward.
    "part": records.UNPAID,
    "rest": records.UNPAID,
}
STILL_OWED = "They are still owed, and it is safe to try again."


def propose(lab: Lab, study: Study, progress: Progress) -> Proposal:
    with open_api(lab) as api:
        listing, checked = review(lab, study, api, progress)
    owed = [(c, _why_held(c, listing)) for c in checked if c.payment.state == State.OWED]
    due = [each for each, reason in owed if reason is None]
    payments, held = _payments(due), [(each.payment, why) for each, why in owed if why]
    shown = tables.review_of(lab, study.wave, "Pay through Prolific", payments, held)
    if not due:
        return shown
    with_fees = round(
        tables.sum_of(payments) * listing.cost / max(1, listing.reward * listing.places)
    )
    hidden = any(payment.hidden for payment in payments)
    fees = "" if hidden else f", or about {study.money(with_fees)} with fees"
    lines = [
        f"To pay: {summary(payments)}{fees}. Prolific shows none of them as paid.",
        read_budget(lab, study).outlook(with_fees),
        *shown.lines,
    ]
    button = f"Make {counted(len(due), 'payment')}" if hidden else f"Pay {total(payments)}"
    return replace(
        shown,
        lines=lines,
        button=button,
        carry_out=lambda actor: _pay(lab, study, listing, due, actor),
    )


def _payments(checked: Sequence[Checked]) -> list[Payment]:
    return [each.payment for each in checked]


def _why_held(owed: Checked, listing: Listing) -> str | None:
    if not (owed.payment.amount or owed.payment.hidden):
        return NO_AMOUNT
    if owed.payment.currency != listing.currency:
        return f"Prolific would pay it in {listing.currency}."
    if owed.submission is None:
        return "They have no submission in this study on Prolific."
    if owed.submission.status not in PAYABLE[owed.payment.kind]:
        return f"Their submission is {owed.submission.status.lower()} on Prolific."
    return None


def _pay(lab: Lab, study: Study, listing: Listing, due: Sequence[Checked], actor: str) -> str:
    payments = _payments(due)
    with open_api(lab) as api:
        try:
            quoted = [(batch, _quote(api, listing, batch)) for batch in _batches(due)]
            cost = sum(quote.total_amount for _, quote in quoted)
            read_budget(lab, study).require(cost)
        except InputError as error:
            raise _unsent(lab, study, actor, payments, error) from error
        for number, (batch, quote) in enumerate(quoted):
            try:
                _send(lab, study, api, listing, _payments(batch), quote, actor)
            except InputError as error:
                before = [each.payment for others, _ in quoted[:number] for each in others]
                after = [each.payment for others, _ in quoted[number + 1 :] for each in others]
                if before:
                    number_sent = counted(len(before), "payment")
                    error.args = (f"{error} Before that, {number_sent} went through.",)
                if after:
                    error.args = (f"{error} Pawlab did not go on to the other {summary(after)}.",)
                raise
    fees = "" if any(each.hidden for each in payments) else f", or {study.money(cost)} with fees"
    return f"Prolific took {summary(payments)}{fees}. It shows them as paid within minutes."


def _unsent(
    lab: Lab, study: Study, actor: str, payments: Sequence[Payment], error: InputError
) -> InputError:
    """Log a failure that came before any claim."""
    detail = f"{error} Nothing was sent for {summary(payments)}."
    if not isinstance(error, ChangedError):
        detail += f" {STILL_OWED}"
    lab.database.write(
        lambda connection: audit.record(
            connection, actor, "payment", "pay", study.wave, detail, outcome="not done"
        )
    )
    return error if isinstance(error, ChangedError) else InputError(detail)


def _batches(due: Sequence[Checked]) -> Iterator[Sequence[Checked]]:
    """A batch has one kind of payment, and so names each person once."""
    for kind in KINDS:
        alike = [each for each in due if each.payment.kind == kind]
        for start in range(0, len(alike), BATCH_SIZE):
            yield alike[start : start + BATCH_SIZE]


def _quote(api: Api, listing: Listing, batch: Sequence[Checked]) -> records.Quote:
    amounts = {
        c.submission.id: c.payment.amount for c in batch if c.submission and c.payment.amount
    }
    if not amounts:
        return records.Quote(id="", amount=0, total_amount=0)
    quote, meant = api.quote_bonuses(listing.study_id, amounts), sum(amounts.values())
    # Fees and tax come to well under the amount itself, but may be rounded up for each person.
    if quote.amount != meant or not meant <= quote.total_amount <= 2 * (meant + len(batch)):
        quoted, in_all = (money(n, listing.currency) for n in (quote.amount, quote.total_amount))
        theirs = "another sum" if batch[0].payment.hidden else f"{quoted} ({in_all} with fees)"
        raise InputError(f"Prolific quoted {theirs}.")
    return quote


def _claim(
    connection: Connection,
    study: Study,
    payments: Sequence[Payment],
    quote: records.Quote,
    actor: str,
) -> str:
    studies.load_wave(connection, study.wave, lock=True)
    budget = load_budget(connection, study)
    fees = quote.total_amount - quote.amount
    reference = batches.start(connection, study.wave, "api", actor, fees)
    ledger.move(connection, payments, State.SENDING, batch=reference)
    budget.require(quote.total_amount)
    detail = f"{reference}: {summary(payments)}"
    audit.record(connection, actor, "payment", "pay", study.wave, detail, outcome="not known")
    return reference


def _send(
    lab: Lab,
    study: Study,
    api: Api,
    listing: Listing,
    payments: Sequence[Payment],
    quote: records.Quote,
    actor: str,
) -> None:
    def give_back(error: InputError) -> InputError:
        _end(lab, reference, State.OWED, f"{error} {STILL_OWED}")
        return InputError(f"{error} Nothing was paid for {summary(payments)}. {STILL_OWED}")

    try:
        remote = api.study(listing.study_id)
        if notice_other_copies(lab, study, remote):
            raise ChangedError
        deadline = now() + CLAIM_LASTS
        reference = lab.database.write(
            lambda connection: _claim(connection, study, payments, quote, actor)
        )
    except InputError as error:
        raise _unsent(lab, study, actor, payments, error) from None
    try:
        name = f"{STAMP.sub('', remote.internal_name)[:200]} [last paid {reference}]"
        api.change_study(listing.study_id, {"internal_name": name.strip()})
        if now() > deadline:
            raise InputError("Getting ready to pay took too long.")
    except InputError as error:
        raise give_back(error) from error
    try:
        if quote.amount:
            api.pay_bonuses(quote)
    except (RefusedError, UnreachableError) as error:
        raise give_back(error) from error
    except InputError as error:
        _end(lab, reference, State.UNKNOWN, "Prolific gave no clear answer when this was sent.")
        raise NotKnownError(
            f"{error} It may have made {summary(payments)}, now in doubt. Do not pay by hand. "
            "The server checks by itself, or you can reconcile in a few minutes."
        ) from error
    _end(lab, reference, State.SENT)


def _end(lab: Lab, reference: str, state: State, why: str = "") -> None:
    def record(connection: Connection) -> None:
        accrual.catch_up(connection)
        ledger.end_call(connection, reference, state, why)

    lab.database.write(record)
