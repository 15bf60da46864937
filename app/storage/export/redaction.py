"""People type their worker ID into surveys, and researchers into notes. Take it out again."""

import re
from collections import defaultdict

from sqlalchemy import Connection, select

from app.storage.tables.people import identities, participants

REMOVED = "[ID removed]"
_WORD = re.compile(r"[^\W_]+")
_FIRST_TO_LAST_WORD = re.compile(r"[^\W_](?:.*[^\W_])?")
# The plain link accepts any ID, and one such as "dog" or "12" is also ordinary text.
_DISTINCTIVE = re.compile(r"(?=.*[\d@]).{5,}|.{12,}")


class Redactor:
    """Finds an ID of one word or several, in any letter case and among any punctuation."""

    def __init__(self, connection: Connection) -> None:
        known = connection.execute(select(identities.c.external_id, identities.c.session_id))
        ids = [each for row in known for each in row if each]
        self._secrets: set[str] = set()
        self._word_counts: dict[str, set[int]] = defaultdict(set)
        for secret in (*ids, *connection.scalars(select(participants.c.token))):
            core = _FIRST_TO_LAST_WORD.search(secret)
            if core and _DISTINCTIVE.fullmatch(core[0]):
                words = _WORD.findall(secret)
                self._secrets.add(core[0].casefold())
                self._word_counts[words[0].casefold()].add(len(words))

    def __call__(self, text: str | None) -> str | None:
        if not text:
            return text
        words, kept, done = list(_WORD.finditer(text)), [], 0
        for place, word in enumerate(words):
            for count in sorted(self._word_counts.get(word[0].casefold(), ()), reverse=True):
                start, end = word.start(), words[min(place + count, len(words)) - 1].end()
                if start >= done and text[start:end].casefold() in self._secrets:
                    kept.append(text[done:start])
                    done = end
        return REMOVED.join([*kept, text[done:]])
