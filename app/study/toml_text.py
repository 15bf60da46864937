"""TOML as people type it, also in a word processor or an email."""

import re
import tomllib
from typing import Any

from teaching.errors import InputError

MAX_KEY_PARTS = 20
"""The parser's memory grows with the square of this."""

_TOKEN = re.compile(
    r"""
    (?P<kept> \#.*+
      | \"\"\"(?:[^\\]|\\[\s\S])*?(?:\"{3,5}|\Z) | '''[\s\S]*?(?:'{3,5}|\Z)
      | \"(?:[^\"\\\n]|\\.)*+\"? | '[^'\n]*+'? )
    | [“„”](?P<double> [^“„”\"\n]*+ )[”“\"] (?=\s*(?:[,\]}\#]|$))
    | [‘‚’](?P<single> [^‘‚’'\n]*+ )[’‘'] (?=\s*(?:[,\]}\#]|$))
    | (?P<curly> [“„”‘‚’«»] )
    | (?P<space> [\u00a0\u2000-\u200b\u202f\u3000] )
    """,
    re.VERBOSE | re.MULTILINE,
)
_LONG_KEY = re.compile(rf"\.(?:[\w \t-]*+\.){{{MAX_KEY_PARTS - 1}}}")


def parse_toml(text: str) -> dict[str, Any]:
    """Outside a string, curly quotes and odd spaces can only stand for the plain ones."""
    text = _TOKEN.sub(_straighten, text)
    bare = _TOKEN.sub(lambda token: "\n" * token[0].count("\n"), text)
    if key := _LONG_KEY.search(bare):
        raise InputError(f"Line {_line(key)} has a key of more than {MAX_KEY_PARTS} dotted parts.")
    return tomllib.loads(text)


def _straighten(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "double":
            return f'"{token["double"]}"'
        case "single":
            return f"'{token['single']}'"
        case "space":
            return " "
        case "curly":
            raise InputError(
                f"Line {_line(token)} has the curly quote {token[0]} where a text begins or ends. "
                'Type straight quotes (") round the text; curly ones may stay inside it.'
            )
    return token[0]


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
