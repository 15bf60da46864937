"""Small tables as people save them: any usual separator, blank rows, a title above the header."""

import csv
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from teaching.demonstration.concepts import ConceptClass
from teaching.errors import InputError


class Table(NamedTuple):
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # With their line numbers.


def find_table(lines: Sequence[str], heading: str) -> Table | None:
    """The table whose header has this heading, in any letter case, if there is one."""
    for top, line in enumerate(lines):
        if heading not in line.lower():
            continue
        separator = max(",;\t|", key=line.count)
        headings = _cells(line, separator, top + 1)
        if heading in map(str.lower, headings):
            below = enumerate(lines[top + 1 :], top + 2)
            rows = [(number, _cells(row, separator, number)) for number, row in below]
            return Table(headings, [(number, cells) for number, cells in rows if cells])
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
        bits = "".join(sign for sign in line.partition("#")[0] if sign not in ' \t,;|"')
        if bits.strip("01"):
            raise InputError(
                f"Line {number}: {line.strip()[:40]!r} is not a row of 0 and 1. For names or "
                "other labels, use a table with a column headed 'concept'."
            )
        if bits:
            yield bits
