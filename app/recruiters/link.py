"""The plain link, for anyone who is given it."""

import hmac
from collections.abc import Mapping
from hashlib import sha256
from urllib.parse import quote, urlencode

from app.language import t
from app.recruiters.base import BadLinkError, Ending, Exit, Recruiter
from app.recruiters.parameters import Parameters
from app.storage.identities import Arrival
from app.storage.people import Participant

SERVICES_PARAMETERS = ("PROLIFIC_PID", "workerId", "assignmentId", "participantId", "survey_code")


class PlainLink(Recruiter):
    name = "link"
    title = "Plain link"

    def entry_link(self, join_url: str) -> str | None:
        return None if self.study.personal_links else join_url

    def personal_link(self, join_url: str, participant: str) -> str:
        query = {"participant": participant, "key": self._key(participant)}
        return f"{join_url}?{urlencode(query, quote_via=quote)}"

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        link = Parameters(parameters, self.title)
        # Someone sent by a service would work here and then have no way to be paid there.
        if any(map(link.has, SERVICES_PARAMETERS)):
            raise BadLinkError(
                t(
                    "This link comes from a recruiting service that this study does not use. "
                    "Please do not start, and tell the researcher."
                )
            )
        participant = link.text("participant")
        if not self.study.personal_links:
            return Arrival(participant)
        key = self._key(participant or "")
        if not (
            participant and hmac.compare_digest(key.encode(), (link.code("key") or "").encode())
        ):
            raise BadLinkError(
                t(
                    "This study needs the personal link that you were sent. "
                    "Please open that link, and check that all of it was copied."
                )
            )
        return Arrival(participant, verified=True)

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        if ending is Ending.COMPLETE and person:
            return Exit(t("Keep this code: it shows that you finished."), person.completion_code)
        return Exit(t("You can close this page."))

    def _key(self, participant: str) -> str:
        # Letters and digits only: a mail program would leave a last - or _ out of the link.
        signature = self.lab.sign("personal link", self.lab.id_hash(participant))
        return sha256(signature.encode()).hexdigest()[:20]
