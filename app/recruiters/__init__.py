"""One module for each recruiting service, behind the interface in `base`."""

from app.recruiters.base import Recruiter
from app.recruiters.connect import Connect
from app.recruiters.link import PlainLink
from app.recruiters.mturk import MTurk
from app.recruiters.prolific.recruiter import Prolific
from app.recruiters.sona import Sona

RECRUITERS: dict[str, type[Recruiter]] = {
    "link": PlainLink,
    "mturk": MTurk,
    "prolific": Prolific,
    "connect": Connect,
    "sona": Sona,
}
