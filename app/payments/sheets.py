"""Paying by hand. A payment goes onto one sheet, and stays there until that sheet is closed."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import summary
from app.payments import accrual, tables
from app.payments.budget import load_budget, read_budget
from app.proposal import Proposal
from app.recruiters import recruiter_of
from app.recruiters.base import Recruiter
from app.storage import audit, batches, ledger, studies
from app.storage.batches import Batch
from app.storage.ledger import ChangedError, Payment, State
from app.study.schema import Study
from teaching.errors import InputError

TITLE = "Make a payment sheet"
NO_AMOUNT = "The study states no reward. Give the amount by adding a part payment for them."
SHOWS_OUTCOMES = (
    "The file shows each bonus, so give it unopened to someone who need not be blind. "
    "The report lists its download."
)


class Closing(NamedTuple):
    state: State
    button: str
    effect: str
    result: str
    note: str = ""


CLOSINGS = {
    "paid": Closing(
        State.PAID,
        "It has been paid",
        "Its payments will be marked paid.",
        "Its payments are now paid.",
    ),
    "unpaid": Closing(
        State.OWED,
        "None of it was paid",
        "Its payments will be owed again. Delete every copy of it first: "
        "anyone who was paid from it would be paid twice.",
        "Whatever is still due is owed again.",
    ),
    "partly": Closing(
        State.UNKNOWN,
        "Decide one by one",
        "Its payments will be in doubt, until you say of each whether it was made.",
        "Its payments are now in doubt.",
        "Its sheet was only partly paid.",
    ),
}


@dataclass(frozen=True)
class Sheet:
    batch: Batch
    payments: list[Payment]
    recruiter: Recruiter

    @property
    def file_name(self) -> str:
        return f"payments-{self.batch.reference}.csv"

    @property
    def summary(self) -> str:
        return f"Sheet {self.batch.reference}: {summary(self.payments)}"

    @property
    def advice(self) -> str:
        return _advice(self.recruiter, self.payments)

    @property
    def text(self) -> str:
        rows = [self.recruiter.sheet_row(payment) for payment in self.payments if payment.amount]
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(filter(None, [self.recruiter.sheet_header, *rows]))
        return file.getvalue()


def find_open(lab: Lab, study: Study) -> Sheet | None:
    with lab.database.read() as connection:
        payments = ledger.in_wave(connection, study.wave, State.ON_SHEET)
        batch = batches.find(connection, payments[0].batch) if payments else None
    return Sheet(batch, payments, _recruiter(lab, payments[0])) if batch else None


def why_held(lab: Lab, payment: Payment) -> str | None:
    if not (payment.amount or payment.hidden):
        return NO_AMOUNT
    if _recruiter(lab, payment).sheet_row(payment) is None:
        return "Their ID has been removed. Pay them when they send it, and mark this as paid."
    return None


def propose(lab: Lab, study: Study, owed: Sequence[Payment]) -> Proposal:
    if sheet := find_open(lab, study):
        return Proposal(TITLE, [f"{sheet.summary} is still open. Close it to make another."])
    reasons = [(payment, why_held(lab, payment)) for payment in owed]
    free = [payment for payment, reason in reasons if reason is None]
    # One sheet goes to one service, in one currency.
    due = [each for each in free if _destination(lab, each) == _destination(lab, free[0])]
    review = tables.review_of(lab, study.wave, TITLE, due, [(p, why) for p, why in reasons if why])
    if not due:
        return review

    def issue(connection: Connection, actor: str) -> str:
        studies.load_wave(connection, study.wave, lock=True)
        if ledger.in_wave(connection, study.wave, State.ON_SHEET):
            raise ChangedError
        load_budget(connection, study).require(tables.sum_of(due))
        reference = batches.start(connection, study.wave, "sheet", actor)
        ledger.move(connection, due, State.ON_SHEET, batch=reference)
        detail = f"{reference}: {summary(due)}"
        audit.record(connection, actor, "payment", "sheet", study.wave, detail)
        return f"Sheet {reference} is ready, with {summary(due)}. Close it once you have paid it."

    lines = [
        f"The sheet holds {summary(due)}. {_advice(_recruiter(lab, due[0]), due)}",
        read_budget(lab, study).outlook(tables.sum_of(due)),
        *review.lines,
        *_perhaps_repeaters(lab, due),
    ]
    if len(due) < len(free):
        lines.append("Payments for another service or currency go on the next sheet.")
    return replace(
        review,
        lines=lines,
        button="Make the sheet",
        carry_out=lambda actor: lab.database.write(lambda connection: issue(connection, actor)),
    )


def hand_out(lab: Lab, study: Study, actor: str, *, again: bool) -> Sheet:
    """The open sheet. A second copy could be paid a second time, so it has to be asked for."""
    sheet = _require_open(lab, study)
    if sheet.batch.downloads and not again:
        raise InputError(
            f"{sheet.summary} has been downloaded already, and whoever has it may have paid it. "
            "Ask for another copy only if you know that nobody has."
        )

    # Erased since the last copy, which nobody has paid.
    erased = [each for each in sheet.payments if sheet.recruiter.sheet_row(each) is None]

    def record(connection: Connection) -> None:
        accrual.catch_up(connection)
        is_as_read = ledger.in_wave(connection, study.wave, State.ON_SHEET) == sheet.payments
        if not (is_as_read and batches.count_download(connection, sheet.batch)):
            raise ChangedError
        ledger.move(connection, erased, State.CANCELLED, note=ledger.ERASED)
        audit.record(connection, actor, "payment", "download", study.wave, sheet.batch.reference)
        if any(payment.hidden for payment in sheet.payments):
            seen = "A payment sheet with each person's bonus was downloaded."
            audit.record(connection, actor, "change", "blind sheet", study.wave, seen, study.wave)

    lab.database.write(record)
    return replace(sheet, payments=[each for each in sheet.payments if each not in erased])


def propose_closing(lab: Lab, study: Study, verdict: str) -> Proposal:
    sheet, closing = _require_open(lab, study), CLOSINGS[verdict]
    if closing.state is not State.OWED and not sheet.batch.downloads:
        raise InputError("Nobody has downloaded this sheet, so nobody can have paid it.")

    def close(connection: Connection, actor: str) -> str:
        accrual.catch_up(connection)
        if batches.find(connection, sheet.batch.reference) != sheet.batch:
            raise ChangedError
        decided_by = actor if closing.state is State.PAID else None
        ledger.move(
            connection, sheet.payments, closing.state, note=closing.note, decided_by=decided_by
        )
        audit.record(connection, actor, "payment", f"sheet {verdict}", study.wave, sheet.summary)
        return f"Sheet {sheet.batch.reference} is closed. {closing.result}"

    return Proposal(
        "Close the sheet",
        [f"{sheet.summary}. Once it is closed, it cannot be downloaded again.", closing.effect],
        button=closing.button,
        carry_out=lambda actor: lab.database.write(lambda connection: close(connection, actor)),
    )


def _perhaps_repeaters(lab: Lab, due: Sequence[Payment]) -> list[str]:
    """A restore forgets whoever joined after its backup, and a sheet checks with nobody."""
    with lab.database.read() as connection:
        restores = accrual.restores(connection)
    lines = []
    for since, at, last_participant in restores:
        if later := {each.participant_id for each in due if each.participant_id > last_participant}:
            span = f"from {since:%d %b %H:%M} to" if since else "before"
            lines.append(
                f"{counted(len(later), 'person', 'people')} here joined after a restore, and may "
                "also have taken part in the time that it lost. Compare the IDs with any sheet "
                f"that you paid {span} {at:%d %b %H:%M} UTC, and cancel what you have paid."
            )
    return lines


def _require_open(lab: Lab, study: Study) -> Sheet:
    accrual.bring_up_to_date(lab)
    if not (sheet := find_open(lab, study)):
        raise InputError(f"Wave {study.wave} has no open sheet. `pawlab pay --confirm` makes one.")
    return sheet


def _advice(recruiter: Recruiter, payments: Sequence[Payment]) -> str:
    is_blind = any(payment.hidden for payment in payments)
    return f"{recruiter.sheet_advice} {SHOWS_OUTCOMES}" if is_blind else recruiter.sheet_advice


def _recruiter(lab: Lab, payment: Payment) -> Recruiter:
    return recruiter_of(lab, lab.study_version(payment.study_version))


def _destination(lab: Lab, payment: Payment) -> tuple[str, str]:
    return _recruiter(lab, payment).name, payment.currency
