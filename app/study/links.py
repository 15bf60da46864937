"""The study file's keys for what comes in by the link, and where people go afterwards."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from analysis.dataset.columns import ATTENTION, PARTICIPANTS
from teaching.errors import InputError
from teaching.settings import Settings, added
from teaching.tasks.columns import SHELL_COLUMNS

PSEUDONYM = "{participant}"
TAKEN_NAMES = (*PARTICIPANTS.names, *(each.name for each in ATTENTION), *SHELL_COLUMNS)
IDENTIFYING = (
    *("participant", "key", "test", "ask", "prolific_pid", "session_id", "survey_code"),
    *("workerid", "assignmentid", "participantid"),
)


def _not_an_id(name: str) -> str:
    if name.lower() in IDENTIFYING:
        raise InputError(
            f"{name} says who someone is, and is kept apart from the data. "
            "To match IDs with the data, use `pawlab export --key`."
        )
    return name


def _web_address(address: str) -> str:
    if "{" in address.replace(PSEUDONYM, ""):
        raise InputError(f"The only thing that is filled in is {PSEUDONYM}, the pseudonym.")
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or len(address.split()) > 1:
        raise InputError(f"Give a whole address, as in https://example.org/form?id={PSEUDONYM}.")
    return address


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$"), AfterValidator(_not_an_id)]


class LinkSettings(Settings):
    keep_parameters: Annotated[tuple[Name, ...], Field(max_length=20)] = added(())
    questionnaire: Annotated[str, Field(max_length=2000), AfterValidator(_web_address)] = added("")
    """An outside page that finishers are sent on to."""

    def questionnaire_for(self, pseudonym: str) -> str:
        if PSEUDONYM in self.questionnaire:
            return self.questionnaire.replace(PSEUDONYM, pseudonym)
        parts = urlsplit(self.questionnaire)
        query = f"{parts.query}&participant={pseudonym}".removeprefix("&")
        return parts._replace(query=query).geturl()
