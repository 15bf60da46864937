"""Small tables as people save them: any usual separator, blank rows, a title above the header."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from teaching.demonstration.concepts import ConceptClass
from teaching.errors import InputError


class Table(NamedTuple):
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # With their line numbers.


def find_table(lines: Sequence[str], heading: str) -> Table | None:
    """The table whose header has this heading, in any letter case, if there is one."""
    # A lone # before a separator heads a column of row numbers; otherwise it starts a comment.
    kept = [pair for pair in enumerate(lines, 1) if not re.match(r"\s*#(?![,;\t|])", pair[1])]
    for top, (number, line) in enumerate(kept):
        if heading not in line.lower():
            continue
        separator = max(",;\t|", key=line.count)
        headings = _cells(line, separator, number)
        if times := [name.lower() for name in headings].count(heading):
            if times > 1:
                raise InputError(f"Line {number} has two columns headed {heading!r}.")
            rows = [(at, _cells(row, separator, at)) for at, row in kept[top + 1 :]]
            return Table(headings, [(at, cells) for at, cells in rows if cells])
    return None


def _cells(line: str, separator: str, number: int) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Line {number} is not a row of a table: {error}.") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def as_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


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
    for number, cells in table.rows:
        if len(cells) != len(table.headings) or not all(cells[at] for at in (column, *places)):
            raise InputError(
                f"Line {number} needs a concept's name and {len(places)} labels, one under each "
                "heading."
            )
        if cells[column] in concepts:
            raise InputError(f"Line {number}: concept {cells[column]!r} is listed twice.")
        concepts[cells[column]] = [_label(cells[place]) for place in places]
    return ConceptClass([table.headings[place] for place in places], concepts)


def _label(cell: str) -> str:
    """One spelling for each label: `Yes` is `yes`, and `1.0` and `TRUE` are `1`."""
    number = as_number(cell)
    if number is not None and number.is_integer() and abs(number) < 2**53 and not cell.isdigit():
        return str(int(number))
    return {"true": "1", "false": "0"}.get(cell.lower(), cell.lower())


def _bit_strings(lines: Sequence[str]) -> Iterable[str]:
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
