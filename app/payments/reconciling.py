"""Payments that may or may not have been made: the evidence, and a person's word on them."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.payments import accrual
from app.payments.paying import find_payee, payment_table, uses_api
from app.payments.prolific.evidence import describe_others, is_on_prolific, review
from app.payments.settlement import total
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


def reconcile(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    """Record what Prolific shows as paid, and list what is still in doubt."""
    unknown, others = _unknown(lab, study, progress)
    lines = [
        f"{counted(len(unknown), 'payment')} may or may not have been paid. Look in the "
        "service's own records, and then say which."
        if unknown
        else "No payment is in doubt."
    ]
    return Proposal(
        "Reconcile payments", lines, [_table(unknown, others)], {"unknown": len(unknown)}
    )


def propose_decision(
    lab: Lab,
    study: Study,
    who: Sequence[str],
    paid: bool,
    kind: str | None = None,
    progress: Progress = quietly,
) -> Proposal:
    """Say whether unknown payments were made: these people's, or with nobody named, all."""
    named = {find_payee(lab, study, each).id for each in who}
    if paid:
        accrual.bring_up_to_date(lab)
    unknown, others = (_load_unknown(lab, study), {}) if paid else _unknown(lab, study, progress)
    chosen = [payment for payment in unknown if not named or payment.participant_id in named]
    chosen = [payment for payment in chosen if kind in (None, payment.kind)]
    title = "Mark as paid" if paid else "Mark as not paid"
    # Another amount may be this very payment, as it stood in the time that a restore lost.
    suspect = [payment for payment in chosen if not named and others.get(payment.id)]
    left_out = _table(suspect, others, "Left out: decide these one by one")
    if not (chosen := [payment for payment in chosen if named or not others.get(payment.id)]):
        return Proposal(title, ["No such payment is in doubt."] * (not suspect), [left_out])
    if not paid and uses_api(lab, study):
        _require_lag_over([each for each in chosen if is_on_prolific(lab, each)], others)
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
        [_table(chosen, others), left_out],
        {"payments": len(chosen), "amount": sum(payment.amount for payment in chosen)},
        title,
        lambda actor: lab.database.write(lambda connection: decide(connection, actor)),
    )


def _table(
    payments: Sequence[Payment], others: dict[int, list[int]], caption: str = "In doubt"
) -> Table:
    noted = [
        each._replace(note=describe_others(each, amounts))
        if (amounts := others.get(each.id))
        else each
        for each in payments
    ]
    return payment_table(noted, caption)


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
