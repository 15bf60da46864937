"""Amazon Mechanical Turk's external question, which runs in a frame and ends by posting a form."""

from collections.abc import Mapping
from typing import ClassVar

from app.language import t
from app.money import decimal
from app.recruiters.base import BadLinkError, Ending, Exit, Recruiter
from app.recruiters.parameters import Parameters
from app.storage.identities import RETAKEN, Arrival
from app.storage.ledger import Payment
from app.storage.people import Participant

LIVE, SANDBOX = "https://www.mturk.com", "https://workersandbox.mturk.com"
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
CLOSED = "Amazon closed MTurk for good on 30 September 2026. Choose another `recruiter`."


class MTurk(Recruiter):
    name = "mturk"
    title = "MTurk"
    form_targets = (LIVE, SANDBOX)
    hourly_minimum: ClassVar = {"USD": 0}
    pays_by_id = True
    sheet_header = ("WorkerId", "AssignmentId", "BonusAmount", "Reason")
    sheet_advice = "Its columns are the arguments of MTurk's SendBonus."

    def entry_link(self, join_url: str) -> str:
        return join_url

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        link = Parameters(parameters, self.title)
        assignment = link.required_id("assignmentId")
        if assignment == PREVIEW:
            return Arrival(preview=True)
        worker = link.required_id("workerId")
        site = (link.text("turkSubmitTo") or LIVE).removesuffix("/")
        if site not in self.form_targets:
            raise BadLinkError(
                t(
                    "This link would send your work to a site that is not MTurk. "
                    "Please open the HIT from MTurk again."
                )
            )
        return Arrival(worker, assignment, {"hit": link.optional_id("hitId") or "", "site": site})

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        if ending is not Ending.COMPLETE or person is None:
            return Exit(t("Please return the HIT on MTurk. That does not count against you."))
        code = person.completion_code
        if arrival.session_id is None:
            return Exit(t("Keep this code: it shows that you finished."), code)
        site = SANDBOX if arrival.details.get("site") == SANDBOX else LIVE
        assignment = arrival.details.get(RETAKEN, arrival.session_id)
        # MTurk refuses a form that holds nothing but the assignment.
        fields = {"assignmentId": assignment, "completion_code": code}
        message = t("Submit the HIT to be paid. If that fails, send the researcher this code.")
        return Exit(message, code, t("Submit the HIT"), f"{site}/mturk/externalSubmit", fields)

    def warnings(self) -> list[str]:
        return [CLOSED]

    def sheet_row(self, payment: Payment) -> tuple[str, ...] | None:
        if not (payment.external_id and payment.session_id):
            return None
        assignment = (payment.details or {}).get(RETAKEN, payment.session_id)
        return payment.external_id, assignment, decimal(payment.amount), payment.title
