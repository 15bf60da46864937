"""What a researcher can do with the ledger, from the dashboard or the command line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.payments import accrual, sending, sheets
from app.payments.evidence import describe_others, review
from app.payments.money import cents, read_amount
from app.payments.proposal import Progress, Proposal, Table, quietly
from app.payments.settlement import total
from app.recruiters.prolific.api import has_token, open_api
from app.storage import audit, ledger, listings, payees
from app.storage.ledger import Payment, State
from app.storage.payees import Payee
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError

LAG = timedelta(hours=1)
"""Prolific shows a bonus “in the following minutes”. Before this long, no sign proves nothing."""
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
            and lab.recruiter(theirs).pays_for_code
            and payment.amount != cents(theirs.pay.reward or 0)
            and not (_is_on_prolific(lab, payment) and uses_api(lab, study))
        ):
            yield payment


def _propose_payment(lab: Lab, study: Study, progress: Progress) -> Proposal:
    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        owed = ledger.in_wave(connection, study.wave, State.OWED)
    if not uses_api(lab, study):
        return sheets.propose(lab, study, owed)
    by_hand = [payment for payment in owed if not _is_on_prolific(lab, payment)]
    if any(sheets.why_held(lab, payment) is None for payment in by_hand):
        return sheets.propose(lab, study, by_hand)
    return sending.propose(lab, study, progress)


def reconcile(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    """Record what Prolific shows as paid, and list what is still in doubt."""
    unknown, others = _unknown(lab, study, progress)
    lines = [
        f"{counted(len(unknown), 'payment')} may or may not have been paid. Look in the "
        "service's own records, and then say which."
        if unknown
        else "No payment is in doubt."
    ]
    table = _table(unknown, others=others)
    return Proposal("Reconcile payments", lines, [table], {"unknown": len(unknown)})


def propose_decision(
    lab: Lab,
    study: Study,
    who: Sequence[str],
    paid: bool,
    kind: str | None = None,
    progress: Progress = quietly,
) -> Proposal:
    """Say whether unknown payments were made: these people's, or with nobody named, all."""
    named = {_find(lab, study, each).id for each in who}
    if paid:
        accrual.bring_up_to_date(lab)
    unknown, others = (_load_unknown(lab, study), {}) if paid else _unknown(lab, study, progress)
    chosen = [payment for payment in unknown if not named or payment.participant_id in named]
    chosen = [payment for payment in chosen if kind in (None, payment.kind)]
    title = "Mark as paid" if paid else "Mark as not paid"
    # Another amount may be this very payment, as it stood in the time that a restore lost.
    suspect = [] if named else [payment for payment in chosen if others.get(payment.id)]
    left_out = _table(suspect, "Left out: decide these one by one", others)
    if not (chosen := [payment for payment in chosen if payment not in suspect]):
        return Proposal(title, ["No such payment is in doubt."] * (not suspect), [left_out])
    if not paid and uses_api(lab, study):
        _require_lag_over([each for each in chosen if _is_on_prolific(lab, each)], others)
    content = f"{counted(len(chosen), 'payment')} ({total(chosen)})"

    def decide(connection: Connection, actor: str) -> str:
        state, note = (State.PAID, f"So said {actor}.") if paid else (State.OWED, "")
        ledger.move(connection, [p for p in chosen if not others.get(p.id)], state, note=note)
        for payment in (each for each in chosen if others.get(each.id)):
            unrelated = payment.unrelated + others[payment.id]
            ledger.move(connection, [payment], state, note=note, unrelated=unrelated)
        subject = chosen[0].pseudonym if len(chosen) == 1 else study.wave
        audit.record(connection, actor, "payment", title.lower(), subject, content)
        return f"Marked {content} as {'paid' if paid else 'owed'}."

    effect = (
        f"Pawlab will never pay {content}."
        if paid
        else f"Pawlab will count {content} as owed. Any that did go out will be paid twice."
    )
    return Proposal(
        title,
        [effect],
        [_table(chosen, others=others), left_out],
        {"payments": len(chosen), "amount": sum(payment.amount for payment in chosen)},
        title,
        lambda actor: lab.database.write(lambda connection: decide(connection, actor)),
    )


def propose_part_payment(lab: Lab, study: Study, who: str, typed_amount: str) -> Proposal:
    """A person can have one part payment, so a double click cannot add two."""
    _refuse_if_simulated(lab)
    person = _find(lab, study, who)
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
    person = _find(lab, study, who)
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
        [_table(owed, "To cancel")],
        button=f"Cancel {total(owed)}",
        carry_out=lambda actor: lab.database.write(lambda connection: cancel(connection, actor)),
    )


def _unknown(
    lab: Lab, study: Study, progress: Progress
) -> tuple[list[Payment], dict[int, list[int]]]:
    """The unknown payments, and the other bonuses that Prolific shows for each one's owner."""
    accrual.bring_up_to_date(lab)
    if not uses_api(lab, study):
        return _load_unknown(lab, study), {}
    with open_api(lab) as api:
        _, checked = review(lab, study, api, progress)
    others = {
        each.payment.id: each.other_bonuses
        for each in checked
        if each.payment.state == State.UNKNOWN
    }
    return _load_unknown(lab, study), others


def _load_unknown(lab: Lab, study: Study) -> list[Payment]:
    with lab.database.read() as connection:
        return ledger.in_wave(connection, study.wave, State.UNKNOWN)


def _require_lag_over(payments: Sequence[Payment], checked: dict[int, list[int]]) -> None:
    if not payments:
        return
    ready = max(payment.changed_at for payment in payments) + LAG
    if ready > now() or any(payment.id not in checked for payment in payments):
        raise InputError(
            "Prolific's records lag, so it is too soon to be sure that this was not paid. "
            f"Reconcile again after {ready + timedelta(minutes=1):%H:%M} UTC."
        )


def _is_on_prolific(lab: Lab, payment: Payment) -> bool:
    return lab.study_version(payment.study_version).recruiter == "prolific"


def _find(lab: Lab, study: Study, who: str) -> Payee:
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


def _table(
    payments: Sequence[Payment],
    caption: str = "In doubt",
    others: Mapping[int, list[int]] | None = None,
) -> Table:
    def note(payment: Payment) -> str:
        amounts = (others or {}).get(payment.id)
        return describe_others(payment, amounts) if amounts else payment.note

    rows = [
        (
            each.pseudonym,
            each.title,
            total([each]),
            f"{each.changed_at:%d %b %H:%M} UTC",
            note(each),
        )
        for each in payments
    ]
    return Table(caption, ("Participant", "For", "Amount", "Since", "Note"), rows)
