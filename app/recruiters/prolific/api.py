"""Prolific's API. A call is repeated only if a repeat can do no harm."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from app.lab import Lab
from app.money import decimal
from app.recruiters.network import PARTICIPANT_WAIT_SECONDS, address_in, open_client
from app.recruiters.prolific import records
from teaching.errors import InputError

TOKEN = "PROLIFIC_API_TOKEN"
ADDRESS = "PROLIFIC_API_URL"
LIVE_ADDRESS = "https://api.prolific.com/api/v1"
WAIT_SECONDS = 30
PAUSES = (0.5, 1, 2, 4, 8)
"""The seconds before each further try."""
PAGE_SIZE = 100
MAX_PAGES = 1000
APPROVALS_AT_ONCE = 1000
CLEAR_REFUSALS = (400, 401, 402, 403, 404, 422)

Record = TypeVar("Record", bound=BaseModel)


class RefusedError(InputError):
    """Prolific said no, and did nothing."""

    def __init__(self, status: int, reason: str) -> None:
        advice = f" Check {TOKEN}." if status in (401, 403) else ""
        super().__init__(f"Prolific refused ({status}): {reason}{advice}")
        self.status = status


class UnreachableError(InputError):
    """The request never left."""


class UncertainError(InputError):
    """Prolific may or may not have acted."""


def has_token(lab: Lab) -> bool:
    return bool(os.environ.get(TOKEN, "").strip()) and not lab.simulated


@contextmanager
def open_api(lab: Lab, *, hurried: bool = False) -> Iterator["Api"]:
    """With `hurried` a participant is waiting, so each call gets one short try."""
    if lab.simulated:
        raise InputError("This study's participants are simulated, so it never calls Prolific.")
    token = os.environ.get(TOKEN, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"Set {TOKEN} to an API token from your Prolific account's settings.")
    url = address_in(ADDRESS) or httpx.URL(LIVE_ADDRESS)
    with open_client(url, PARTICIPANT_WAIT_SECONDS if hurried else WAIT_SECONDS) as client:
        client.base_url = url
        client.headers["Authorization"] = f"Token {token}"
        yield Api(client, token, () if hurried else PAUSES)


class Api:
    def __init__(self, client: httpx.Client, token: str, pauses: Sequence[float]) -> None:
        self._client, self._token, self._pauses = client, token, pauses

    def projects(self) -> list[records.Project]:
        return [
            records.Project(id=project.id, title=project.title, workspace=workspace.id)
            for workspace in self._list(records.Named, "workspaces/")
            for project in self._list(records.Named, f"workspaces/{workspace.id}/projects/")
        ]

    def project(self, project_id: str) -> records.Project:
        return _read(records.Project, self._call("GET", f"projects/{project_id}/"))

    def balance(self, workspace: str) -> records.Balance:
        return _read(records.Balance, self._call("GET", f"workspaces/{workspace}/balance/"))

    def cost(self, reward: int, places: int) -> int:
        """With fees and tax."""
        order = {"reward": reward, "total_available_places": places}
        return _read(records.Cost, self._call("POST", "study-cost-calculator/", order)).total_cost

    def studies(self, project_id: str) -> list[records.StudyInList]:
        return self._list(records.StudyInList, f"projects/{project_id}/studies/")

    def study(self, study_id: str) -> records.RemoteStudy:
        return _read(records.RemoteStudy, self._call("GET", f"studies/{study_id}/"))

    def create_study(self, draft: Mapping[str, object]) -> records.RemoteStudy:
        return _read(records.RemoteStudy, self._call_once("POST", "studies/", draft))

    def change_study(self, study_id: str, changes: Mapping[str, object]) -> None:
        self._call("PATCH", f"studies/{study_id}/", changes)

    def move_study(self, study_id: str, action: str) -> None:
        self._call_once("POST", f"studies/{study_id}/transition/", {"action": action})

    def submissions(self, study_id: str) -> list[records.Submission]:
        listed = self._list(
            records.Submission, "submissions/", study=study_id, ordering="started_at"
        )
        # A row can slide onto the next page while the list is being read.
        return list({submission.id: submission for submission in listed}.values())

    def submission(self, submission_id: str) -> records.Submission:
        return _read(records.Submission, self._call("GET", f"submissions/{submission_id}/"))

    def approve(self, submission_ids: Sequence[str]) -> None:
        """A submission is approved once, however often that is asked."""
        for start in range(0, len(submission_ids), APPROVALS_AT_ONCE):
            some = list(submission_ids[start : start + APPROVALS_AT_ONCE])
            self._call("POST", "submissions/bulk-approve/", {"submission_ids": some})

    def quote_bonuses(self, study_id: str, amounts: Mapping[str, int]) -> records.Quote:
        """Set up bonuses by submission. This is the one place where Prolific takes decimals."""
        lines = "\n".join(f"{submission}," + decimal(due) for submission, due in amounts.items())
        order = {"study_id": study_id, "csv_bonuses": lines}
        return _read(records.Quote, self._call("POST", "submissions/bonus-payments/", order))

    def pay_bonuses(self, quote: records.Quote) -> None:
        """Every repeat of this call pays again."""
        self._call_once("POST", f"bulk-bonus-payments/{quote.id}/pay/")

    def _list(self, kind: type[Record], path: str, **query: str) -> list[Record]:
        rows: list[Record] = []
        for page in count(1):
            paging = httpx.QueryParams({**query, "page": page, "page_size": PAGE_SIZE})
            answer = self._call("GET", f"{path}?{paging}")
            match answer:
                case {"results": list(results)} if page <= MAX_PAGES:
                    rows += [_read(kind, row) for row in results]
                case _:
                    raise UncertainError("Prolific sent a list that Pawlab cannot read.")
            # A page past the end is an error, so only a link to the next one leads on.
            match answer:
                case {"_links": {"next": {"href": str(href)}}} if href and results:
                    continue
            break
        return rows

    def _call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        for pause in self._pauses:
            try:
                return self._call_once(method, path, body)
            except (UncertainError, UnreachableError):
                time.sleep(pause)
        return self._call_once(method, path, body)

    def _call_once(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        try:
            response = self._client.request(method, path, json=body)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise UnreachableError(
                f"Prolific cannot be reached ({type(error).__name__})."
            ) from None
        except httpx.HTTPError as error:
            raise UncertainError(f"Prolific did not answer ({type(error).__name__}).") from None
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.is_success:
            return answer
        # Any other error may be a proxy's, sent after Prolific had acted.
        match answer:
            case {"error": dict(fault)} if response.status_code in CLEAR_REFUSALS:
                reason = str(fault.get("detail") or fault.get("title"))
                raise RefusedError(response.status_code, reason.replace(self._token, "…")[:300])
        raise UncertainError(f"Prolific is in trouble or busy (status {response.status_code}).")


def _read(kind: type[Record], answer: object) -> Record:
    try:
        return kind.model_validate(answer)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "its body"
        raise UncertainError(f"Prolific sent an answer that Pawlab cannot read: {field}.") from None
