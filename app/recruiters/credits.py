"""Grant the SONA credit that could not be granted when someone finished."""

from app.lab import Lab
from app.payments.proposal import Progress, Proposal, Table, counted, quietly
from app.recruiters.sona import Sona, credit_address
from app.storage import audit, credit
from app.study.schema import Study
from teaching.errors import InputError

FAILURES_IN_A_ROW = 10
"""After this many, SONA is taken to be down."""


def propose_credit(
    lab: Lab, study: Study, by_hand: bool = False, progress: Progress = quietly
) -> Proposal:
    """With `by_hand`, the researcher has settled the credit on SONA's site, and says so."""
    with lab.database.read() as connection:
        waiting = credit.waiting(connection, study.wave)
    if not waiting or lab.simulated:
        return Proposal("Grant credit", ["Nobody is waiting for credit."], figures={"waiting": 0})
    number = counted(len(waiting), "participant")
    action = "mark credited" if by_hand else "grant credit"

    def carry_out(actor: str) -> str:
        lab.database.write(
            lambda connection: audit.record(
                connection, actor, "payment", action, study.wave, number
            )
        )
        if by_hand:
            lab.database.write(
                lambda connection: [credit.record(connection, w.person_id, None) for w in waiting]
            )
            return f"Marked {number} as credited."
        credit_address()
        granted = failures = 0
        for done, person in enumerate(waiting, 1):
            succeeded = Sona(lab, study).grant(person.person_id, person.survey_code)
            granted, failures = granted + succeeded, 0 if succeeded else failures + 1
            progress(done, len(waiting))
            if failures == FAILURES_IN_A_ROW:
                break
        if granted < len(waiting):
            raise InputError(f"SONA credited {granted:,} of {number}. Look again to see why.")
        return f"SONA credited {number}."

    rows = [(each.pseudonym, each.survey_code, each.problem or "") for each in waiting]
    return Proposal(
        "Mark as credited" if by_hand else "Grant credit",
        [f"SONA has not confirmed credit for {number} who finished."],
        [Table("Waiting", ("Participant", "Survey code", "Last try"), rows)],
        {"waiting": len(waiting)},
        "I have settled these on SONA" if by_hand else f"Credit {number}",
        carry_out,
    )
