"""The plain link, for anyone who is given it."""

from collections.abc import Mapping

from app.recruiters.base import BadLinkError, Ending, Exit, Recruiter
from app.recruiters.parameters import Parameters
from app.storage.identities import Arrival
from app.storage.people import Participant

SERVICES_PARAMETERS = ("PROLIFIC_PID", "workerId", "assignmentId", "participantId", "survey_code")


class PlainLink(Recruiter):
    name = "link"
    title = "Plain link"

    def entry_link(self, join_url: str) -> str:
        return join_url

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        link = Parameters(parameters, self.title)
        # Someone sent by a service would work here and then have no way to be paid there.
        if any(map(link.has, SERVICES_PARAMETERS)):
            raise BadLinkError(
                "This link comes from a recruiting service that this study does not use. "
                "Please do not start, and tell the researcher."
            )
        return Arrival(link.text("participant"))

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        if ending is Ending.COMPLETE and person:
            return Exit("Keep this code: it shows that you finished.", person.completion_code)
        return Exit("You can close this page.")
