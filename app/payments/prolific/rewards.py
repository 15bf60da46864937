"""Prolific pays a reward by approving. Where it no longer can, the ledger owes it."""

from sqlalchemy import Connection

from app.lab import Lab
from app.payments import accrual
from app.payments.prolific.listing import open_listing
from app.recruiters.prolific import records
from app.recruiters.prolific.api import Api
from app.recruiters.prolific.records import Submission
from app.storage import ledger, payees
from app.storage.ledger import Payment, State
from app.storage.listings import Listing
from app.storage.payees import Payee
from app.study.schema import Study

ByPerson = dict[str, list[Submission]]
"""Keyed by the ID's hash, which outlasts a purge. The submission that counts comes first."""


def read_submissions(lab: Lab, api: Api, listing: Listing) -> ByPerson:
    precedence = (*records.APPROVED, records.AWAITING_REVIEW, *records.UNDER_WAY)
    rank = {status: place for place, status in enumerate(precedence)}
    # One that we do not know may yet earn the reward, so it comes before those that are over.
    unfamiliar = len(rank)
    rank = dict.fromkeys(records.OVER, unfamiliar + 1) | rank
    listed = api.submissions(listing.study_id)
    grouped: ByPerson = {}
    for submission in sorted(listed, key=lambda each: rank.get(each.status, unfamiliar)):
        grouped.setdefault(lab.id_hash(submission.participant), []).append(submission)
    return grouped


def follow(lab: Lab, listing: Listing, submissions: ByPerson) -> None:
    """Owe the reward to finishers who lost their place, and cancel what an approval has covered."""

    def record(connection: Connection) -> None:
        accrual.catch_up(connection)
        unrewarded, covered = _compare(connection, listing, submissions)
        accrual.enter(connection, unrewarded)
        note = "Prolific approved them, and so paid the whole reward."
        ledger.move_unchanged(connection, covered, State.CANCELLED, note=note, batch=None)

    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        behind = any(_compare(connection, listing, submissions))
    if behind:
        lab.database.write(record)


def is_refused(lab: Lab, study: Study, person: Payee) -> bool:
    """Whether their submission is over, and Prolific has not paid for it."""
    with open_listing(lab, study) as (api, listing, _):
        theirs = read_submissions(lab, api, listing).get(person.id_hash or "")
    return theirs is not None and theirs[0].status in records.UNPAID


def _compare(
    connection: Connection, listing: Listing, submissions: ByPerson
) -> tuple[list[accrual.Entry], list[Payment]]:
    statuses = {key: {each.status for each in own} for key, own in submissions.items()}
    dropped = {key for key, own in statuses.items() if own <= set(records.DROPPED)}
    approved = {key for key, own in statuses.items() if "APPROVED" in own}
    entered = [each for each in ledger.in_wave(connection, listing.wave) if each.kind != "bonus"]
    parts = {p.participant_id: p.amount for p in entered if p.state != State.CANCELLED}
    has_rest = {each.participant_id for each in entered if each.kind == "rest"}
    note = "They finished, but their submission timed out or was returned."
    unrewarded = [
        accrual.Entry(person.id, "rest", amount, listing.currency, note)
        for person in payees.in_wave(connection, listing.wave)
        if person.id_hash in dropped and person.earned_reward
        if not (person.erased_at or person.id in has_rest)
        if (amount := listing.reward - parts.get(person.id, 0)) > 0
    ]
    return unrewarded, [p for p in entered if p.state == State.OWED and p.id_hash in approved]
