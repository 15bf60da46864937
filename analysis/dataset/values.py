"""Turn a column of cells into the values that its declaration promises."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.dataset.columns import Table
from analysis.dataset.spreadsheet import read_cells
from analysis.dataset.text import restore
from teaching.errors import InputError
from teaching.tasks.columns import Column

Cells = NDArray[np.object_]
Parsed = tuple[NDArray[Any], NDArray[np.bool_]]
"""The values, and which of them are acceptable."""

# A spreadsheet writes TRUE and FALSE in its own language.
_TRUE = {"true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_FALSE = {"false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"}
_NO_VALUE = {"", "na", "n/a", "nan", "null"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u3000]")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]0+)?")
_THOUSANDS_BEFORE_DECIMALS = (
    (re.compile(r"-?\d{1,3}(,\d{3})+\.\d+"), ","),
    (re.compile(r"-?\d{1,3}(\.\d{3})+,\d+"), "."),
    (re.compile(r"-?\d{1,3}( \d{3})+([.,]\d+)?"), " "),
)
_THREE_ZERO_DECIMALS = re.compile(r"-?\d+[.,]000|")


def read_table(path: Path, table: Table, with_others: bool = False) -> pd.DataFrame:
    """With `row` for each row's number. Other columns are numbers where all their cells are."""
    declared, parts = {column.name: column for column in table.columns}, defaultdict(list)
    for cells in read_cells(path, table, with_others):
        for name in (
            *(name for name in declared if name in cells),
            *cells.columns.difference(table.names),
        ):
            column = declared.get(name) or Column(name, "text", "", blank=True)
            parts[name].append(_read_column(path, column, cells[name]))
        parts["row"].append(cells.index.to_numpy())
    values = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    values |= {name: _other(values[name]) for name in values.keys() - {"row", *declared}}
    worded = {name: str for name, found in values.items() if found.dtype == object}
    return pd.DataFrame(values, copy=False).astype(worded)


def _other(cells: Cells) -> NDArray[Any]:
    """1,024 could be either of two numbers, so it stays text unless its column shows which."""
    codes, spellings = pd.factorize(cells)
    words = _each(folded, spellings)
    marked = [word for word in words if "," in word]
    for pattern, separator in _THOUSANDS_BEFORE_DECIMALS:
        if any(map(pattern.fullmatch, words)):
            words, marked = np.array([word.replace(separator, "") for word in words], object), []
    numbers, valid = _numbers(Column("", "number", "", -np.inf, np.inf, blank=True), words)
    if valid.all() and not (marked and all(map(_GROUPED.fullmatch, marked))):
        return numbers[codes]
    return _each(lambda cell: None if folded(cell) in ("", "na") else tidy(cell), spellings)[codes]


def _read_column(path: Path, column: Column, cells: "pd.Series[str]") -> NDArray[Any]:
    """The column's values, or an error that names the first row that has none."""
    # Most columns repeat a few spellings, and each is read once.
    codes, spellings = pd.factorize(cells.to_numpy())
    values, acceptable = _READERS[column.kind](column, spellings)
    if not acceptable.all():
        first = int(np.argmin(acceptable[codes]))
        cell = cells.iloc[first].strip()
        found = repr(cell[:40] + "…" * (len(cell) > 40)) if cell else "empty"
        raise InputError(
            f"{path}, row {cells.index[first]}: {column.name} is {found}, "
            f"and must be {_expected(column)}."
        )
    return values[codes]


def tidy(cell: str) -> str:
    """A name as it was written, with plain spaces."""
    return _SPACE.sub(" ", unicodedata.normalize("NFC", cell)).strip()


def folded(cell: str) -> str:
    """What is left to compare once letter case and styles of character are set aside."""
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def _each(read: Callable[[str], object], cells: Iterable[str]) -> Cells:
    return np.array([read(cell) for cell in cells], dtype=object)


def _filled(column: Column, values: Cells) -> Parsed:
    return values, (values != "") | column.blank


def _names(column: Column, cells: Cells) -> Parsed:
    values, filled = _filled(column, _each(tidy, cells))
    return values, filled & np.array([not _CONTROL.search(each) for each in values], dtype=bool)


def _choices(column: Column, cells: Cells) -> Parsed:
    spelled = dict.fromkeys(_NO_VALUE if column.blank else (), "")
    spelled |= {folded(each): each for each in column.choices} | {c: c for c in column.choices}
    values = _each(lambda cell: spelled.get(cell, spelled.get(folded(cell))), cells)
    return values, np.array([value is not None for value in values], dtype=bool)


def _flags(column: Column, cells: Cells) -> Parsed:
    words = list(map(folded, cells))
    values = np.array([1 if w in _TRUE else 0 if w in _FALSE else _number(w) for w in words])
    valid = (values == 0) | (values == 1)
    if column.blank and not valid.all():
        return values, valid | np.array([word in _NO_VALUE for word in words], dtype=bool)
    return values == 1, valid


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def _ungrouped(cell: str) -> str:
    grouped = _GROUPED.fullmatch(cell)
    return cell.replace(grouped[1], "") if grouped else cell


def _numbers(column: Column, cells: Cells) -> Parsed:
    whole = column.kind == "whole"
    try:
        # As exported. Only `int` will do for whole numbers: `float` would misread 1.000.
        values = cells.astype(np.int64 if whole else float).astype(float)
        empty = np.isnan(values)
    except (ValueError, OverflowError):
        words = list(map(folded, cells))
        # 2.000 is two if the whole column has three decimals, and otherwise two thousand.
        if whole and not all(map(_THREE_ZERO_DECIMALS.fullmatch, words)):
            words = list(map(_ungrouped, words))
        values = np.array(list(map(_number, words)), dtype=float)
        empty = np.array([word in _NO_VALUE for word in words], dtype=bool)
    valid = np.isfinite(values) & (column.low <= values) & (values <= column.high)
    if whole:
        valid &= values == np.floor(values)
    if whole and valid.all():
        return values.astype(np.int64), valid
    return values, valid | (empty & column.blank)


_READERS: dict[str, Callable[[Column, Cells], Parsed]] = {
    "name": _names,
    "text": lambda column, cells: _filled(column, _each(restore, cells)),
    # No result depends on a date, so however a spreadsheet has respelled one, it is not guessed at.
    "time": lambda column, cells: (cells, np.ones(len(cells), dtype=bool)),
    "choice": _choices,
    "flag": _flags,
    "whole": _numbers,
    "number": _numbers,
}


def _expected(column: Column) -> str:
    if column.kind == "flag":
        return "0 or 1"
    if column.kind == "choice":
        return "one of " + ", ".join(column.choices)
    if column.kind not in ("whole", "number"):
        return "a name, on one line" if column.kind == "name" else "filled in"
    noun = "a whole number" if column.kind == "whole" else "a number"
    if column.high < 2**53:
        return f"{noun} from {column.low:,} to {column.high:,}"
    return f"{noun}, {column.low} or more" if column.low >= 0 else noun
