"""The report's text and tables, in the order that a journal asks for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from markupsafe import Markup

from analysis.report.blocks import Table
from analysis.report.contents import Contents
from analysis.report.manuscript import Heading, Part
from analysis.results.record import Results

MOST_ROWS = 100
"""A longer table is for a spreadsheet, and not for a paper."""
PRIVATE = ("changes",)


def paper_parts(results: Results, contents: Contents) -> Iterator[Part]:
    yield Heading(results.name, 0)
    if results.caveat:
        yield Markup("<b>{}.</b> These are not results from real participants.").format(
            results.caveat
        )
    for part, paragraphs in contents.text.items():
        yield Heading(part)
        for title, text in paragraphs.items():
            yield from [Heading(title, 2)] * (title != part)
            yield text
    if contents.chapter.references:
        yield Heading("References")
        yield from contents.chapter.references
    yield Heading("Tables")
    numbers = count(1)
    for table in contents.blocks():
        if isinstance(table, Table):
            # Numbered as on the page, even past one that is left out.
            title = f"Table {next(numbers)}. {table.title}"
            if len(table.rows) > MOST_ROWS or table.name in PRIVATE:
                yield f"{title}: see the report’s page and its folder of tables."
            else:
                yield replace(table, title=title)
