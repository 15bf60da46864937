"""People type their worker ID into surveys, and researchers into notes. Take it out again."""

import re

from sqlalchemy import Connection, select

from app.storage.tables.people import identities, participants

REMOVED = "[ID removed]"
# A whole word or email address, or failing that each part of it.
_WORD = re.compile(r"[\w+-]+(?:[.@][\w+-]+)*")
_PART = re.compile(r"[^\W_]+")
# The plain link accepts any ID, and one such as "dog" or "12" is also ordinary text.
_DISTINCTIVE = re.compile(r"(?=.*[\d@]).{5,}|.{12,}")


class Redactor:
    def __init__(self, connection: Connection) -> None:
        known = connection.execute(select(identities.c.external_id, identities.c.session_id))
        ids = (each for row in known for each in row if each and _DISTINCTIVE.fullmatch(each))
        tokens = connection.scalars(select(participants.c.token))
        self._secrets = {secret.casefold() for secret in (*ids, *tokens)}

    def __call__(self, text: str | None) -> str | None:
        return text and _WORD.sub(self._word, text)

    def _word(self, word: re.Match[str]) -> str:
        return REMOVED if word[0].casefold() in self._secrets else _PART.sub(self._part, word[0])

    def _part(self, part: re.Match[str]) -> str:
        return REMOVED if part[0].casefold() in self._secrets else part[0]
