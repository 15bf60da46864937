"""Headings, paragraphs and tables in a row, to be set as Word, LaTeX or Markdown."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from markupsafe import escape

from analysis.report.blocks import Table


class Heading(NamedTuple):
    text: str
    level: int = 1
    """0 is the title."""


class Verbatim(NamedTuple):
    """Text that is shown line for line."""

    text: str


Part = Heading | Verbatim | Table | str


class Run(NamedTuple):
    text: str
    italic: bool
    bold: bool


_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def runs(text: str) -> Iterator[Run]:
    """The stretches of a text that are set alike.

    >>> from markupsafe import Markup
    >>> [run[:2] for run in runs(Markup("<i>p</i> &lt; .05"))], [run.text for run in runs("<i>")]
    ([('p', True), (' < .05', False)], ['<i>'])
    """
    within: set[str] = set()
    for closing, tag, words in re.findall(r"<(/?)(\w+)[^>]*>|([^<]+)", escape(text)):
        if words:
            yield Run(printable(unescape(words)), "i" in within, "b" in within)
        else:
            within = within - {tag} if closing else within | {tag}
