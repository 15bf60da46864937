"""Turn rows of numbers into tables of text."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.report import apa
from analysis.report.apa import MISSING, number, percent
from analysis.report.blocks import Table
from analysis.results.record import Results

Row = dict[Any, Any]
Cell = Callable[[Row], str]
Columns = dict[str, Cell]


def table(
    name: str,
    title: str,
    rows: pd.DataFrame | Iterable[Row],
    columns: Mapping[str, Cell],
    note: str = "",
    words: int = 1,
) -> Table:
    """A column with nothing to show is left out."""
    records = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else list(rows)
    texts = {head: [cell(row) for row in records] for head, cell in columns.items()}
    kept = {head: cells for head, cells in texts.items() if set(cells) - {MISSING}}
    words = sum(head in kept for head in list(columns)[:words])
    return Table(name, title, list(kept), list(zip(*kept.values(), strict=True)), note, words)


def label(results: Results, column: str = "condition") -> Cell:
    """A row may be of a group of people, who each meet several conditions."""
    labels = results.labels
    return lambda row: labels.get(row[column], str(row[column]))


def show(column: str, text: Callable[[Any], str] = number) -> Cell:
    return lambda row: text(row.get(column))


def with_interval(value: str, limits: str) -> str:
    return Markup('{} <span class="limits">{}</span>').format(value, limits) if limits else value


def estimate(column: str, rate: bool = False) -> Cell:
    """The value of `column`, with the interval from `column_low` to `column_high`."""

    def cell(row: Row) -> str:
        if pd.isna(row.get(column)):
            return MISSING
        value = percent(row[column]) if rate else number(row[column])
        return with_interval(value, apa.limits(row, column, rate))

    return cell


def difference(rate: bool, column: str = "estimate") -> Cell:
    """The value of `column`, with the interval from `low` to `high`."""
    return lambda row: with_interval(*apa.sized(row[column], row["low"], row["high"], rate))


def p_value(row: Row) -> str:
    if pd.isna(row["p"]):
        return MISSING
    text = apa.probability(row["p"])
    return Markup("<b>{}</b>").format(text) if row["p"] < apa.ALPHA else text


def texts(values: "pd.Series[Any]", text: Callable[[Any], str]) -> list[str]:
    """A whole column, with each distinct value written once, since there may be very many."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    written = [text(value) for value in distinct]
    return [written[code] for code in codes]


def yes_no(flag: Any) -> str:
    return MISSING if pd.isna(flag) else "yes" if flag else "no"
