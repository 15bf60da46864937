"""Arriving from Prolific, and going back to it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, NamedTuple

from app.language import t
from app.money import decimal
from app.recruiters.base import BadLinkError, Ending, Exit, Recruiter
from app.recruiters.parameters import Parameters
from app.recruiters.prolific.api import NOT_FOUND, TOKEN, RefusedError, has_token, open_api
from app.recruiters.prolific.records import OVER, Submission
from app.storage import listings
from app.storage.identities import Arrival
from app.storage.ledger import Payment
from app.storage.listings import Listing
from app.storage.people import Participant
from teaching.errors import InputError

COMPLETION_PAGE = "https://app.prolific.com/submissions/complete"

log = logging.getLogger(__name__)


class Code(NamedTuple):
    label: str
    kind: str
    return_reason: str | None = None


# By Prolific's rules, none of the early endings is grounds for a rejection: each asks for a return.
CODES = {
    Ending.COMPLETE: Code("Finished", "COMPLETED"),
    Ending.NO_CONSENT: Code("No consent", "NO_CONSENT", "You chose not to consent."),
    Ending.QUIZ_GIVEN_UP: Code("Quiz given up", "OTHER", "You stopped at the comprehension quiz."),
    Ending.STUDY_FULL: Code("No place", "OTHER", "The study could not give you a place."),
    Ending.WRONG_DEVICE: Code("Wrong device", "INCOMPATIBLE_DEVICE", "It needs a computer."),
    Ending.WITHDRAWN: Code("Withdrew", "OTHER", "You withdrew from the study."),
}


class Prolific(Recruiter):
    name = "prolific"
    title = "Prolific"
    hourly_minimum: ClassVar = {"GBP": 600, "USD": 800}
    sheet_header = ()
    sheet_advice = "Paste it into “Bulk bonus payment” on the study's submissions page."

    @property
    def pays_by_id(self) -> bool:
        return not has_token(self.lab)

    def entry_link(self, join_url: str) -> str:
        names = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
        return f"{join_url}?" + "&".join(name + "={{%" + name + "%}}" for name in names)

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        link = Parameters(parameters, self.title)
        return Arrival(
            link.required_id("PROLIFIC_PID"),
            link.required_id("SESSION_ID"),
            {"study": link.optional_id("STUDY_ID") or ""},
        )

    def verify(self, arrival: Arrival) -> Arrival:
        """Only a clear no from Prolific turns someone away. Its troubles are not theirs."""
        with self.lab.database.read() as connection:
            listing = listings.find(connection, self.study.wave)
            their_wave = listings.wave_of(connection, arrival.details["study"])
        # They would work in this wave, and neither wave's reconciling would pay them.
        if their_wave not in (None, self.study.wave):
            raise BadLinkError(
                t(
                    "The part of the study that this link is for has ended. Please return your "
                    "submission on Prolific. It is not a rejection."
                )
            )
        if arrival.verified or not has_token(self.lab):
            return arrival
        try:
            submission = self._look_up(arrival.session_id or "", listing)
        except InputError as error:
            log.warning("Prolific could not verify an arrival (%s).", type(error).__name__)
            return arrival
        if submission is None:
            raise _not_known()
        ours = listing.study_id if listing else arrival.details["study"] or submission.study_id
        is_theirs = submission.participant.casefold() == (arrival.external_id or "").casefold()
        if not (is_theirs and ours in (submission.study_id, submission.parent_study_id)):
            raise _not_known()
        if submission.status in OVER:
            raise BadLinkError(
                t(
                    "On Prolific this submission is over ({status}), so you could not be paid for "
                    "starting now.",
                    status=submission.status.lower(),
                )
            )
        return replace(arrival, verified=listing is not None)

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        code = self.shared_code(ending)
        message = (
            t("Go back to Prolific to be paid, or enter this code there.")
            if ending is Ending.COMPLETE
            else t("Please go back to Prolific and return your submission. It is not a rejection.")
        )
        shown = code if ending is Ending.COMPLETE else None
        return Exit(message, shown, t("Return to Prolific"), f"{COMPLETION_PAGE}?cc={code}")

    def code_for(self, personal_code: str) -> str | None:
        return self.shared_code(Ending.COMPLETE)

    def setup(self) -> dict[str, str]:
        return {
            f"{code.label} ({'request a return' if code.return_reason else 'review by hand'})": (
                self.shared_code(ending)
            )
            for ending, code in CODES.items()
        }

    def warnings(self) -> list[str]:
        if has_token(self.lab):
            return []
        return [f"{TOKEN} is not set, so arrivals are not verified and Prolific is run by hand."]

    def sheet_row(self, payment: Payment) -> tuple[str, ...] | None:
        return (payment.external_id, decimal(payment.amount)) if payment.external_id else None

    def _look_up(self, submission_id: str, listing: Listing | None) -> Submission | None:
        with open_api(self.lab, hurried=True) as api:
            try:
                return api.submission(submission_id)
            except RefusedError as error:
                if error.status not in NOT_FOUND:
                    raise
            # A wrong token would find nobody at all. Then this raises too.
            if listing:
                api.study(listing.study_id)
            else:
                api.check_token()
            return None


def _not_known() -> BadLinkError:
    return BadLinkError(
        t(
            "Prolific does not know this link as one of this study's. Please open the study from "
            "Prolific again. If you are the researcher, use the test link to look around."
        )
    )
