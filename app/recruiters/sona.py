"""SONA. The server grants the credit, so the token that could credit anyone reaches no browser."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from xml.etree import ElementTree

import httpx

from app.language import t
from app.outcomes import Outcome, Result
from app.recruiters.base import BadLinkError, Ending, Exit, Recruiter
from app.recruiters.network import PARTICIPANT_WAIT_SECONDS, address_in, open_client
from app.recruiters.parameters import Parameters
from app.storage import credit, identities
from app.storage.identities import Arrival
from app.storage.people import Participant
from teaching.errors import InputError

CREDIT_URL = "SONA_CREDIT_URL"
CREDIT_PATH = "/services/SonaAPI.svc/WebstudyCredit"
_ALREADY_GRANTED = re.compile("already (received credit|participated)", re.IGNORECASE)

log = logging.getLogger(__name__)


class Sona(Recruiter):
    name = "sona"
    title = "SONA"
    gives_credit = True

    def entry_link(self, join_url: str) -> str:
        return f"{join_url}?survey_code=%SURVEY_CODE%"

    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        code = Parameters(parameters, self.title).required_id("survey_code")
        if not code.isdigit():
            raise BadLinkError(
                t("This link's survey_code is damaged. Open the study from SONA again.")
            )
        # A survey code is a short number that anyone could guess, so it resumes no run.
        return Arrival(code.lstrip("0") or code, details={"experiment": _experiment()})

    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        if ending in (Ending.WITHDRAWN, Ending.QUIZ_GIVEN_UP):
            return Exit(t("Ask the researcher about credit for the time that you spent."))
        if ending is not Ending.COMPLETE or person is None:
            return Exit(t("You can cancel your sign-up on SONA."))
        with self.lab.database.read() as connection:
            granted = credit.is_granted(connection, person.id)
        if granted or self.grant(person.id, arrival.external_id) == "done":
            return Exit(t("Your credit has been granted on SONA."), person.completion_code)
        if not arrival.external_id:
            return Exit(
                t("To get your credit, send this code to the contact."), person.completion_code
            )
        return Exit(
            t(
                "Your work is saved, but SONA has not confirmed your credit yet. The researcher "
                "can see that and will grant it. Keep this code: it shows that you finished."
            ),
            person.completion_code,
        )

    def grant(self, person_id: int, survey_code: str | None) -> Outcome:
        """Ask for someone's credit, and record the answer. SONA credits a sign-up only once."""
        if self.lab.simulated:
            return "not done"
        outcome, problem = self._other_study(person_id) or _ask_for_credit(survey_code)
        if problem:
            log.warning("SONA granted no credit: %s", problem)
        self.lab.database.write(
            lambda connection: credit.record(connection, person_id, problem or None)
        )
        return outcome

    def _other_study(self, person_id: int) -> Result | None:
        """Once a later wave has the address, their code could be another student's there."""
        with self.lab.database.read() as connection:
            theirs = identities.arrival_of(connection, person_id).details.get("experiment")
        if self.study.wave == self.lab.study.wave or not theirs or theirs == _experiment():
            return None
        return Result("not done", f"They came from study {theirs}, which {CREDIT_URL} is not for.")

    def warnings(self) -> list[str]:
        try:
            credit_address()
        except InputError as error:
            return [f"{error} Until then, nobody gets credit."]
        return []


def credit_address() -> httpx.URL:
    """The server-side completion URL. The client-side one holds the same keys, and will do."""
    url = address_in(CREDIT_URL)
    if not (url and url.params.get("experiment_id") and url.params.get("credit_token")):
        raise InputError(
            f"Set {CREDIT_URL} to the study's server-side completion URL from SONA, "
            "in quotes, with its experiment_id and credit_token."
        )
    return url.copy_with(path=CREDIT_PATH)


def _experiment() -> str:
    """SONA's number for the study that the address is for, if there is an address."""
    with suppress(InputError):
        return str(credit_address().params["experiment_id"])
    return ""


def _ask_for_credit(survey_code: str | None) -> Result:
    if not survey_code:
        return Result("not done", "Their survey code has been removed.")
    try:
        url = credit_address().copy_set_param("survey_code", survey_code)
        with open_client(url, PARTICIPANT_WAIT_SECONDS) as client:
            response = client.get(url)
        if not response.is_success:
            return Result("not known", f"SONA answered with status {response.status_code}.")
        answer = ElementTree.fromstring(response.content)
    except InputError as error:
        return Result("not done", str(error))
    except (httpx.HTTPError, ElementTree.ParseError) as error:
        return Result("not known", f"SONA gave no usable answer ({type(error).__name__}).")
    errors = " ".join(" ".join(each.itertext()) for each in answer.iterfind(".//{*}Errors"))
    if answer.findtext(".//{*}credit_status") == "G" or _ALREADY_GRANTED.search(errors):
        return Result("done", "")
    for private in (url.params["credit_token"], survey_code):
        errors = errors.replace(private, "…")
    return Result("not done", f"SONA said: {' '.join(errors.split())[:200] or 'nothing'}")
