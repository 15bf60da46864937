"""Paying through Prolific, whose pay call pays again on every repeat.

Each batch is quoted, claimed in the ledger, stamped on the study, and sent once. A crash after
the claim leaves it unknown, and nothing leaves that state without evidence or a person's word.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import money
from app.payments.budget import load_budget, read_budget
from app.payments.prolific.evidence import STAMP, Checked, notice_other_copies, review
from app.payments.settlement import total
from app.proposal import Proposal, Table
from app.recruiters.prolific import records
from app.recruiters.prolific.api import Api, RefusedError, UnreachableError, open_api
from app.storage import audit, ledger, studies
from app.storage.ledger import KINDS, ChangedError, State
from app.storage.listings import Listing
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress

BATCH_SIZE = 200
CLAIM_LASTS = timedelta(minutes=1)
"""A sender that has stalled for longer, on a sleeping laptop say, may have been given up on."""
PAYABLE = {
    "bonus": (*records.APPROVED, records.AWAITING_REVIEW, *records.DROPPED),
    # Whoever is under way or awaits review may yet get the whole reward.
    "part": (*records.DROPPED, *records.REFUSED),
}
NO_ANSWER = "Prolific gave no clear answer when this was sent."


def propose(lab: Lab, study: Study, progress: Progress) -> Proposal:
    with open_api(lab) as api:
        listing, checked = review(lab, study, api, progress)
    owed = [
        (each, _why_held(each, listing)) for each in checked if each.payment.state == State.OWED
    ]
    due = [each for each, reason in owed if reason is None]
    amount = sum(each.payment.amount for each in due)
    tables = [
        Table(
            "Held back",
            ("Participant", "Amount", "Why"),
            [(each.payment.pseudonym, total([each.payment]), why) for each, why in owed if why],
        ),
        Table("To pay", ("Participant", "For", "Amount"), [_row(each) for each in due]),
    ]
    figures = {"payments": len(due), "amount": amount, "held": len(owed) - len(due)}
    if not due:
        return Proposal("Pay through Prolific", ["Nothing is due."], tables, figures)
    with_fees = round(amount * listing.cost / max(1, listing.reward * listing.places))
    lines = [
        f"{counted(len(due), 'payment')}: {study.money(amount)}, or about "
        f"{study.money(with_fees)} with fees. Prolific shows none of them as paid.",
        read_budget(lab, study).outlook(with_fees),
    ]

    def carry_out(actor: str) -> str:
        return _pay(lab, study, listing, due, actor)

    button = f"Pay {study.money(amount)}"
    return Proposal("Pay through Prolific", lines, tables, figures, button, carry_out)


def _row(due: Checked) -> tuple[str, str, str]:
    return due.payment.pseudonym, due.payment.title, total([due.payment])


def _why_held(owed: Checked, listing: Listing) -> str | None:
    if owed.payment.currency != listing.currency:
        return f"Prolific would pay it in {listing.currency}."
    if owed.submission is None:
        return "They have no submission in this study on Prolific."
    if owed.submission.status not in PAYABLE[owed.payment.kind]:
        return f"Their submission is {owed.submission.status.lower()} on Prolific."
    return None


def _pay(lab: Lab, study: Study, listing: Listing, due: Sequence[Checked], actor: str) -> str:
    with open_api(lab) as api:
        quoted = [(batch, _quote(api, listing, batch)) for batch in _batches(due)]
        cost = sum(quote.total_amount for _, quote in quoted)
        read_budget(lab, study).require(cost)
        sent = 0
        for batch, quote in quoted:
            try:
                _send(lab, study, api, listing, batch, quote, actor)
            except InputError as error:
                if not sent:
                    raise
                earlier = f"Before that, {counted(sent, 'payment')} went through."
                raise InputError(f"{error} {earlier}") from error
            sent += len(batch)
    amount = total(each.payment for each in due)
    return f"Prolific took {counted(sent, 'payment')}: {amount}, or {study.money(cost)} with fees."


def _batches(due: Sequence[Checked]) -> Iterator[Sequence[Checked]]:
    """A batch has one kind of payment, and so names each person once."""
    for kind in KINDS:
        alike = [each for each in due if each.payment.kind == kind]
        for start in range(0, len(alike), BATCH_SIZE):
            yield alike[start : start + BATCH_SIZE]


def _quote(api: Api, listing: Listing, batch: Sequence[Checked]) -> records.Quote:
    amounts = {each.submission.id: each.payment.amount for each in batch if each.submission}
    quote = api.quote_bonuses(listing.study_id, amounts)
    meant = sum(each.payment.amount for each in batch)
    # Fees and tax come to well under the amount itself, but may be rounded up for each person.
    if quote.amount != meant or not meant <= quote.total_amount <= 2 * (meant + len(batch)):
        quoted, in_all, ours = (
            money(each, listing.currency) for each in (quote.amount, quote.total_amount, meant)
        )
        raise InputError(
            f"Prolific quoted {quoted} ({in_all} with fees) for payments of {ours}. "
            "Nothing was paid."
        )
    return quote


def _send(
    lab: Lab,
    study: Study,
    api: Api,
    listing: Listing,
    batch: Sequence[Checked],
    quote: records.Quote,
    actor: str,
) -> None:
    def claim(connection: Connection) -> str:
        studies.load_wave(connection, study.wave, lock=True)
        budget = load_budget(connection, study)
        fees = quote.total_amount - quote.amount
        reference = ledger.new_batch(connection, study.wave, "api", actor, fees)
        ledger.move(connection, [each.payment for each in batch], State.SENDING, batch=reference)
        budget.require(quote.total_amount)
        detail = f"{reference}: {counted(len(batch), 'payment')}, {study.money(quote.amount)}"
        audit.record(connection, actor, "payment", "pay", study.wave, detail)
        return reference

    def end(state: State, note: str = "") -> None:
        lab.database.write(lambda connection: ledger.end_batch(connection, reference, state, note))

    remote = api.study(listing.study_id)
    if notice_other_copies(lab, study, remote):
        raise ChangedError
    deadline = now() + CLAIM_LASTS
    reference = lab.database.write(claim)
    try:
        name = f"{STAMP.sub('', remote.internal_name)[:200]} [last paid {reference}]"
        api.change_study(listing.study_id, {"internal_name": name.strip()})
        if now() > deadline:
            raise InputError("Getting ready to pay took too long.")
    except InputError as error:
        end(State.OWED)
        raise InputError(f"{error} This batch was not sent, and is still owed.") from error
    try:
        api.pay_bonuses(quote)
    except (RefusedError, UnreachableError) as error:
        end(State.OWED)
        raise InputError(f"{error} This batch was not paid, and is still owed.") from error
    except InputError as error:
        end(State.UNKNOWN, NO_ANSWER)
        raise InputError(
            f"{error} It may have made {counted(len(batch), 'payment')}, now marked unknown. "
            "Do not pay by hand: reconcile in a few minutes."
        ) from error
    end(State.SENT)
