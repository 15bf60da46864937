"""A table in CSV text as people save it: any usual separator, and titles above the header."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from teaching.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
OPENING_CHARACTERS = 100_000
"""How much of a text is searched for its header."""


class Header(NamedTuple):
    cells: list[str]
    separator: str
    row: int
    """From 1, as a spreadsheet numbers it."""
    offset: int
    """Where it begins in the text."""


def find_header(text: str, merit: Callable[[list[str]], tuple[int, ...] | None]) -> Header | None:
    """The row near the top whose cells have most merit, under whichever separator reveals it.

    `merit` gives `None` for a row that is no header. Of equals, the upper one wins.

    >>> find_header("Ages\\nname;age\\nAl;3", lambda cells: (1,) if "age" in cells else None)
    Header(cells=['name', 'age'], separator=';', row=2, offset=5)
    """
    opening = text[:OPENING_CHARACTERS]
    candidates = [
        ((found, -header.row), header)
        for separator in SEPARATORS
        for header in islice(_filled_rows(opening, separator), HEADER_WITHIN_ROWS)
        if (found := merit(header.cells)) is not None
    ]
    return max(candidates, key=lambda each: each[0])[1] if candidates else None


def _filled_rows(text: str, separator: str) -> Iterator[Header]:
    lines, offset = io.StringIO(text, newline=""), 0
    rows = csv.reader(iter(lines.readline, ""), delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(rows, 1):
        if any(cells := [cell.strip() for cell in row]):
            yield Header(cells, separator, number, offset)
        offset = lines.tell()


def rows_below(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of the line that it starts on."""
    top = len(io.StringIO(text[: header.offset], newline="").readlines()) + 1
    lines = (line.rstrip("\r\n ") + "\n" for line in io.StringIO(text[header.offset :], newline=""))
    # Strict, or a stray quotation mark would swallow the rows below it.
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = top
    try:
        for row in reader:
            if line > top and any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = top + reader.line_num
    except csv.Error as error:
        raise InputError(f"Line {line}: check the quotation marks ({error}).") from None
