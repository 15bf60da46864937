"""Find a table's cells in a CSV file, however a spreadsheet has saved it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from analysis.dataset.columns import Table
from teaching.csv_table import OPENING_CHARACTERS, Header, find_header
from teaching.errors import InputError

MAX_MEGABYTES = 400
MAX_COLUMNS = 1000
MAX_CELLS = 10_000_000
CELLS_AT_ONCE = 1_000_000
"""A cell is some 60 bytes as text, and 8 as a number, so a big file is converted in parts."""
_FOOTER = re.compile(r"((grand )?totals?|sum|mean|average):?|```", re.IGNORECASE)


def read_headings(path: Path, table: Table) -> list[str]:
    """Those of the row that is most like this table's header."""
    with _open_text(path) as file:
        header = _likeliest_header(file.read(OPENING_CHARACTERS), table)
    return header.cells if header else []


def read_cells(path: Path, table: Table, with_others: bool = False) -> Iterator[pd.DataFrame]:
    """The table's columns as text, in parts, indexed by the row numbers of a spreadsheet."""
    with _open_text(path) as file:
        header = _find_header(path, file.read(OPENING_CHARACTERS), table)
        file.seek(0)
        file.read(header.offset)
        known = {place: name for place, name in enumerate(header.cells) if name in table.names}
        parts = _parts(path, file, header, list(known))
        kept = known | _other_columns(header, table) if with_others else known
        most = min(table.max_rows, MAX_CELLS // len(kept)) if with_others else table.max_rows
        held = next(parts)
        rows = len(held)
        for part in parts:
            rows += len(part)
            _require_few_rows(path, most, rows)
            # How numbers are written is judged a part at a time, so none is left small.
            if min(len(held), len(part)) < 1000:
                held = pd.concat([held, part])
            else:
                yield _named(path, header, held, kept)
                held = part
    _require_few_rows(path, most, rows)
    if len(held) and _is_footer(held.iloc[-1], known):
        held = held.iloc[:-1]
    yield _named(path, header, held, kept)


def _other_columns(header: Header, table: Table) -> dict[int, str]:
    """Without any that has no heading of its own."""
    counts = Counter([*header.cells, *table.names, "", "row"])
    return {place: name for place, name in enumerate(header.cells) if counts[name] == 1}


def _open_text(path: Path) -> TextIO:
    if not path.is_file():
        raise InputError(f"{path} is missing.")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path} is over {MAX_MEGABYTES} MB, the most that can be read.")
    open_file = partial(path.open, encoding="utf-8-sig", newline="")
    with suppress(UnicodeDecodeError), open_file() as file:
        if not any("\0" in block for block in iter(partial(file.read, 2**20), "")):
            return open_file()
    raise InputError(f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".')


def _require_few_rows(path: Path, most: int, rows: int) -> None:
    if rows > most:
        raise InputError(f"{path} has over {most:,} rows, the most that can be read.")


def _parts(path: Path, file: TextIO, header: Header, known: list[int]) -> Iterator[pd.DataFrame]:
    width, headings = len(header.cells), None
    try:
        for cells in pd.read_csv(
            file,
            sep=header.separator,
            header=None,
            # One spare column allows for a separator at the end of each row.
            names=range(width + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=CELLS_AT_ONCE // width,
        ):
            cells.index += header.row
            headings = headings or {place: cells[place].iloc[0] for place in known}
            yield _data_rows(cells, headings)
    except pd.errors.ParserError as error:
        raise _unparsed(path, header, str(error)) from error


def _named(path: Path, header: Header, cells: pd.DataFrame, known: dict[int, str]) -> pd.DataFrame:
    spare = cells[len(header.cells)]
    for row, spilled in spare[spare.to_numpy() != ""].items():
        if spilled.strip():
            raise _too_wide(path, header, row)
    return cells[list(known)].rename(columns=known)


@lru_cache(maxsize=4096)
def column_name(heading: str) -> str:
    """A heading as the export spells it: `Next Tile`, `nextTile` and `next-tile` are one name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", heading))
    return re.sub(r"\W+", "_", words.casefold()).strip("_")


def _likeliest_header(opening: str, table: Table) -> Header | None:
    """The row that names most of the table's columns, in the export's spelling."""
    wanted = set(map(column_name, table.names))

    def merit(cells: list[str]) -> tuple[int] | None:
        return (named,) if (named := len(wanted.intersection(map(column_name, cells)))) else None

    if (header := find_header(opening, merit)) is None:
        return None
    declared = {column_name(name): name for name in table.names}
    names = map(column_name, header.cells)
    return header._replace(cells=[declared.get(name, name) for name in names])


def _find_header(path: Path, opening: str, table: Table) -> Header:
    header = _likeliest_header(opening, table)
    names = header.cells if header else []
    missing = ", ".join(c.name for c in table.columns if not c.optional and c.name not in names)
    if header is None:
        raise InputError(f"{path} has no header row. It needs the columns {missing}.")
    where = f"{path}, row {header.row}: the header"
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{where} has over {MAX_COLUMNS:,} columns. Remove those not needed.")
    if missing:
        raise InputError(f"{where} lacks {missing}. Add or rename the column.")
    for name in table.names:
        if names.count(name) > 1:
            raise InputError(f"{where} has {name} twice. Remove or rename one.")
    return header


def _data_rows(cells: pd.DataFrame, headings: dict[int, str]) -> pd.DataFrame:
    """Without empty rows, and without the header, which joining files repeats."""
    empty = np.arange(len(cells))
    header = np.arange(len(cells))
    for place, heading in headings.items():
        column = cells[place].to_numpy()
        header = header[column[header] == heading]
        empty = empty[[not cell or cell.isspace() for cell in column[empty]]]
    return cells.drop(cells.index[np.union1d(empty, header)])


def _is_footer(row: "pd.Series[str]", known: dict[int, str]) -> bool:
    """Whether this last row is a total, or the end of a code block, and nobody's data."""
    label = next(cell for cell in row if cell.strip())
    if "participant" not in known.values():
        return False
    unassigned = not any(name == "condition" and row[place] for place, name in known.items())
    return unassigned and bool(_FOOTER.fullmatch(label.strip()))


def _too_wide(path: Path, header: Header, row: object) -> InputError:
    return InputError(
        f"{path}, row {row}: there are more cells than the header's {len(header.cells)}. "
        f"Put quotes around any cell that holds {header.separator!r}."
    )


def _unparsed(path: Path, header: Header, complaint: str) -> InputError:
    if wide := re.search(r"fields in line (\d+)", complaint):
        return _too_wide(path, header, header.row + int(wide[1]) - 1)
    if unclosed := re.search(r"starting at row (\d+)", complaint):
        row = header.row + int(unclosed[1])
        return InputError(f"{path}, row {row}: a quote is never closed. Is the file cut short?")
    return InputError(f"{path} cannot be read as CSV: {complaint.strip()}")
