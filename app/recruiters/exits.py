"""The way out for someone who has taken part, which decides whether a service pays them."""

from dataclasses import replace

from sqlalchemy import Connection

from app.lab import Lab
from app.language import t
from app.recruiters import pays_for_code, recruiter_of
from app.recruiters.base import Ending, Exit
from app.storage import identities, ledger, payees
from app.storage.ledger import State
from app.storage.people import Participant
from app.study.schema import Study


def is_paid_in_parts(connection: Connection, study: Study, person_id: int) -> bool:
    """Whether the ledger pays their reward. With a code, they would get all of it on top."""
    return pays_for_code(study) and payees.is_paid_directly(connection, person_id)


def way_out(lab: Lab, study: Study, person: Participant, ending: Ending) -> Exit:
    with lab.database.read() as connection:
        arrival = identities.arrival_of(connection, person.id)
        # Neither a withdrawal after the end nor an error of ours takes the pay back.
        finished = payees.has_finished(connection, person.id)
        in_parts = is_paid_in_parts(connection, study, person.id)
        bonus_settled = bool(ledger.of_person(connection, person.id, State.PAID, State.CANCELLED))
    recruiter = recruiter_of(lab, study, is_test=person.is_test)
    # First, since this also grants any credit.
    way = recruiter.leave(Ending.COMPLETE if finished else ending, arrival, person)
    if finished and in_parts:
        return Exit(
            t(
                "Part of your pay has already been arranged, so there is no code to hand in. "
                "The researchers can see that you finished, and will send the rest in the same way."
            )
        )
    is_purged = not (arrival.external_id or person.erased_at)
    if finished and is_purged and recruiter.pays_by_id and study.bonus and not bonus_settled:
        advice = t("To get a bonus, also send your ID on that site to the contact below.")
        return replace(way, message=f"{way.message} {advice}")
    return way


def code_given(lab: Lab, study: Study, person: Participant) -> str | None:
    """The code on someone's last page: their own, their wave's, or none."""
    recruiter = recruiter_of(lab, study, is_test=person.is_test)
    with lab.database.read() as connection:
        finished = payees.has_finished(connection, person.id)
        withheld = is_paid_in_parts(connection, study, person.id)
    if not finished or withheld or person.erased_at:
        return None
    return recruiter.code_for(person.completion_code)
