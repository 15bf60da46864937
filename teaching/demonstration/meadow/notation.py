"""A route as people type it: in letters, words or arrows."""

import re
import unicodedata

from teaching.demonstration.meadow.world import MOVES, PUBLISHED
from teaching.errors import InputError

_ARROWS = {"U": "↑⬆⇧⇑▲^", "D": "↓⬇⇩⇓▼v", "L": "←⬅⇦⇐◀<", "R": "→➡⮕⇨⇒▶>"}
_SPELLINGS = {
    spelling: letter
    for letter, word in MOVES.items()
    for spelling in (word, word[0], *_ARROWS[letter])
}
_SEPARATOR = r"""[\s,;:.|/\\+_=\-–—·•、。'"‘’“”()\[\]{}\ufe0f]|\b(?:then|and)\b"""
_TOKEN = re.compile(f"{_SEPARATOR}|({'|'.join(map(re.escape, _SPELLINGS))})|(.)")


def read_route(text: str) -> str:
    """The route's letters. Raise `InputError` unless it can be walked in the published meadow.

    >>> read_route("Right, right, UP"), read_route("→→↑"), read_route("r -> r -> u")
    ('RRU', 'RRU', 'RRU')
    """
    route = "".join(_SPELLINGS[each] for each in _spellings(text))
    if not route:
        raise InputError("there are no moves")
    tile = PUBLISHED.start
    for number, move in enumerate(route, 1):
        if move not in PUBLISHED.exits[tile]:
            fault = "comes after the goal" if tile == PUBLISHED.goal else "would leave the meadow"
            raise InputError(f"move {number} ({MOVES[move]}) {fault}")
        tile = PUBLISHED.exits[tile][move]
    return route


def _spellings(text: str) -> list[str]:
    plain, found = unicodedata.normalize("NFKC", text).casefold(), []
    for token in _TOKEN.finditer(plain):
        if token[2]:
            word = next(each for each in re.finditer(r"\w+|.", plain) if each.end() > token.start())
            raise InputError(f"{word[0]!r:.40} is not a move. Use U, D, L and R, words or arrows")
        if token[1]:
            found.append(token[1])
    # In "up → right → right", the arrows only say "then".
    worded, between = found[::2], found[1::2]
    is_chain = all(map(str.isalpha, worded)) and all(each in _ARROWS["R"] for each in between)
    return worded if is_chain and len(worded) > len(between) and "v" not in worded else found
