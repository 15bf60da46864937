"""A manuscript as Markdown."""

import re
from collections.abc import Iterable, Sequence

from analysis.report.blocks import Table
from analysis.report.manuscript import Heading, Part, Verbatim, printable, runs

_SPECIAL = re.compile(r"[\\`*<|]|(?<!\w)_|_(?!\w)|^[#>+-]|\](?=\()")


def to_markdown(parts: Iterable[Part]) -> bytes:
    return ("\n\n".join(map(_part, parts)) + "\n").encode()


def _part(part: Part) -> str:
    if isinstance(part, Heading):
        return f"{'#' * (part.level + 1)} {_text(part.text)}"
    if isinstance(part, Verbatim):
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", part.text))])
        return f"{fence}\n{printable(part.text).strip()}\n{fence}"
    if isinstance(part, Table):
        rule = "|" + "---|" * len(part.head)
        grid = "\n".join([_row(part.head), rule, *map(_row, part.rows)])
        return "\n\n".join(filter(None, [f"**{_text(part.title)}**", grid, _text(part.note)]))
    return _text(part)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    pieces = []
    for run in runs(text):
        marks = "*" * (run.italic + 2 * run.bold)
        pieces.append(marks + _SPECIAL.sub(r"\\\g<0>", run.text.replace("\n", " ")) + marks)
    return "".join(pieces)
