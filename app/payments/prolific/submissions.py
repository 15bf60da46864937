"""What follows from Prolific's submissions: who is approved, and how many places are short."""

from collections import Counter
from statistics import median

from analysis.wording import counted
from app.lab import Lab
from app.payments import tables
from app.payments.accrual import restores
from app.payments.prolific import draft
from app.payments.prolific.acting import act
from app.payments.prolific.findings import Finding, Match, compare
from app.payments.prolific.publishing import propose_places
from app.proposal import Proposal, Table
from app.recruiters.prolific import records
from app.recruiters.prolific.recruiter import Prolific
from app.storage.listings import DRAFT, Listing
from app.study.schema import Study
from teaching.errors import InputError

APPROVALS_AT_ONCE = 1000
AFTER_A_RESTORE = (
    "This database was restored, and knows nothing of what happened after its backup. Look at a "
    "person's bonuses on Prolific before you make up for a reward."
)
APPROVABLE = (Finding.READY, Finding.NO_CODE, Finding.LOST)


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
        if restores(connection):
            lines.append(AFTER_A_RESTORE)
    return Proposal("Submissions", lines, _tables(matches), _figures(matches))


def propose_approval(lab: Lab, study: Study) -> Proposal:
    """Everyone who finished is approved, whether or not the analysis includes them."""
    listing, matches = compare(lab, study)
    ready = {
        match.submission.id: match.person
        for match in matches
        if match.submission and match.finding in APPROVABLE
    }
    if not ready:
        lines = ["No submission is ready to approve."]
        return Proposal("Approve", lines, _tables(matches), _figures(matches))
    ids, number = list(ready), counted(len(ready), "submission")

    def carry_out(actor: str) -> str:
        for start in range(0, len(ids), APPROVALS_AT_ONCE):
            _approve(lab, study, listing, ids[start : start + APPROVALS_AT_ONCE], actor)
        return f"Prolific is approving {number}. That can take a few minutes to show."

    amount = len(ready) * listing.reward
    lines = [
        f"Approving {number} pays {study.money(amount)} from the places bought. "
        "It cannot be undone."
    ]
    flagged = tables.flagged(lab, study.wave, {each.id for each in ready.values() if each})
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


def _uses_place(match: Match) -> bool:
    """For good. A place that is returned goes to someone else by itself."""
    approved = (
        Finding.APPROVED,
        Finding.APPROVED_NO_DATA,
        Finding.PAID_BOTH,
        Finding.LOST_APPROVED,
    )
    return match.finding in (*approved, *APPROVABLE)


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
