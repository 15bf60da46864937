"""People type their ID into surveys, and researchers into notes. Find it, and take it out again."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any
from unicodedata import normalize

from sqlalchemy import Column, Connection, Text, select

from app.storage.tables import metadata
from app.storage.tables.people import identities, participants
from app.storage.tables.study import study_versions
from teaching.errors import InputError

REMOVED = "[ID removed]"
TYPED_COLUMNS = ("answer", "note", "reason", "detail", "problem")
"""How the name of a column ends if it holds what a person, or another service, wrote."""

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
# The plain link accepts any ID, and one such as "dog" or "12" is also ordinary text.
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[^\W\d]).{4}|(?=.*[\d@._]).{5,}|.{12,}", re.DOTALL)

Span = tuple[int, int]


@lru_cache(maxsize=2**14)
def _fold(word: str) -> str:
    return normalize("NFKC", word).casefold()


def _is_distinctive(text: str) -> bool:
    return bool(_DISTINCTIVE.fullmatch(normalize("NFKC", text)))


class IdFinder:
    """Finds IDs of one word or several, in any letter case and among any punctuation."""

    def __init__(self, ids: Iterable[str | None], codes: Iterable[str] = ()) -> None:
        """`codes` are random, so none is ever an ordinary word."""
        self._distinctive: dict[tuple[str, ...], bool] = {}
        self._codes = set(map(_fold, codes))
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for each in filter(None, (*ids, *self._codes)):
            if found := list(_WORD.finditer(each)):
                words = tuple(_fold(word[0]) for word in found)
                self._distinctive[words] = _is_distinctive(each[found[0].start() : found[-1].end()])
                self._lengths[words[0]].add(len(words))

    def find(self, text: str) -> Iterator[tuple[Span, bool]]:
        """Each place, and whether it can only be an ID."""
        folded = tuple(map(_fold, _WORD.findall(text)))
        if self._lengths.keys().isdisjoint(folded):
            return
        spans, done = [word.span() for word in _WORD.finditer(text)], 0
        for place, word in enumerate(folded):
            for length in sorted(self._lengths.get(word, ()), reverse=True):
                words = folded[place : place + length]
                if place >= done and words in self._distinctive:
                    done = place + len(words)
                    start, end = spans[place][0], spans[done - 1][1]
                    sure = self._distinctive[words] and _is_distinctive(text[start:end])
                    yield (start, end), sure or _fold(text[start:end]) in self._codes


def _without(text: str, spans: Iterable[Span]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + REMOVED + text[end:]
    return text


class Redactor:
    """Removes from a text whatever can only be a stored ID or token."""

    def __init__(self, connection: Connection) -> None:
        known = connection.execute(
            select(*identities.c["participant_id", "external_id", "session_id"])
        ).all()
        tokens = connection.scalars(select(participants.c.token))
        self._finder = IdFinder([*(each for _, *ids in known for each in ids), *tokens])
        self._words = {who: own for who, own, _ in known if own and not own.isdigit()}

    def __call__(self, text: str | None, about: int | None = None) -> str | None:
        """In a text by or `about` one person, even a word is taken to be their ID."""
        if not text:
            return text
        text = _without(text, (span for span, sure in self._finder.find(text) if sure))
        if about in self._words and not _is_distinctive(own := self._words[about]):
            text = _without(text, (span for span, _ in IdFinder([own]).find(text)))
        return text


@dataclass(frozen=True)
class Mention:
    """A place in the database where an ID seems to have been typed."""

    table: str
    column: str
    key: tuple[Any, ...]
    text: str
    span: Span
    is_sure: bool
    """Otherwise it could be an ordinary word, and someone should look."""

    @property
    def found(self) -> str:
        return self.text[slice(*self.span)]

    @property
    def is_likely(self) -> bool:
        return self.is_sure or (len(self.found) > 3 and not self.found.isdigit())


def typed_columns() -> list[Column[str]]:
    return [
        column
        for table in metadata.sorted_tables
        for column in table.c
        if isinstance(column.type, Text) and column.name.endswith(TYPED_COLUMNS)
    ]


def find_mentions(connection: Connection, finder: IdFinder) -> list[Mention]:
    """The text is searched here, since SQLite knows the case of English letters only."""
    mentions, untyped = [], _untyped_questions(connection)
    for column in typed_columns():
        table = column.table
        query = select(column, *table.primary_key).where(column != "").order_by(*table.primary_key)
        if "question" in table.c:
            query = query.where(table.c.question.not_in(untyped))
        for text, *key in connection.execute(query):
            mentions += [
                Mention(table.name, column.name, tuple(key), text, span, sure)
                for span, sure in finder.find(text)
            ]
    return mentions


def _untyped_questions(connection: Connection) -> set[str]:
    """Those that every version answers by a choice or a number, so that 21 is an age."""
    kinds: dict[str, set[str | None]] = defaultdict(set)

    def note(part: dict[str, Any]) -> None:
        if isinstance(part.get("id"), str) and "prompt" in part:
            kinds[part["id"]].add(part.get("kind"))

    for document in connection.scalars(select(study_versions.c.document)):
        json.loads(document, object_hook=note)
    return {question for question, each in kinds.items() if "text" not in each}


def remove_mentions(connection: Connection, mentions: Sequence[Mention]) -> None:
    for (name, column, key, text), together in groupby(
        mentions, lambda each: (each.table, each.column, each.key, each.text)
    ):
        table = metadata.tables[name]
        row = [part == value for part, value in zip(table.primary_key, key, strict=True)]
        unchanged = table.update().where(*row, table.c[column] == text)
        cleaned = _without(text, (each.span for each in together))
        if not connection.execute(unchanged, {column: cleaned}).rowcount:
            raise InputError("Nothing was removed, as a note changed just now. Try again.")
