"""The plain link, for anyone who is given it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from app.recruiters.base import Arrival, Ending, Exit, Recruiter

if TYPE_CHECKING:
    from app.storage.people import Participant


class PlainLink(Recruiter):
    name = "link"
    title = "Plain link"

    def entry_link(self, join_url: str) -> str:
        return join_url

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        return Arrival(parameters.get("participant", "").strip() or None)

    def leave(self, ending: Ending, arrival: Arrival, person: "Participant | None") -> Exit:
        if ending is Ending.COMPLETE and person:
            return Exit("Keep this code: it shows that you finished.", person.completion_code)
        return Exit("You can close this page.")
