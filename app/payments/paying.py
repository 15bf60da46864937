"""Paying what is due: through Prolific's API if the wave uses it, or else by a sheet."""

from dataclasses import replace

from app.lab import Lab
from app.money import summary
from app.payments import accrual, sheets
from app.payments.prolific import sending
from app.payments.prolific.evidence import is_on_prolific
from app.payments.tables import elsewhere
from app.proposal import Proposal
from app.recruiters.prolific.api import has_token
from app.storage import ledger, listings
from app.storage.ledger import UNSETTLED, State
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import Progress, quietly


def uses_api(lab: Lab, study: Study) -> bool:
    """A wave that has a study on Prolific never falls back on a sheet, which checks nothing."""
    with lab.database.read() as connection:
        listed = listings.find(connection, study.wave) is not None
    return listed or (study.recruiter == "prolific" and has_token(lab))


def propose_payment(lab: Lab, study: Study, progress: Progress = quietly) -> Proposal:
    refuse_if_simulated(lab)
    proposal = _propose_payment(lab, study, progress)
    with lab.database.read() as connection:
        unsure = ledger.in_wave(connection, study.wave, State.SENDING, State.UNKNOWN)
        unsettled = {each.wave for each in ledger.sums(connection) if each.state in UNSETTLED}
    lines = list(proposal.lines)
    if unsure:
        lines.append(
            f"Left out, as perhaps paid already: {summary(unsure)}. "
            "Settle that on the Payments page, or with `pawlab pay reconcile`."
        )
    lines += elsewhere(study, unsettled, "unsettled payments")
    return replace(proposal, lines=lines, figures={**proposal.figures, "unknown": len(unsure)})


def refuse_if_simulated(lab: Lab) -> None:
    if lab.simulated:
        raise InputError("This study's participants are simulated, and are never paid.")


def _propose_payment(lab: Lab, study: Study, progress: Progress) -> Proposal:
    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        owed = ledger.in_wave(connection, study.wave, State.OWED)
    if not uses_api(lab, study):
        return sheets.propose(lab, study, owed)
    by_hand = [payment for payment in owed if not is_on_prolific(lab, payment)]
    if any(sheets.why_held(lab, payment) is None for payment in by_hand):
        return sheets.propose(lab, study, by_hand)
    return sending.propose(lab, study, progress)
