"""Paying by hand. A payment goes onto one sheet, and stays there until that sheet is closed."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.payments.budget import load_budget, read_budget
from app.payments.settlement import total
from app.proposal import Proposal, Table
from app.recruiters import recruiter_of
from app.recruiters.base import Recruiter
from app.storage import audit, ledger, studies
from app.storage.ledger import Batch, ChangedError, Payment, State
from app.storage.people import Stage
from app.study.schema import Study
from teaching.errors import InputError

TITLE = "Make a payment sheet"


class Closing(NamedTuple):
    state: State
    button: str
    effect: str
    note: str = ""


CLOSINGS = {
    "paid": Closing(State.PAID, "It has been paid", "Its payments will be marked paid."),
    "unpaid": Closing(
        State.OWED,
        "None of it was paid",
        "Its payments will be owed again. Delete every copy of it first: "
        "anyone who was paid from it would be paid twice.",
    ),
    "partly": Closing(
        State.UNKNOWN,
        "Decide one by one",
        "Its payments will be in doubt, until you say of each whether it was made.",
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
        number = counted(len(self.payments), "payment")
        return f"Sheet {self.batch.reference} ({number}, {total(self.payments)})"

    @property
    def text(self) -> str:
        rows = filter(None, map(self.recruiter.sheet_row, self.payments))
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(filter(None, [self.recruiter.sheet_header]))
        writer.writerows(rows)
        return file.getvalue()


def find_open(lab: Lab, study: Study) -> Sheet | None:
    with lab.database.read() as connection:
        payments = ledger.in_wave(connection, study.wave, State.ON_SHEET)
        batch = ledger.find_batch(connection, payments[0].batch or "") if payments else None
    return Sheet(batch, payments, _recruiter(lab, payments[0])) if batch else None


def why_held(lab: Lab, payment: Payment) -> str | None:
    if _recruiter(lab, payment).sheet_row(payment) is None:
        return "Their ID has been removed."
    if is_overtaken(payment):
        return "They have finished since. If they saw no completion code, send their resume link."
    return None


def is_overtaken(payment: Payment) -> bool:
    return payment.kind == "part" and payment.stage == Stage.COMPLETE


def propose(lab: Lab, study: Study, owed: Sequence[Payment]) -> Proposal:
    if sheet := find_open(lab, study):
        return Proposal(
            TITLE, [f"{sheet.summary} is still open. Close it before you make another."]
        )
    reasons = [(payment, why_held(lab, payment)) for payment in owed]
    free = [payment for payment, reason in reasons if reason is None]
    # One sheet goes to one service, in one currency.
    due = [each for each in free if _destination(lab, each) == _destination(lab, free[0])]
    amount = sum(payment.amount for payment in due)
    held = [(each.pseudonym, total([each]), reason) for each, reason in reasons if reason]
    listed = [(each.pseudonym, each.title, total([each])) for each in due]
    tables = [
        Table("Held back", ("Participant", "Amount", "Why"), held),
        Table("To pay", ("Participant", "For", "Amount"), listed),
    ]
    figures = {"payments": len(due), "amount": amount, "held": len(held)}
    if not due:
        return Proposal(TITLE, ["Nothing is due."], tables, figures)
    content = f"{counted(len(due), 'payment')}, {total(due)}"

    def issue(connection: Connection, actor: str) -> str:
        studies.load_wave(connection, study.wave, lock=True)
        if ledger.in_wave(connection, study.wave, State.ON_SHEET):
            raise ChangedError
        load_budget(connection, study).require(amount)
        reference = ledger.new_batch(connection, study.wave, "sheet", actor)
        ledger.move(connection, due, State.ON_SHEET, batch=reference)
        audit.record(connection, actor, "payment", "sheet", study.wave, f"{reference}: {content}")
        return f"Sheet {reference} is ready: {content}. Close it once you have paid it."

    lines = [
        f"The sheet holds {content}. {_recruiter(lab, due[0]).sheet_advice}",
        read_budget(lab, study).outlook(amount),
    ]
    if len(due) < len(free):
        lines.append("Payments for another service or currency go on the next sheet.")
    return Proposal(
        TITLE,
        lines,
        tables,
        figures,
        f"Make the sheet for {total(due)}",
        lambda actor: lab.database.write(lambda connection: issue(connection, actor)),
    )


def hand_out(lab: Lab, study: Study, actor: str, *, again: bool) -> Sheet:
    """The open sheet. A second copy could be paid a second time, so it has to be asked for."""
    sheet = _require_open(lab, study)
    if sheet.batch.downloads and not again:
        raise InputError(
            f"{sheet.summary} has been downloaded already, and whoever has it may have paid it. "
            "Ask for another copy only if you know that nobody has."
        )
    if not sheet.batch.downloads and (done := next(filter(is_overtaken, sheet.payments), None)):
        raise InputError(
            f"{done.pseudonym} has finished since this sheet gave them a part payment. "
            "Close it as not paid, and make another."
        )

    def record(connection: Connection) -> None:
        ledger.count_download(connection, sheet.batch)
        if ledger.in_wave(connection, study.wave, State.ON_SHEET) != sheet.payments:
            raise ChangedError
        audit.record(connection, actor, "payment", "download", study.wave, sheet.batch.reference)

    lab.database.write(record)
    return sheet


def propose_closing(lab: Lab, study: Study, verdict: str) -> Proposal:
    sheet, closing = _require_open(lab, study), CLOSINGS[verdict]

    def close(connection: Connection, actor: str) -> str:
        ledger.move(connection, sheet.payments, closing.state, note=closing.note)
        audit.record(connection, actor, "payment", f"sheet {verdict}", study.wave, sheet.summary)
        return f"{sheet.summary} is closed. Its payments are now {closing.state}."

    return Proposal(
        "Close the sheet",
        [f"{sheet.summary} can then never be downloaded again.", closing.effect],
        button=closing.button,
        carry_out=lambda actor: lab.database.write(lambda connection: close(connection, actor)),
    )


def _require_open(lab: Lab, study: Study) -> Sheet:
    if not (sheet := find_open(lab, study)):
        raise InputError(f"Wave {study.wave} has no open sheet.")
    return sheet


def _recruiter(lab: Lab, payment: Payment) -> Recruiter:
    return recruiter_of(lab, lab.study_version(payment.study_version))


def _destination(lab: Lab, payment: Payment) -> tuple[str, str]:
    return _recruiter(lab, payment).name, payment.currency
