"""Find a table's cells in a CSV file, however a spreadsheet has saved it."""

import io
import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.dataset.columns import Table
from teaching.csv_table import Header, find_header
from teaching.errors import InputError

MAX_BYTES = 2**30
_FOOTER = re.compile(r"((grand )?totals?|sum|mean|average):?|```", re.IGNORECASE)


def read_cells(path: Path, table: Table) -> pd.DataFrame:
    """The table's columns as text, indexed by the row numbers that a spreadsheet shows."""
    text = _read_text(path)
    header = _find_header(path, text, table)
    width = len(header.cells)
    try:
        cells = pd.read_csv(
            io.BytesIO(text[header.offset :].encode()),
            sep=header.separator,
            header=None,
            # One spare column allows for a separator at the end of each row.
            names=range(width + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise _unparsed(path, header, str(error)) from error
    cells.index = pd.RangeIndex(header.row, header.row + len(cells), name="row")
    known = {place: name for place, name in enumerate(header.cells) if name in table.names}
    cells = _data_rows(cells, list(known))
    if len(cells) and _is_footer(cells.iloc[-1], known):
        cells = cells.iloc[:-1]
    for row, spilled in cells[width][cells[width].to_numpy() != ""].items():
        if spilled.strip():
            raise _too_wide(path, header, row)
    return cells[list(known)].rename(columns=known)


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path} is missing.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**30} GB, the most that can be read.")
    advice = f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".'
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(advice) from error
    if "\0" in text:
        raise InputError(advice)
    return text


def column_name(heading: str) -> str:
    """A heading as the export spells it: `Next Tile`, `nextTile` and `next-tile` are one name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", heading))
    return re.sub(r"\W+", "_", words.casefold()).strip("_")


def _find_header(path: Path, opening: str, table: Table) -> Header:
    """The row that names most of the table's columns, in the export's spelling."""
    wanted = set(table.names)

    def merit(cells: list[str]) -> tuple[int] | None:
        return (named,) if (named := len(wanted.intersection(map(column_name, cells)))) else None

    header = find_header(opening, merit)
    names = list(map(column_name, header.cells)) if header else []
    missing = ", ".join(c.name for c in table.columns if not c.optional and c.name not in names)
    if header is None:
        raise InputError(f"{path} has no header row. It needs the columns {missing}.")
    where = f"{path}, row {header.row}: the header"
    if missing:
        raise InputError(f"{where} lacks {missing}. Add or rename the column.")
    for name in table.names:
        if names.count(name) > 1:
            raise InputError(f"{where} has {name} twice. Remove or rename one.")
    return header._replace(cells=names)


def _data_rows(cells: pd.DataFrame, known: list[int]) -> pd.DataFrame:
    """Without empty rows, and without the header, which joining files repeats."""
    empty = np.arange(len(cells))
    header = np.arange(len(cells))
    for place in known:
        column = cells[place].to_numpy()
        header = header[column[header] == column[0]]
        empty = empty[[not cell or cell.isspace() for cell in column[empty]]]
    return cells.drop(cells.index[np.union1d(empty, header)])


def _is_footer(row: "pd.Series[str]", known: dict[int, str]) -> bool:
    """Whether this last row is a total, or the end of a code block, and nobody's data."""
    label = next(cell for cell in row if cell.strip())
    unassigned = any(name == "condition" and not row[place] for place, name in known.items())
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
