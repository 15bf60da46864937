"""A Markdown text as the passages that a catalogue translates: paragraphs, headings and items."""

import re
from collections.abc import Callable

_BREAK = r"[ \t]*(?:\{%(?:(?!%\}).)*%\}[ \t]*)?$"
"""An empty line, or one with nothing but a Jinja statement."""
_ITEM = r"[ \t]*(?:[-*|]|\d+\.) "
_PASSAGE = re.compile(rf"^(?!{_BREAK}).+(?:\n(?!{_BREAK}|{_ITEM}).+)*", re.MULTILINE)
_JINJA = re.compile(r"\{\{[^'\"]{0,200}?\}\}|\{\{ \w+ or \"\" \}\}")


def passages(text: str) -> list[str]:
    r"""Each on one line, so that wrapping a text anew loses no translation.

    >>> passages("## Goal\n{% if x %}\nTeach\nit.\n{% endif %}\n- a\n- b\n\n{{ bonus }}")
    ['## Goal', 'Teach it.', '- a', '- b']
    """
    return [key for key in map(_key, _PASSAGE.findall(text)) if has_words(key)]


def has_words(text: str) -> bool:
    return any(map(str.isalpha, _JINJA.sub("", text)))


def reword(text: str, translate: Callable[[str], str]) -> str:
    """The text with each passage translated, or left just as it was."""

    def replace(passage: re.Match[str]) -> str:
        key = _key(passage[0])
        return passage[0] if (new := translate(key)) == key else new

    return _PASSAGE.sub(replace, text)


def _key(passage: str) -> str:
    return " ".join(passage.split())
