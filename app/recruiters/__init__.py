"""One module for each recruiting service, behind the interface in `base`."""

from app.lab import Lab
from app.recruiters.base import Recruiter
from app.recruiters.connect import Connect
from app.recruiters.link import PlainLink
from app.recruiters.mturk import MTurk
from app.recruiters.prolific.recruiter import Prolific
from app.recruiters.sona import Sona
from app.study.schema import Study

RECRUITERS: dict[str, type[Recruiter]] = {
    "link": PlainLink,
    "mturk": MTurk,
    "prolific": Prolific,
    "connect": Connect,
    "sona": Sona,
}


def recruiter_of(lab: Lab, study: Study | None = None, *, is_test: bool = False) -> Recruiter:
    """A study's recruiter, by default the served one's. Tests never reach a real service."""
    study = study or lab.study
    return RECRUITERS["link" if is_test else study.recruiter](lab, study)


def pays_for_code(study: Study) -> bool:
    """Whether handing in the last page's code or link earns money."""
    return bool(study.pay.reward) or not RECRUITERS[study.recruiter].gives_credit
