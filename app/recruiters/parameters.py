"""The parameters of a link, as services, mail programs and people pass it on."""

import re
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import unquote, unquote_plus

from werkzeug.datastructures import MultiDict

from analysis.dataset.questions import SEPARATOR
from app.language import t
from app.recruiters.base import BadLinkError

MAX_LENGTH = 200
PUNCTUATION = ".,;:!?)>'\"”’/"
"""What the sentence round a link may leave at its end."""

# {{%PROLIFIC_PID%}}, %SURVEY_CODE%, ${e://Field/id}, [id], <id>, XXXX
_PLACEHOLDER = re.compile(r".*\{.*\}.*|%.*%|\[.*\]|<[\w ]*>|X{4,}", re.DOTALL)
_SERVICE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_AND = re.compile(r"&(?:amp;|amp%3[Bb])*|\?(?=[\w.-]*(?:[=&]|$))")
_ESCAPED_AND = re.compile(r"(?:&(?:amp;)*|\?)(?=[\w.-]+=)")


def read_query(query: str, whole: Collection[str] = ()) -> MultiDict[str, str]:
    """Undo a second ?, an &amp;, or an escaped & or =, except within the values named `whole`.

    >>> read_query("a=1?b=2&amp;c=3%26d%3D4").to_dict()
    {'a': '1', 'b': '2', 'c': '3', 'd': '4'}
    """
    whole = {name.casefold() for name in whole}
    return MultiDict([pair for part in _AND.split(query) if part for pair in _pairs(part, whole)])


def _pairs(part: str, whole: Collection[str]) -> Iterator[tuple[str, str]]:
    text = unquote_plus(part)
    is_whole = "=" in part and text.partition("=")[0].casefold() in whole
    for piece in [text] if is_whole else _ESCAPED_AND.split(text):
        name, _, value = piece.partition("=")
        yield name, value


class Parameters:
    def __init__(self, given: Mapping[str, str], service: str) -> None:
        self._given: dict[str, list[str]] = {}
        for name, value in MultiDict(given).items(multi=True):
            self._given.setdefault(name.strip().casefold(), []).append(value.strip())
        self._service = service

    def has(self, name: str) -> bool:
        return name.casefold() in self._given

    def text(self, name: str, *, trim: str = "") -> str | None:
        """A repeat says nothing new, nor does a placeholder beside a real value."""
        values = [each.rstrip(trim) for each in self._filled(name)]
        if len({each.casefold() for each in values}) > 1:
            raise BadLinkError(
                t(
                    "This link has two different values for {name}, so we cannot tell which is "
                    "yours. Open the study again from the site or message that invited you.",
                    name=name,
                )
            )
        if not values and any(self._given.get(name.casefold(), ())):
            raise BadLinkError(
                t(
                    "This link still has a placeholder where your ID should be ({name}). Open the "
                    "study from the site or message that invited you, which fills it in. If you "
                    "are the researcher, use the test link to look around.",
                    name=name,
                )
            )
        return values[0] if values else None

    def code(self, name: str) -> str | None:
        """A value that never ends in punctuation."""
        return self.text(name, trim=PUNCTUATION) or None

    def kept(self, name: str) -> str:
        """A value for the data. It turns nobody away: several are kept, and a long one is cut."""
        text = SEPARATOR.join(dict.fromkeys(self._filled(name)))
        text = "".join(each if each.isprintable() else " " for each in text).strip()
        return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1] + "…"

    def optional_id(self, name: str) -> str | None:
        value = self.code(name)
        if value and not _SERVICE_ID.fullmatch(value):
            raise BadLinkError(
                t(
                    "This link's {name} is damaged. Please open the study from {service} again.",
                    name=name,
                    service=self._service,
                )
            )
        return value

    def required_id(self, name: str) -> str:
        if value := self.optional_id(name):
            return value
        raise BadLinkError(
            t(
                "This study takes participants from {service} only, and this link has no {name}. "
                "Please open the study from {service}.",
                name=name,
                service=self._service,
            )
        )

    def _filled(self, name: str) -> list[str]:
        values = self._given.get(name.casefold(), [])
        return [each for each in values if each and not _is_placeholder(each)]


def _is_placeholder(value: str) -> bool:
    return len(value) <= MAX_LENGTH and any(map(_PLACEHOLDER.fullmatch, (value, unquote(value))))
