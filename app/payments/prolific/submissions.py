"""Prolific's submissions beside our own records: who is approved, and how many places are short."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from statistics import median

from analysis.wording import counted
from app.lab import Lab
from app.payments import tables
from app.payments.accrual import last_restore
from app.payments.prolific import draft, rewards
from app.payments.prolific.acting import act
from app.payments.prolific.listing import open_listing
from app.payments.prolific.publishing import propose_places
from app.proposal import Proposal, Table
from app.recruiters.base import Ending
from app.recruiters.prolific import records
from app.recruiters.prolific.records import Submission
from app.recruiters.prolific.recruiter import CODES, Prolific
from app.storage import payees
from app.storage.listings import DRAFT, Listing
from app.storage.payees import Payee
from app.study.schema import Study
from teaching.errors import InputError

APPROVALS_AT_ONCE = 1000
AFTER_A_RESTORE = (
    "This database was restored, and knows nothing of what happened after its backup. Look at a "
    "person's bonuses on Prolific before you make up for a reward. Someone who has not finished "
    "here may have finished in the time that was lost: approve them on Prolific."
)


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
    with open_listing(lab, study) as (api, listing, _):
        grouped = rewards.read_submissions(lab, api, listing)
    rewards.follow(lab, listing, grouped)
    # Read after Prolific's list, so that whoever has submitted there has finished here.
    with lab.database.read() as connection:
        people = {each.id_hash: each for each in payees.in_wave(connection, study.wave)}
        part_paid = payees.paid_towards_reward(connection)
    codes = {Prolific(lab, study).shared_code(ending): ending for ending in CODES}
    matches = []
    for id_hash, (first, *others) in grouped.items():
        person = people.get(id_hash)
        finding = _judge(first, person, codes.get(first.code or ""))
        if person and person.id in part_paid:
            finding = _AFTER_PART_PAYMENT.get(finding, finding)
            if finding is Finding.COMPENSATED and part_paid[person.id] < listing.reward:
                finding = Finding.UNDERPAID
        matches.append(Match(finding, person, first))
        for other in others:
            finding = _judge(other, None, None)
            is_second = finding in (Finding.NO_DATA, Finding.APPROVED_NO_DATA)
            matches.append(Match(Finding.SECOND if is_second else finding, person, other))
    absent = (each for id_hash, each in people.items() if id_hash and id_hash not in grouped)
    return listing, matches + [Match(Finding.ABSENT, person, None) for person in absent]


def report(lab: Lab, study: Study) -> Proposal:
    listing, matches = compare(lab, study)
    lines = [
        f"The study is {listing.status.lower()} on Prolific, with "
        f"{counted(listing.places, 'place')}.",
        *_hourly_pay(study, listing, matches),
    ]
    included = {each.person.id for each in matches if each.person and each.person.included}
    if listing.status == "ACTIVE" and 0 < draft.target(lab, study) <= len(included):
        lines.append("The target is met, so newcomers are turned away. Stop the study.")
    with lab.database.read() as connection:
        if last_restore(connection):
            lines.append(AFTER_A_RESTORE)
    return Proposal("Submissions", lines, _tables(matches), _figures(matches))


def propose_approval(lab: Lab, study: Study) -> Proposal:
    """Everyone who finished is approved, whether or not the analysis includes them."""
    listing, matches = compare(lab, study)
    ready = {
        match.person.id: match.submission.id
        for match in matches
        if match.person and match.submission and match.finding in (Finding.READY, Finding.NO_CODE)
    }
    if not ready:
        lines = ["No submission is ready to approve."]
        return Proposal("Approve", lines, _tables(matches), _figures(matches))
    ids, number = list(ready.values()), counted(len(ready), "submission")

    def carry_out(actor: str) -> str:
        for start in range(0, len(ids), APPROVALS_AT_ONCE):
            _approve(lab, study, listing, ids[start : start + APPROVALS_AT_ONCE], actor)
        return f"Prolific is approving {number}. That can take a few minutes to show."

    amount = len(ready) * listing.reward
    lines = [
        f"Approving {number} pays {study.money(amount)} from the places bought. "
        "It cannot be undone."
    ]
    flagged = tables.flagged(lab, study.wave, ready)
    if flagged.rows:
        lines.append(
            f"{counted(len(flagged.rows), 'of them is', 'of them are')} flagged. Look at them "
            "first: a flag alone is no ground for a rejection."
        )
    # Only what bears on the approval, so that a confirmation outlasts other people's arrivals.
    _, needy = _tables([match for match in matches if match.finding.advice])
    figures = {"approving": len(ready), "amount": amount, "flagged": len(flagged.rows)}
    return Proposal(
        "Approve",
        lines,
        [flagged, needy],
        _figures(matches) | figures,
        f"Approve {number}",
        carry_out,
    )


def _approve(lab: Lab, study: Study, listing: Listing, ids: list[str], actor: str) -> None:
    act(
        lab,
        actor,
        "approve",
        study.wave,
        f"{counted(len(ids), 'submission')}, {study.money(len(ids) * listing.reward)}",
        lambda api: api.approve(ids),
        lambda api: all(api.submission(id).status in records.APPROVED for id in {ids[0], ids[-1]}),
        "Approving again in a few minutes is safe: Prolific pays for a submission once.",
    )


def propose_refill(lab: Lab, study: Study, total: int | None = None) -> Proposal:
    """Without a `total`, add a place for each that went to someone who is not included."""
    listing, matches = compare(lab, study)
    if listing.status == DRAFT:
        raise InputError("The study is still a draft. Change the target and update the draft.")
    if not (target := draft.target(lab, study)):
        raise InputError("Places follow the wave's target. Set one on the Control page first.")
    used = [each for each in matches if _uses_place(each)]
    included = {each.person.id for each in matches if each.person and each.person.included}
    placed = {each.person.id for each in matches if each.person and _has_place(each)}
    lost = len(used) - len(included & {each.person.id for each in used if each.person})
    needed = target + lost - len(included - placed)
    why = (
        f"The target is {target:,}, with {len(included):,} included so far. "
        f"{counted(lost, 'place')} went to people who are not included."
    )
    if total is not None and total > needed:
        raise InputError(
            f"{why} With more than {needed:,} places, people would be turned away here. "
            "Raise the target first."
        )
    return propose_places(lab, study, listing, needed if total is None else total, why)


_AFTER_PART_PAYMENT = {
    Finding.APPROVED: Finding.PAID_BOTH,
    Finding.READY: Finding.PART_PAID,
    Finding.NO_CODE: Finding.PART_PAID,
    Finding.UNREWARDED: Finding.COMPENSATED,
}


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


def _uses_place(match: Match) -> bool:
    """For good. A place that is returned goes to someone else by itself."""
    approved = (Finding.APPROVED, Finding.APPROVED_NO_DATA, Finding.PAID_BOTH)
    return match.finding in (*approved, Finding.READY, Finding.NO_CODE)


def _has_place(match: Match) -> bool:
    holding = (*records.UNDER_WAY, records.AWAITING_REVIEW, *records.APPROVED)
    return match.submission is not None and match.submission.status in holding


def _figures(matches: list[Match]) -> dict[str, int | str | None]:
    found = Counter(match.finding for match in matches)
    return {finding.name.lower(): found[finding] for finding in Finding}


def _tables(matches: list[Match]) -> list[Table]:
    found = Counter(match.finding for match in matches)
    counts = [(finding.label, f"{found[finding]:,}") for finding in Finding if found[finding]]
    needy = [match.row for match in matches if match.finding.advice]
    return [
        Table("How they stand", ("Finding", "Number"), counts),
        Table("These need you", ("Participant", "Submission", "On Prolific", "Why"), needy),
    ]


def _hourly_pay(study: Study, listing: Listing, matches: list[Match]) -> list[str]:
    """Prolific judges pay by the median time that people really take."""
    finished = [each.submission for each in matches if each.person and each.person.finished]
    seconds = [
        (each.completed_at - each.started_at).total_seconds()
        for each in finished
        if each and each.started_at and each.completed_at
    ]
    if not seconds or (typical := median(seconds)) <= 0:
        return []
    hourly = round(listing.reward * 3600 / typical)
    lines = [f"The median time is {typical / 60:.1f} minutes: {study.money(hourly)} an hour."]
    if hourly < (least := Prolific.hourly_minimum.get(listing.currency, 0)):
        lines.append(
            f"That is under Prolific's minimum of {study.money(least)}. Pause the study, and "
            "raise the reward on Prolific's site."
        )
    return lines
