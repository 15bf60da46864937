"""The Payments page: what is owed, what is in doubt, and the ledger."""

from collections.abc import Callable
from functools import partial

from flask import Blueprint, Response, render_template
from sqlalchemy import Connection

from app.admin.access.guard import actor
from app.admin.money.proposals import Propose, chosen_study, field, named, offer_tasks, wave_names
from app.admin.paging import PAGE_SIZE, Paging, wanted_page
from app.admin.threads import read_aside
from app.lab import Lab, current_lab
from app.money import cents, total
from app.payments import accrual, adjusting, budget, paying, reconciling, sheets
from app.proposal import Proposal
from app.storage import ledger
from app.storage.ledger import UNSETTLED, State
from app.study.schema import Study

GROUPS = {
    "Owed": (State.OWED,),
    "On a sheet": (State.ON_SHEET,),
    "On its way": (State.SENDING, State.SENT),
    "In doubt": (State.UNKNOWN,),
    "Paid": (State.PAID,),
}

blueprint = Blueprint("payments", __name__, url_prefix="/payments")


def _for_named(propose: Callable[[Lab, Study, list[str], str | None], Proposal]) -> Propose:
    return lambda lab, study: propose(lab, study, named(), field("kind") or None)


TASKS: dict[str, Propose] = {
    "pay": paying.propose_payment,
    "reconcile": reconciling.reconcile,
    "paid": _for_named(reconciling.propose_paid),
    "unpaid": _for_named(reconciling.propose_unpaid),
    **{f"sheet {each}": partial(sheets.propose_closing, verdict=each) for each in sheets.CLOSINGS},
    "part": lambda lab, study: adjusting.propose_part_payment(
        lab, study, field("who"), field("amount")
    ),
    "cancel": lambda lab, study: adjusting.propose_cancelling(
        lab, study, [field("who")], field("kind") or None
    ),
    "undo": _for_named(adjusting.propose_undo),
    "cap": lambda lab, study: budget.propose_cap(lab, study, field("amount")),
}
offer_tasks(blueprint, TASKS)


@blueprint.get("")
def show() -> str:
    lab, study, page = current_lab(), chosen_study(), wanted_page()
    accrual.bring_up_to_date(lab)

    def gather(connection: Connection) -> dict[str, object]:
        everywhere = ledger.sums(connection)
        sums = [each for each in everywhere if each.wave == study.wave]
        paging = Paging(sum(each.payments for each in sums), page)
        return {
            "groups": {
                name: [each for each in sums if each.state in states]
                for name, states in GROUPS.items()
            },
            "unsettled_waves": {each.wave for each in everywhere if each.state in UNSETTLED},
            "budget": budget.load_budget(connection, study),
            "can_undo": ledger.has_decisions(connection, study.wave),
            "paging": paging,
            "payments": ledger.one_page(connection, study.wave, paging.offset, PAGE_SIZE),
        }

    return render_template(
        "admin/payments.html",
        study=study,
        waves=wave_names(),
        total=partial(total, currency=study.pay.currency),
        cents=cents,
        uses_api=paying.uses_api(lab, study),
        sheet=sheets.find_open(lab, study),
        **read_aside(lab.database, gather),
    )


@blueprint.post("/sheet")
def download() -> Response:
    sheet = sheets.hand_out(current_lab(), chosen_study(), actor(), again=bool(field("again")))
    attachment = {"Content-Disposition": f'attachment; filename="{sheet.file_name}"'}
    return Response(sheet.text, mimetype="text/csv", headers=attachment)
