"""One module for each recruiting service, behind the interface in `base`."""

from app.recruiters.base import Recruiter
from app.recruiters.link import PlainLink

RECRUITERS: dict[str, type[Recruiter]] = {PlainLink.name: PlainLink}
