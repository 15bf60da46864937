"""Each of Prolific's submissions beside our own record of its owner, and what that comes to."""

from dataclasses import dataclass
from enum import Enum

from app.lab import Lab
from app.payments.accrual import Restore, restores
from app.payments.prolific import rewards
from app.payments.prolific.evidence import notice_other_copies
from app.payments.prolific.listing import open_listing
from app.recruiters.base import Ending
from app.recruiters.prolific import records
from app.recruiters.prolific.records import Submission
from app.recruiters.prolific.recruiter import CODES, Prolific
from app.storage import payees
from app.storage.listings import Listing
from app.storage.payees import Payee
from app.study.schema import Study

LOST_BONUS = "Any bonus was lost with their data: unless Prolific shows one, pay it there."


class Finding(Enum):
    """Each has a label and, if it needs a person, advice."""

    APPROVED = "Finished and approved", ""
    READY = "Finished, ready to approve", ""
    NO_CODE = "Finished without the code, ready to approve", ""
    UNDER_WAY = "Under way", ""
    RETURNED = "Returned", ""
    TIMED_OUT = "Timed out", ""
    REFUSED = "Rejected or screened out", ""
    ASKED_TO_RETURN = "Asked to return", "If they do not, message them: Prolific approves in time."
    NO_DATA = "Submitted, but not finished here", "Ask them what happened, or to return it."
    APPROVED_NO_DATA = "Approved, but not finished here", "They have the reward. Add a place."
    LOST = "Finished in the time that a restore lost, ready to approve", LOST_BONUS
    LOST_APPROVED = "Finished in the time that a restore lost, and approved", LOST_BONUS
    UNREWARDED = "Finished, but not rewarded", "Unless you rejected them, it is owed on Payments."
    PART_PAID = "Finished, but has a part payment", "Ask them to return it; Payments has the rest."
    COMPENSATED = "Finished, and given a part payment for the reward", ""
    UNDERPAID = "Finished, and given less than the reward", "The rest is owed on Payments."
    PAID_BOTH = "Approved, and has a part payment", "They have had both. Pay nothing more."
    SECOND = "A second submission", "Their run is paid once. Ask them to return this one."
    ABSENT = "Not on Prolific", "Their link did not come from this study, so they are not paid."
    UNFAMILIAR = "A status that Pawlab does not know", "Look at it on Prolific."

    def __init__(self, label: str, advice: str) -> None:
        self.label, self.advice = label, advice


@dataclass(frozen=True)
class Match:
    finding: Finding
    person: Payee | None
    submission: Submission | None

    @property
    def row(self) -> tuple[str, ...]:
        theirs = self.submission
        return (
            self.person.pseudonym if self.person else "",
            theirs.id if theirs else "",
            theirs.status.lower() if theirs else "",
            f"{self.finding.label}. {self.finding.advice}",
        )


def compare(lab: Lab, study: Study) -> tuple[Listing, list[Match]]:
    with open_listing(lab, study) as (api, listing, remote):
        notice_other_copies(lab, study, remote)
        grouped = rewards.read_submissions(lab, api, listing)
    rewards.follow(lab, listing, grouped)
    # Read after Prolific's list, so that whoever has submitted there has finished here.
    with lab.database.read() as connection:
        people = {each.id_hash: each for each in payees.in_wave(connection, study.wave)}
        part_paid = payees.paid_towards_reward(connection)
        lost = restores(connection)
    codes = {Prolific(lab, study).shared_code(ending): ending for ending in CODES}
    matches = []
    for id_hash, (first, *others) in grouped.items():
        person = people.get(id_hash)
        ending = codes.get(first.code or "")
        finding = _judge(first, person, ending)
        if person and person.id in part_paid:
            finding = _AFTER_PART_PAYMENT.get(finding, finding)
            if finding is Finding.COMPENSATED and part_paid[person.id] < listing.reward:
                finding = Finding.UNDERPAID
        elif ending is Ending.COMPLETE and any(_was_under_way(first, each) for each in lost):
            finding = _IN_LOST_TIME.get(finding, finding)
        matches.append(Match(finding, person, first))
        for other in others:
            finding = _judge(other, None, None)
            is_second = finding in (Finding.NO_DATA, Finding.APPROVED_NO_DATA)
            matches.append(Match(Finding.SECOND if is_second else finding, person, other))
    absent = (each for id_hash, each in people.items() if id_hash and id_hash not in grouped)
    return listing, matches + [Match(Finding.ABSENT, person, None) for person in absent]


_AFTER_PART_PAYMENT = {
    Finding.APPROVED: Finding.PAID_BOTH,
    Finding.READY: Finding.PART_PAID,
    Finding.NO_CODE: Finding.PART_PAID,
    Finding.UNREWARDED: Finding.COMPENSATED,
}
_IN_LOST_TIME = {Finding.NO_DATA: Finding.LOST, Finding.APPROVED_NO_DATA: Finding.LOST_APPROVED}


def _was_under_way(submission: Submission, lost: Restore) -> bool:
    began, ended = submission.started_at, submission.completed_at
    if not (began and ended):
        return False
    since = lost.since.timestamp() if lost.since else 0
    return began.timestamp() <= lost.at.timestamp() and ended.timestamp() >= since


def _judge(submission: Submission, person: Payee | None, ending: Ending | None) -> Finding:
    status, finished = submission.status, bool(person and person.earned_reward)
    if status in records.UNDER_WAY:
        return Finding.UNDER_WAY
    if status in records.APPROVED:
        return Finding.APPROVED if finished else Finding.APPROVED_NO_DATA
    if status == records.AWAITING_REVIEW:
        if finished:
            return Finding.READY if ending is Ending.COMPLETE else Finding.NO_CODE
        left_early = submission.return_requested or ending not in (None, Ending.COMPLETE)
        return Finding.ASKED_TO_RETURN if left_early else Finding.NO_DATA
    if status not in records.OVER:
        return Finding.UNFAMILIAR
    over = {"RETURNED": Finding.RETURNED, "TIMED OUT": Finding.TIMED_OUT}
    return Finding.UNREWARDED if finished else over.get(status, Finding.REFUSED)
