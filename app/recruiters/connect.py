"""CloudResearch Connect, which adds its IDs to the link and takes one code or redirect for all."""

from collections.abc import Mapping
from contextlib import suppress
from typing import ClassVar

from app.language import t
from app.money import decimal
from app.recruiters.base import Ending, Exit, Recruiter
from app.recruiters.network import address_in
from app.recruiters.parameters import Parameters
from app.storage.identities import Arrival
from app.storage.ledger import Payment
from app.storage.people import Participant
from teaching.errors import InputError

# Whoever has this address can claim the reward, so it stays out of the study file.
COMPLETION_URL = "CONNECT_COMPLETION_URL"


class Connect(Recruiter):
    name = "connect"
    title = "CloudResearch Connect"
    hourly_minimum: ClassVar = {"USD": 750}
    pays_by_id = True
    sheet_header = ("ID", "Amount", "Message")
    sheet_advice = (
        "Upload it under Manage Participants, after comparing its columns with Connect's template."
    )

    def entry_link(self, join_url: str) -> str:
        return join_url

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        link = Parameters(parameters, self.title)
        return Arrival(
            link.required_id("participantId"),
            link.optional_id("assignmentId"),
            {"project": link.optional_id("projectId") or ""},
        )

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        if ending is not Ending.COMPLETE:
            return Exit(t("Please return the project on Connect. That does not count against you."))
        if self.study.wave != self.lab.study.wave:
            # The address now belongs to a later wave's project, which would pay them again.
            advice = t("Enter this code on Connect. If it is refused, write to the contact below.")
            return Exit(advice, self.shared_code(ending))
        with suppress(InputError):
            if url := address_in(COMPLETION_URL):
                return Exit(
                    t("Go back to Connect to be paid."), None, t("Return to Connect"), str(url)
                )
        return Exit(t("Enter this code on Connect to be paid."), self.shared_code(ending))

    def code_for(self, personal_code: str) -> str | None:
        is_redirected = self.study.wave == self.lab.study.wave and not self.setup()
        return None if is_redirected else self.shared_code(Ending.COMPLETE)

    def setup(self) -> dict[str, str]:
        with suppress(InputError):
            if address_in(COMPLETION_URL):
                return {}
        return {"Completion code": self.shared_code(Ending.COMPLETE)}

    def warnings(self) -> list[str]:
        try:
            address_in(COMPLETION_URL)
        except InputError as error:
            return [f"{error} Until then, participants get the completion code."]
        return []

    def sheet_row(self, payment: Payment) -> tuple[str, ...] | None:
        if not payment.external_id:
            return None
        return payment.external_id, decimal(payment.amount), payment.title
