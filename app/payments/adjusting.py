"""A researcher's changes to the ledger: adding a part payment, cancelling, and undoing a slip."""

from collections.abc import Sequence

from sqlalchemy import Connection

from app.lab import Lab
from app.money import cents, read_amount, summary, total
from app.payments import accrual, tables
from app.payments.paying import refuse_if_simulated, uses_api
from app.payments.prolific import rewards
from app.proposal import Proposal
from app.storage import audit, ledger, payees
from app.storage.ledger import ChangedError, Payment, State
from app.storage.payees import Payee
from app.study.schema import Study
from teaching.errors import InputError

MOST_WITHOUT_A_REWARD = 2000
"""In cents: the largest part payment in a study that states no reward."""


def propose_part_payment(lab: Lab, study: Study, who: str, typed_amount: str) -> Proposal:
    """Add a part payment, or for a finisher whom the service does not pay, set what they get."""
    refuse_if_simulated(lab)
    accrual.bring_up_to_date(lab)
    person = find_payee(lab, study, who)
    theirs = lab.study_version(person.study_version)
    amount = read_amount(typed_amount, theirs.pay.currency)
    if person.erased_at:
        raise InputError(f"{person.pseudonym} has been erased, and can no longer be paid.")
    with lab.database.read() as connection:
        before = ledger.of_person(connection, person.id)
    rows = {payment.kind: payment for payment in before}
    kind = "rest" if person.finished or "rest" in rows else "part"
    if person.finished and "rest" not in rows:
        _require_unrewarded(lab, study, person)
    replaceable = (State.CANCELLED, State.OWED) if kind == "rest" else (State.CANCELLED,)
    if (old := rows.get(kind)) and old.state not in replaceable:
        raise InputError(
            f"{person.pseudonym} already has a part payment of {total([old])} ({old.state})."
        )
    had = sum(p.amount for p in before if p.kind == "part" and p.state != State.CANCELLED)
    most = cents(theirs.pay.reward) - had if theirs.pay.reward else MOST_WITHOUT_A_REWARD
    if not 0 < amount <= most:
        raise InputError(f"A part payment is from {theirs.money(1)} to {theirs.money(most)}.")
    entry = accrual.Entry(person.id, kind, amount, theirs.pay.currency)

    def add(connection: Connection, actor: str) -> str:
        if ledger.of_person(connection, person.id) != before:
            raise ChangedError
        if old and old.state == State.OWED:
            ledger.move(connection, [old], State.OWED, amount=amount)
        else:
            ledger.remove(connection, [old] if old else [])
            accrual.enter(connection, [entry])
        audit.record(connection, actor, "payment", "add part", person.pseudonym, total([entry]))
        return f"Added {total([entry])} for {person.pseudonym}. Paying is a separate step."

    effect = (
        "If they finish after it is paid, they get no completion code, and are owed the rest here."
        if kind == "part"
        else "It stands for the rest of their reward, which the service does not pay."
    )
    return Proposal(
        "Add a part payment",
        [f"{person.pseudonym} (stage: {person.stage}) will be owed {total([entry])}.", effect],
        figures={"amount": amount},
        button=f"Add {total([entry])}",
        carry_out=lambda actor: lab.database.write(lambda connection: add(connection, actor)),
    )


def propose_cancelling(
    lab: Lab, study: Study, who: Sequence[str], kind: str | None = None
) -> Proposal:
    """Write off what these people are owed."""
    title = "Cancel payments"
    if not (owed := chosen(lab, study, who, kind, State.OWED)):
        return Proposal(title, ["Nothing is owed to them."])

    lines = [f"Pawlab will not make {summary(owed)}."]
    with_rest = {each.participant_id for each in chosen(lab, study, who, "rest")}
    if any(each.kind == "part" and each.participant_id in with_rest for each in owed):
        lines.append(
            "That part payment has become part of a finisher's reward, and they were given no "
            "code. Without it, they get only the rest."
        )

    def cancel(connection: Connection, actor: str) -> str:
        ledger.move(connection, owed, State.CANCELLED, decided_by=actor, batch=None)
        audit.record(connection, actor, "payment", "cancel", subject(owed), summary(owed))
        return f"Cancelled {summary(owed)}."

    return Proposal(
        title,
        lines,
        [tables.with_notes(owed, "To cancel")],
        tables.figures(owed),
        "Cancel it" if len(owed) == 1 else "Cancel them",
        lambda actor: lab.database.write(lambda connection: cancel(connection, actor)),
    )


def propose_undo(lab: Lab, study: Study, who: Sequence[str], kind: str | None = None) -> Proposal:
    """Take back a “paid” or a cancelling: these people's, or with nobody named, the last one."""
    closed = chosen(lab, study, who, kind, State.PAID, State.CANCELLED)
    said = [payment for payment in closed if payment.decided_by]
    if said and not who:
        last = max(payment.changed_at for payment in said)
        said = [payment for payment in said if payment.changed_at == last]
    if not said:
        return Proposal("Undo", ["Nothing here was marked as paid or cancelled by a person."])
    reward = {p.id: cents(lab.study_version(p.study_version).pay.reward or 0) for p in said}
    with lab.database.read() as connection:
        said = [
            payment
            for payment in said
            if not _is_superseded(connection, payment, reward[payment.id])
        ]
    if not said:
        return Proposal("Undo", ["They now get the whole reward, so it stays cancelled."])

    def undo(connection: Connection, actor: str) -> str:
        if any(_is_superseded(connection, payment, reward[payment.id]) for payment in said):
            raise ChangedError
        ledger.move(connection, said, State.UNKNOWN, note=f"Reopened by {actor}.")
        audit.record(connection, actor, "payment", "undo", subject(said), summary(said))
        return f"Reopened {summary(said)}. Now say of each whether it was paid."

    noted = [each._replace(note=f"Marked {each.state} by {each.decided_by}.") for each in said]
    return Proposal(
        "Undo",
        [f"This puts {summary(said)} in doubt. Whatever you then mark as not paid is owed again."],
        [tables.with_notes(noted, "To reopen")],
        tables.figures(said),
        "Reopen it" if len(said) == 1 else "Reopen them",
        lambda actor: lab.database.write(lambda connection: undo(connection, actor)),
    )


def _is_superseded(connection: Connection, payment: Payment, reward: int) -> bool:
    """A cancelled part payment whose owner has since been given, or owed, the whole reward."""
    if (payment.kind, payment.state) != ("part", State.CANCELLED):
        return False
    theirs = {each.kind: each for each in ledger.of_person(connection, payment.participant_id)}
    if rest := theirs.get("rest"):
        return 0 < reward < payment.amount + rest.amount
    return payees.has_finished(connection, payment.participant_id)


def chosen(
    lab: Lab, study: Study, who: Sequence[str], kind: str | None, *states: State
) -> list[Payment]:
    """These people's payments in these states, or with nobody named, everyone's."""
    named = {find_payee(lab, study, each).id for each in who}
    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        found = ledger.in_wave(connection, study.wave, *states)
    return [p for p in found if kind in (None, p.kind) and (not named or p.participant_id in named)]


def subject(payments: Sequence[Payment]) -> str:
    """Whom an entry in the audit log is about: one person, or else the wave."""
    names = {payment.pseudonym for payment in payments}
    return names.pop() if len(names) == 1 else payments[0].wave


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


def _require_unrewarded(lab: Lab, study: Study, person: Payee) -> None:
    """Only Prolific can say that someone who finished did not get the reward."""
    if not (uses_api(lab, study) and rewards.is_refused(lab, study, person)):
        raise InputError(f"{person.pseudonym} finished, and gets the whole reward.")
