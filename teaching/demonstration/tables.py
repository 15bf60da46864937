"""Small tables as people save them: any usual separator, blank rows, a title above the header."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from teaching.csv_table import find_header, rows_below
from teaching.demonstration.concepts import ConceptClass
from teaching.errors import InputError

_MISSING = {"na", "n/a", "nan", "null", "?"}


class Table(NamedTuple):
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # With their line numbers.


def find_table(lines: Sequence[str], heading: str) -> Table | None:
    """The table whose header has this heading, in any letter case, if there is one."""
    # A comment needs the space: # alone heads row numbers, and #N/A is a cell.
    text = "\n".join("" if line.lstrip().startswith("# ") else line for line in lines)

    def merit(cells: list[str]) -> tuple[bool] | None:
        # A word on a row of its own may be a title.
        return (sum(map(bool, cells)) > 1,) if heading in map(str.lower, cells) else None

    if (header := find_header(text, merit)) is None:
        return None
    if [cell.lower() for cell in header.cells].count(heading) > 1:
        raise InputError(f"Line {header.row} has two columns headed {heading!r}.")
    rows = [(line, _trimmed(cells)) for line, cells in rows_below(text, header)]
    return Table(_trimmed(header.cells), rows)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(place for place, cell in enumerate(cells, 1) if cell)]


def as_number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def parse_concepts(text: str) -> ConceptClass:
    """Read a table with a `concept` column and one column an instance, or strings of 0 and 1."""
    lines = text.splitlines()
    table = find_table(lines, "concept")
    if table is None:
        return ConceptClass.from_strings(_bit_strings(lines))
    column = [heading.lower() for heading in table.headings].index("concept")
    # A column with no heading is a margin or a row count, not an instance.
    places = [place for place, name in enumerate(table.headings) if name and place != column]
    concepts: dict[str, list[str]] = {}
    kinds: dict[bool, str] = {}  # The first label that is a word (True), and the first number.
    for number, cells in table.rows:
        if len(cells) != len(table.headings) or not all(cells[at] for at in (column, *places)):
            raise InputError(
                f"Line {number} needs a concept's name and {len(places)} labels, one under each "
                "heading."
            )
        if cells[column] in concepts:
            raise InputError(f"Line {number}: concept {cells[column]!r} is listed twice.")
        if cells[column].lower() in ("total", "totals", "sum"):
            raise InputError(f"Line {number} looks like a row of totals. Remove or rename it.")
        concepts[cells[column]] = labels = [_label(cells[place]) for place in places]
        # Any odd cell would pass for a label of its own, and so for a very telling example.
        for label in labels:
            if label in _MISSING or label.startswith("#"):
                raise InputError(
                    f"Line {number}: {label[:40]!r} marks a missing label. Fill it in."
                )
            kinds.setdefault(as_number(label) is None, label[:40])
        if len(kinds) > 1:
            raise InputError(
                f"Line {number}: the labels mix words ({kinds[True]!r}) and numbers "
                f"({kinds[False]!r}). Use only one kind, and remove any column of notes."
            )
    return ConceptClass([table.headings[place] for place in places], concepts)


def _label(cell: str) -> str:
    """One spelling for each label: `Yes` is `yes`, and `1.0` and `TRUE` are `1`."""
    cell = normalize("NFKC", cell)
    number = as_number(cell)
    if number is not None and number.is_integer() and abs(number) < 2**53 and not cell.isdigit():
        return str(int(number))
    return {"true": "1", "false": "0"}.get(cell.lower(), cell.lower())


def _bit_strings(lines: Sequence[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        cells = re.findall(r'[^\s,;|"]+', line.partition("#")[0])
        bits = "".join(cells)
        if bits.strip("01") or 1 < len(cells) < len(bits):
            raise InputError(
                f"Line {number}: {line.strip()[:40]!r} is not a row of 0 and 1. For names or "
                "other labels, use a CSV table with a column headed 'concept'."
            )
        if bits:
            yield bits
