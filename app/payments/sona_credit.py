"""Grant the SONA credit that could not be granted when someone finished."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.outcomes import NotKnownError, Outcome, Result
from app.payments.adjusting import find_payee
from app.payments.tables import elsewhere
from app.proposal import Proposal, Table
from app.recruiters.sona import Sona, credit_address
from app.storage import audit, credit
from app.storage.credit import Waiting
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress, quietly

SILENCES_IN_A_ROW = 3
"""After this many calls with no answer, SONA is taken to be down. A refusal is an answer."""


def propose_credit(
    lab: Lab, study: Study, who: Sequence[str] = (), progress: Progress = quietly
) -> Proposal:
    def ask_again(waiting: list[Waiting], actor: str) -> str:
        credit_address()
        entry = lab.database.write(
            lambda connection: _audit(connection, actor, "grant credit", waiting, "not known")
        )
        result = _ask_for_each(Sona(lab, study), waiting, progress)
        lab.database.write(lambda connection: audit.conclude(connection, entry, *result))
        if result.outcome != "done":
            raise (NotKnownError if result.outcome == "not known" else InputError)(result.detail)
        return result.detail

    return _propose(lab, study, who, "Ask SONA again", ask_again)


def propose_marking(lab: Lab, study: Study, who: Sequence[str] = ()) -> Proposal:
    """The researcher has granted the credit on SONA's own site, or found that none is due."""

    def mark(waiting: list[Waiting], actor: str) -> str:
        def record(connection: Connection) -> None:
            for person in waiting:
                credit.record(connection, person.person_id, None)
            _audit(connection, actor, "mark credited", waiting, "done")

        lab.database.write(record)
        return f"Marked {counted(len(waiting), 'participant')} as settled."

    return _propose(lab, study, who, "Mark as settled", mark)


def _ask_for_each(sona: Sona, waiting: Sequence[Waiting], progress: Progress) -> Result:
    outcomes: Counter[Outcome] = Counter()
    silences = 0
    for done, person in enumerate(waiting, 1):
        outcome = sona.grant(person.person_id, person.survey_code)
        outcomes[outcome] += 1
        silences = silences + 1 if outcome == "not known" else 0
        progress(done, len(waiting))
        if silences == SILENCES_IN_A_ROW:
            break
    number = counted(len(waiting), "participant")
    if outcomes["done"] == len(waiting):
        return Result("done", f"SONA credited {number}.")
    some = f"SONA credited {outcomes['done']:,} of {number}"
    if outcomes["not known"]:
        return Result("not known", f"{some}, and did not answer. Asking again later is safe.")
    refused = f"{some}, and refused {outcomes['not done']:,}"
    return Result("not done", f"{refused}. Settle those on its site, and mark them here.")


def _propose(
    lab: Lab, study: Study, who: Sequence[str], title: str, act: Callable[[list[Waiting], str], str]
) -> Proposal:
    named = {find_payee(lab, study, each).id for each in who}
    with lab.database.read() as connection:
        anywhere = [] if lab.simulated else credit.waiting(connection)
    others = elsewhere(study, [each.wave for each in anywhere], "people waiting for credit")
    waiting = [each for each in anywhere if each.wave == study.wave]
    if not (waiting := [each for each in waiting if not named or each.person_id in named]):
        nobody = "They are not waiting" if named else f"Nobody in wave {study.wave} is waiting"
        return Proposal(title, [f"{nobody} for credit.", *others], figures={"waiting": 0})
    number = counted(len(waiting), "participant")
    rows = [(each.pseudonym, each.survey_code or "removed", each.problem or "") for each in waiting]
    return Proposal(
        title,
        [f"SONA has not confirmed credit for {number} who finished.", *others],
        [Table("Waiting", ("Participant", "Survey code", "Last try"), rows)],
        {"waiting": len(waiting)},
        title,
        partial(act, waiting),
    )


def _audit(
    connection: Connection, actor: str, action: str, waiting: Sequence[Waiting], outcome: Outcome
) -> int:
    subject = waiting[0].pseudonym if len(waiting) == 1 else waiting[0].wave
    number = counted(len(waiting), "participant")
    return audit.record(connection, actor, "payment", action, subject, number, outcome=outcome)
