"""The parameters of a link, as a service fills them in or fails to."""

import re
from collections.abc import Mapping

from app.recruiters.base import BadLinkError

# {{%PROLIFIC_PID%}}, %SURVEY_CODE%, ${e://Field/id}, [id], <id>, XXXX
_PLACEHOLDER = re.compile(r".*\{.*\}.*|%.*%|\[.*\]|<[\w ]*>|X{4,}", re.DOTALL)
_LONGEST_PLACEHOLDER = 200
_SERVICE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


class Parameters:
    def __init__(self, given: Mapping[str, str], service: str) -> None:
        self._given = {name.casefold(): value.strip() for name, value in given.items()}
        self._service = service

    def has(self, name: str) -> bool:
        return name.casefold() in self._given

    def text(self, name: str) -> str | None:
        value = self._given.get(name.casefold(), "")
        if len(value) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(value):
            raise BadLinkError(
                f"This link still has a placeholder where your ID should be ({name}). Open the "
                "study from the site or message that invited you, which fills it in. If you are "
                "the researcher, use the test link to look around."
            )
        return value or None

    def optional_id(self, name: str) -> str | None:
        value = self.text(name)
        if value and not _SERVICE_ID.fullmatch(value):
            raise BadLinkError(
                f"This link's {name} is damaged. Please open the study from {self._service} again."
            )
        return value

    def required_id(self, name: str) -> str:
        if value := self.optional_id(name):
            return value
        raise BadLinkError(
            f"This study takes participants from {self._service} only, and this link has no "
            f"{name}. Please open the study from {self._service}."
        )
