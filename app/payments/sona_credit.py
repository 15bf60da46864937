"""Grant the SONA credit that could not be granted when someone finished."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.proposal import Proposal, Table
from app.recruiters.sona import Sona, credit_address
from app.storage import audit, credit
from app.storage.credit import Waiting
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress, quietly

FAILURES_IN_A_ROW = 10
"""After this many, SONA is taken to be down."""


def propose_credit(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    def ask_again(waiting: list[Waiting], actor: str) -> str:
        credit_address()
        lab.database.write(partial(_audit, actor=actor, action="grant credit", study=study))
        granted = failures = 0
        for done, person in enumerate(waiting, 1):
            succeeded = Sona(lab, study).grant(person.person_id, person.survey_code)
            granted, failures = granted + succeeded, 0 if succeeded else failures + 1
            progress(done, len(waiting))
            if failures == FAILURES_IN_A_ROW:
                break
        number = counted(len(waiting), "participant")
        if granted < len(waiting):
            raise InputError(f"SONA credited {granted:,} of {number}. Look again to see why.")
        return f"SONA credited {number}."

    return _propose(lab, study, "Ask SONA again", ask_again)


def propose_marking(lab: Lab, study: Study) -> Proposal:
    """The researcher has settled the credit on SONA's own site."""

    def mark(waiting: list[Waiting], actor: str) -> str:
        def record(connection: Connection) -> None:
            for person in waiting:
                credit.record(connection, person.person_id, None)
            _audit(connection, actor, "mark credited", study)

        lab.database.write(record)
        return f"Marked {counted(len(waiting), 'participant')} as credited."

    return _propose(lab, study, "Mark as credited", mark)


def _propose(
    lab: Lab, study: Study, title: str, act: Callable[[list[Waiting], str], str]
) -> Proposal:
    with lab.database.read() as connection:
        waiting = [] if lab.simulated else credit.waiting(connection, study.wave)
    if not waiting:
        return Proposal(title, ["Nobody is waiting for credit."], figures={"waiting": 0})
    rows = [(each.pseudonym, each.survey_code, each.problem or "") for each in waiting]
    return Proposal(
        title,
        [f"SONA has not confirmed credit for {counted(len(waiting), 'participant')} who finished."],
        [Table("Waiting", ("Participant", "Survey code", "Last try"), rows)],
        {"waiting": len(waiting)},
        title,
        partial(act, waiting),
    )


def _audit(connection: Connection, actor: str, action: str, study: Study) -> None:
    audit.record(connection, actor, "payment", action, study.wave)
