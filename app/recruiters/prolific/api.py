"""Prolific's API. A call is repeated only if a repeat can do no harm."""

import json
import math
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from app.lab import Lab
from app.money import decimal
from app.outcomes import ServiceError
from app.recruiters.network import CALL_SECONDS, PARTICIPANT_WAIT_SECONDS, address_in, open_client
from app.recruiters.prolific import records
from teaching.errors import InputError

TOKEN = "PROLIFIC_API_TOKEN"
ADDRESS = "PROLIFIC_API_URL"
LIVE_ADDRESS = "https://api.prolific.com/api/v1"
PAUSES = (0.5, 1, 2, 4)
"""The seconds before each further try."""
PAGE_SIZE = 100
MAX_PAGES = 1000
CLEAR_REFUSALS = (400, 401, 402, 403, 404, 422)
NOT_FOUND = (400, 404)
"""Prolific's specification lists only the first, for any error."""

Record = TypeVar("Record", bound=BaseModel)


class RefusedError(ServiceError):
    """Prolific said no, and did nothing."""

    next_step = "Nothing was changed or paid. Put that right, and try again."

    def __init__(self, status: int, reason: str) -> None:
        advice = f" Check {TOKEN}." if status in (401, 403) else ""
        super().__init__(f"Prolific refused ({status}): {reason}{advice}")
        self.status = status


class UnreachableError(ServiceError):
    """The request never left."""


class UncertainError(ServiceError):
    """Prolific may or may not have acted."""


def has_token(lab: Lab) -> bool:
    return bool(os.environ.get(TOKEN, "").strip()) and not lab.simulated


@contextmanager
def open_api(lab: Lab, *, hurried: bool = False) -> Iterator["Api"]:
    """With `hurried`, each call gets one short try."""
    if lab.simulated:
        raise InputError("This study's participants are simulated, so it never calls Prolific.")
    token = os.environ.get(TOKEN, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"Set {TOKEN} to an API token from your Prolific account's settings.")
    url = address_in(ADDRESS) or httpx.URL(LIVE_ADDRESS)
    seconds = PARTICIPANT_WAIT_SECONDS if hurried else CALL_SECONDS
    with open_client(url, seconds) as client:
        client.base_url = url
        client.headers["Authorization"] = f"Token {token}"
        yield Api(client, token, seconds, () if hurried else PAUSES)


class Api:
    def __init__(
        self, client: httpx.Client, token: str, seconds: float, pauses: Sequence[float]
    ) -> None:
        self._client, self._token, self._seconds, self._pauses = client, token, seconds, pauses

    def check_token(self) -> None:
        self._call("GET", "users/me/")

    def projects(self) -> list[records.Project]:
        return [
            records.Project(id=project.id, title=project.title, workspace=workspace.id)
            for workspace in self._list_by_offset("workspaces/")
            for project in self._list_by_offset(f"workspaces/{workspace.id}/projects/")
        ]

    def project(self, project_id: str) -> records.Project:
        return _read(records.Project, self._call("GET", f"projects/{project_id}/"))

    def balance(self, workspace: str) -> records.Balance:
        return _read(records.Balance, self._call("GET", f"workspaces/{workspace}/balance/"))

    def cost(self, reward: int, places: int) -> int:
        """An estimate, with the account's fees and tax. A study's workspace may have others."""
        order = {"reward": reward, "total_available_places": places}
        return _read(records.Cost, self._call("POST", "study-cost-calculator/", order)).total_cost

    def studies(self, project_id: str) -> list[records.StudyInList]:
        return self._list(records.StudyInList, f"projects/{project_id}/studies/")

    def study(self, study_id: str) -> records.RemoteStudy:
        return _read(records.RemoteStudy, self._call("GET", f"studies/{study_id}/"))

    def create_study(self, draft: Mapping[str, object]) -> records.RemoteStudy:
        return _read(records.RemoteStudy, self._call_once("POST", "studies/", draft))

    def change_study(self, study_id: str, changes: Mapping[str, object]) -> records.RemoteStudy:
        return _read(records.RemoteStudy, self._call("PATCH", f"studies/{study_id}/", changes))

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
        self._call("POST", "submissions/bulk-approve/", {"submission_ids": list(submission_ids)})

    def quote_bonuses(self, study_id: str, amounts: Mapping[str, int]) -> records.Quote:
        """Set up bonuses by submission. This is the one place where Prolific takes decimals."""
        lines = "\n".join(f"{submission}," + decimal(due) for submission, due in amounts.items())
        order = {"study_id": study_id, "csv_bonuses": lines}
        return _read(records.Quote, self._call("POST", "submissions/bonus-payments/", order))

    def pay_bonuses(self, quote: records.Quote) -> None:
        """Every repeat of this call pays again."""
        self._call_once("POST", f"bulk-bonus-payments/{quote.id}/pay/")

    def _list(self, kind: type[Record], path: str, **query: str) -> list[Record]:
        """Studies and submissions come in numbered pages. One past the end is an error."""
        rows: list[Record] = []
        for number in range(1, MAX_PAGES + 1):
            page = self._page(path, **query, page=number, page_size=PAGE_SIZE)
            rows += [_read(kind, row) for row in page.results]
            if not (page.results and page.next):
                return rows
        raise UncertainError("Prolific sent a list that does not end.")

    def _list_by_offset(self, path: str) -> list[records.Named]:
        """Workspaces and projects come by offset, with their count and no links."""
        rows: dict[str, records.Named] = {}
        for _ in range(MAX_PAGES):
            page, before = self._page(path, limit=PAGE_SIZE, offset=len(rows)), len(rows)
            rows |= {row.id: row for row in (_read(records.Named, row) for row in page.results)}
            if len(rows) in (before, page.count):
                return list(rows.values())
        raise UncertainError("Prolific sent a list that does not end.")

    def _page(self, path: str, **query: str | int) -> records.Page:
        return _read(records.Page, self._call("GET", f"{path}?{httpx.QueryParams(query)}"))

    def _call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        deadline = time.monotonic() + self._seconds
        uncertainty = None
        pauses = iter(self._pauses)
        while True:
            try:
                return self._call_once(method, path, body, deadline)
            except ServiceError as error:
                pause = next(pauses, math.inf)
                if time.monotonic() + pause >= deadline or isinstance(error, RefusedError):
                    # A later refusal does not show that an earlier try changed nothing.
                    raise (uncertainty or error) from None
                if method != "GET" and isinstance(error, UncertainError):
                    uncertainty = error
            time.sleep(pause)

    def _call_once(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | None = None,
        deadline: float | None = None,
    ) -> Any:
        status, content = self._send(
            method, path, body, deadline or time.monotonic() + self._seconds
        )
        try:
            answer = json.loads(content)
        except ValueError:
            answer = None
        if httpx.codes.is_success(status):
            return answer
        # Any other error may be a proxy's, sent after Prolific had acted.
        match answer:
            case {"error": dict(fault)} | ({"detail": _} as fault) if status in CLEAR_REFUSALS:
                reason = str(fault.get("detail") or fault.get("title")).replace(self._token, "…")
                # It goes into the audit log, which holds nobody's ID.
                raise RefusedError(status, re.sub(r"\b[0-9a-f]{24}\b", "…", reason)[:300])
        raise UncertainError(f"Prolific is in trouble or busy (status {status}).")

    def _send(
        self, method: str, path: str, body: Mapping[str, object] | None, deadline: float
    ) -> tuple[int, bytes]:
        left = max(deadline - time.monotonic(), 0.01)
        timeout = httpx.Timeout(left, connect=left / 3)
        silence = UncertainError(f"Prolific did not answer within {self._seconds:g} seconds.")
        try:
            with self._client.stream(method, path, json=body, timeout=timeout) as response:
                content = b""
                # A time-out counts only silence, so a trickle would outlast it.
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise silence
                return response.status_code, content
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise UnreachableError("Prolific cannot be reached.") from None
        except httpx.TimeoutException:
            raise silence from None
        except httpx.HTTPError:
            raise UncertainError("The connection broke before Prolific answered.") from None


def _read(kind: type[Record], answer: object) -> Record:
    try:
        return kind.model_validate(answer)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "its body"
        raise UncertainError(f"Prolific sent an answer that Pawlab cannot read: {field}.") from None
