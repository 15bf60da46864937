"""Paying what is due, and adding or cancelling a payment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import cents, read_amount
from app.payments import accrual, sheets
from app.payments.prolific import sending
from app.payments.prolific.evidence import is_on_prolific
from app.payments.settlement import total
from app.proposal import Proposal, Table
from app.recruiters import recruiter_of
from app.recruiters.prolific.api import has_token
from app.storage import audit, ledger, listings, payees
from app.storage.ledger import Payment, State
from app.storage.payees import Payee
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress, quietly

MOST_WITHOUT_A_REWARD = 2000
"""In cents: the largest part payment in a study that states no reward."""


def uses_api(lab: Lab, study: Study) -> bool:
    """A wave that has a study on Prolific never falls back on a sheet, which checks nothing."""
    with lab.database.read() as connection:
        listed = listings.find(connection, study.wave) is not None
    return listed or (study.recruiter == "prolific" and has_token(lab))


def propose_payment(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    """Pay all that is due: through Prolific's API if the wave uses it, or else by a sheet."""
    _refuse_if_simulated(lab)
    proposal = _propose_payment(lab, study, progress)
    with lab.database.read() as connection:
        spent = ledger.in_wave(connection, study.wave, *ledger.SPENT)
    lines = list(proposal.lines)
    if unsure := [each for each in spent if each.state in (State.SENDING, State.UNKNOWN)]:
        lines.append(
            f"Left out, as perhaps paid already: {counted(len(unsure), 'payment')} "
            f"({total(unsure)}). Reconcile payments to settle that."
        )
    if short := ", ".join(f"{p.pseudonym} ({total([p])})" for p in _short(lab, study, spent)):
        lines.append(
            f"Finished after a part payment, and so given no completion code: {short}. "
            "Pay the rest of the reward by hand, once."
        )
    return replace(proposal, lines=lines, figures={**proposal.figures, "unknown": len(unsure)})


def _short(lab: Lab, study: Study, payments: Sequence[Payment]) -> Iterator[Payment]:
    """Part payments that stand in for a greater reward. Reconciling finds those on Prolific."""
    for payment in filter(sheets.is_overtaken, payments):
        theirs = lab.study_version(payment.study_version)
        if (
            payment.state == State.PAID
            and recruiter_of(lab, theirs).pays_for_code
            and payment.amount != cents(theirs.pay.reward or 0)
            and not (is_on_prolific(lab, payment) and uses_api(lab, study))
        ):
            yield payment


def _propose_payment(lab: Lab, study: Study, progress: Progress) -> Proposal:
    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        owed = ledger.in_wave(connection, study.wave, State.OWED)
    if not uses_api(lab, study):
        return sheets.propose(lab, study, owed)
    by_hand = [payment for payment in owed if not is_on_prolific(lab, payment)]
    if any(sheets.why_held(lab, payment) is None for payment in by_hand):
        return sheets.propose(lab, study, by_hand)
    return sending.propose(lab, study, progress)


def propose_part_payment(lab: Lab, study: Study, who: str, typed_amount: str) -> Proposal:
    """A person can have one part payment, so a double click cannot add two."""
    _refuse_if_simulated(lab)
    person = find_payee(lab, study, who)
    theirs = lab.study_version(person.study_version)
    amount = read_amount(typed_amount, theirs.pay.currency)
    most = cents(theirs.pay.reward or 0) or MOST_WITHOUT_A_REWARD
    if not 0 < amount <= most:
        raise InputError(f"A part payment is from {theirs.money(1)} to {theirs.money(most)}.")
    # Only Prolific can say that someone who finished did not get the reward.
    if person.finished and not uses_api(lab, study):
        raise InputError(f"{person.pseudonym} finished, and gets the whole reward.")
    if person.erased_at:
        raise InputError(f"{person.pseudonym} has been erased, and can no longer be paid.")
    entry = accrual.Entry(person.id, "part", amount, theirs.pay.currency)

    def require_none(connection: Connection) -> None:
        for payment in ledger.in_states(connection, set(State) - {State.CANCELLED}, person.id):
            if payment.kind == "part":
                raise InputError(
                    f"{person.pseudonym} already has a part payment of {total([payment])} "
                    f"({payment.state})."
                )

    def add(connection: Connection, actor: str) -> str:
        require_none(connection)
        ledger.remove_cancelled(connection, person.id, "part")
        accrual.enter(connection, [entry])
        audit.record(connection, actor, "payment", "add part", person.pseudonym, total([entry]))
        return f"Added {total([entry])} for {person.pseudonym}. Paying is a separate step."

    with lab.database.read() as connection:
        require_none(connection)
    return Proposal(
        "Add a part payment",
        [
            f"{person.pseudonym} (stage: {person.stage}) will be owed {total([entry])}.",
            "Once it is paid, finishing no longer gives them a completion code.",
        ],
        figures={"amount": amount},
        button=f"Add {total([entry])}",
        carry_out=lambda actor: lab.database.write(lambda connection: add(connection, actor)),
    )


def propose_cancelling(lab: Lab, study: Study, who: str, kind: str | None = None) -> Proposal:
    """Write off what someone is owed."""
    accrual.bring_up_to_date(lab)
    person = find_payee(lab, study, who)
    with lab.database.read() as connection:
        owed = ledger.in_states(connection, [State.OWED], person.id)
    if not (owed := [payment for payment in owed if kind in (None, payment.kind)]):
        return Proposal("Cancel a payment", [f"{person.pseudonym} is owed nothing."])

    def cancel(connection: Connection, actor: str) -> str:
        ledger.move(connection, owed, State.CANCELLED, note=f"By {actor}.")
        audit.record(connection, actor, "payment", "cancel", person.pseudonym, total(owed))
        return f"Cancelled {total(owed)} for {person.pseudonym}."

    return Proposal(
        "Cancel a payment",
        [f"Pawlab will not pay {person.pseudonym} this. A bonus cannot be brought back."],
        [payment_table(owed, "To cancel")],
        button=f"Cancel {total(owed)}",
        carry_out=lambda actor: lab.database.write(lambda connection: cancel(connection, actor)),
    )


def find_payee(lab: Lab, study: Study, who: str) -> Payee:
    """By pseudonym or recruiter ID. No message repeats what was typed, which may be an ID."""
    person = None
    if who.strip() and who.isprintable():
        with lab.database.read() as connection:
            person = payees.find(connection, who.strip().lower(), lab.id_hash(who))
    if person is None:
        raise InputError("No participant has that pseudonym or ID.")
    if person.is_test:
        raise InputError(f"{person.pseudonym} is a test, and tests are never paid.")
    if person.wave != study.wave:
        raise InputError(f"{person.pseudonym} is in wave {person.wave}. Choose that wave.")
    return person


def _refuse_if_simulated(lab: Lab) -> None:
    if lab.simulated:
        raise InputError("This study's participants are simulated, and are never paid.")


def payment_table(payments: Sequence[Payment], caption: str) -> Table:
    rows = [
        (each.pseudonym, each.title, total([each]), f"{each.changed_at:%d %b %H:%M} UTC", each.note)
        for each in payments
    ]
    return Table(caption, ("Participant", "For", "Amount", "Since", "Note"), rows)
