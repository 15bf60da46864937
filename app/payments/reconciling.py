"""Payments that may or may not have been made: the evidence, and a person's word on them."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import summary
from app.payments import accrual, tables
from app.payments.adjusting import chosen, subject
from app.payments.paying import uses_api
from app.payments.prolific.evidence import AWAITED, describe_others, is_on_prolific, review
from app.proposal import Proposal, Table
from app.recruiters.prolific.api import open_api
from app.storage import audit, ledger
from app.storage.ledger import Payment, State
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress, quietly

LAG = timedelta(hours=1)
"""Prolific shows a bonus “in the following minutes”. Before this long, no sign proves nothing."""

Others = dict[int, list[int]]
"""By payment, the bonuses that Prolific shows for its owner and the ledger does not."""


def reconcile(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    """Record what Prolific shows as paid, and list what is still in doubt."""
    known = {payment.id for payment in chosen(lab, study, [], None, State.PAID)}
    others = _check(lab, study, progress)
    news = [each for each in chosen(lab, study, [], None, State.PAID) if each.id not in known]
    unknown = chosen(lab, study, [], None, State.UNKNOWN)
    lines = [f"Prolific now shows {summary(news)} as paid."] if news else []
    lines += [
        f"{counted(len(unknown), 'payment')} may or may not have been paid. Look in the "
        "records of what you paid, and then say which with `pawlab pay decide`."
        if unknown
        else "No payment is in doubt."
    ]
    if sent := chosen(lab, study, [], None, State.SENT):
        lines.append(f"Prolific took {summary(sent)} that it does not show yet.")
    with lab.database.read() as connection:
        doubtful = {each.wave for each in ledger.sums(connection) if each.state == State.UNKNOWN}
    lines += tables.elsewhere(study, doubtful, "payments in doubt")
    figures = {"unknown": len(unknown)}
    return Proposal("Reconcile payments", lines, [_table(unknown, others, "In doubt")], figures)


def propose_paid(lab: Lab, study: Study, who: Sequence[str], kind: str | None = None) -> Proposal:
    """Close what is in doubt. For someone who is named, also what was paid in another way."""
    title = "Mark as paid"
    states = (State.UNKNOWN, State.OWED) if who else (State.UNKNOWN,)
    found = chosen(lab, study, who, kind, *states)
    # So that a word on one payment in doubt does not write off the same person's other debts.
    doubted = {each.participant_id for each in found if each.state == State.UNKNOWN}
    found = [p for p in found if p.state == State.UNKNOWN or p.participant_id not in doubted]
    if not found:
        return Proposal(title, ["No such payment is open." if who else "No payment is in doubt."])

    def decide(connection: Connection, actor: str) -> str:
        unsent = [each for each in found if each.state == State.OWED]
        closing = {"decided_by": actor, "changed_at": now()}
        ledger.move(connection, unsent, State.PAID, **closing, batch=None)
        ledger.move(connection, [p for p in found if p not in unsent], State.PAID, **closing)
        audit.record(connection, actor, "payment", title.lower(), subject(found), summary(found))
        return f"Marked {summary(found)} as paid."

    return Proposal(
        title,
        [f"Pawlab will count {summary(found)} as made, and not as owed."],
        [tables.with_notes(found, "To mark")],
        tables.figures(found),
        title,
        lambda actor: lab.database.write(lambda connection: decide(connection, actor)),
    )


def propose_unpaid(
    lab: Lab,
    study: Study,
    who: Sequence[str],
    kind: str | None = None,
    progress: Progress = quietly,
) -> Proposal:
    """Say that payments in doubt were not made: these people's, or with nobody named, all."""
    title = "Mark as not paid"
    others = _check(lab, study, progress)
    found = chosen(lab, study, who, kind, State.UNKNOWN)
    # Another amount may be this very payment, as it stood in the time that a restore lost.
    suspect = [payment for payment in found if not who and others.get(payment.id)]
    left_out = _table(suspect, others, "Left out: decide these one by one")
    if not (found := [payment for payment in found if who or not others.get(payment.id)]):
        return Proposal(title, ["No such payment is in doubt."] * (not suspect), [left_out])
    if uses_api(lab, study):
        _require_lag_over([each for each in found if is_on_prolific(lab, each)], others)

    def decide(connection: Connection, actor: str) -> str:
        accrual.catch_up(connection)
        ledger.move(connection, [each for each in found if not others.get(each.id)], State.OWED)
        for each in (each for each in found if others.get(each.id)):
            ledger.move(connection, [each], State.OWED, unrelated=each.unrelated + others[each.id])
        audit.record(connection, actor, "payment", title.lower(), subject(found), summary(found))
        return f"Marked {summary(found)} as owed."

    return Proposal(
        title,
        [f"Pawlab will count {summary(found)} as owed. Any that did go out will be paid twice."],
        [_table(found, others, "In doubt"), left_out],
        tables.figures(found),
        title,
        lambda actor: lab.database.write(lambda connection: decide(connection, actor)),
    )


def _table(payments: Sequence[Payment], others: Others, caption: str) -> Table:
    noted = [
        each._replace(note=describe_others(each, amounts))
        if (amounts := others.get(each.id))
        else each
        for each in payments
    ]
    return tables.with_notes(noted, caption)


def _check(lab: Lab, study: Study, progress: Progress) -> Others:
    if not uses_api(lab, study):
        return {}
    with open_api(lab) as api:
        _, checked = review(lab, study, api, progress, (*AWAITED, State.OWED))
    return {c.payment.id: c.other_bonuses for c in checked if c.payment.state == State.UNKNOWN}


def _require_lag_over(payments: Sequence[Payment], checked: Others) -> None:
    if not payments:
        return
    ready = max(payment.changed_at for payment in payments) + LAG
    if ready > now() or any(payment.id not in checked for payment in payments):
        raise InputError(
            "Prolific's records lag, so it is too soon to be sure that this was not paid. "
            f"Try again after {ready + timedelta(minutes=1):%H:%M} UTC."
        )
