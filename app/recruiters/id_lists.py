"""IDs from earlier studies, as a service exports them or as a person pastes them."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.proposal import Proposal
from app.storage import audit, payees
from teaching.errors import InputError

MAX_BYTES = 20_000_000
MAX_IDS = 200_000
IDS_AT_ONCE = 1000
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
# Best first. An export also has a submission's or an assignment's ID, which keeps nobody out.
HEADINGS = (
    *("prolificpid", "prolificid", "workerid", "participantid", "connectid", "surveycode"),
    *("participant", "worker", "pid", "id"),
)
SHAPES = {
    "prolific": re.compile(r"[0-9a-f]{24}", re.IGNORECASE),
    "mturk": re.compile(r"A[0-9A-Z]{7,24}", re.IGNORECASE),
    "connect": re.compile(r"[0-9a-f-]{24,36}", re.IGNORECASE),
    "sona": re.compile(r"[0-9]{2,9}"),
    # With a separator in it, it is more likely a whole row of a table.
    "link": re.compile(rf"[^\x00-\x1f{SEPARATORS}]{{1,200}}"),
}

Row = tuple[int, list[str]]
"""A line's number and its cells."""


class IdList(NamedTuple):
    ids: set[str]
    column: str | None

    @property
    def summary(self) -> str:
        return counted(len(self.ids), "ID") + (f" from “{self.column}”" if self.column else "")


def read_ids(content: bytes, recruiter: str) -> IdList:
    """A table's ID column, or all of a bare list. Whatever is not clearly an ID is refused."""
    text = _decode(content)
    column, cells = _find_column(text) or (None, _bare_list(text, recruiter))
    ids = {_require_id(line, cell, recruiter) for line, cell in cells if cell}
    if not 0 < len(ids) <= MAX_IDS:
        raise InputError(f"A list must hold from 1 to {MAX_IDS:,} IDs, not {len(ids):,}.")
    return IdList(ids, column)


def keep_out(lab: Lab, listed: IdList, actor: str) -> str:
    """Only keyed hashes are stored, so the list cannot be read back."""
    ids, new = list(listed.ids), 0
    # In short transactions, so that a long list holds up nobody's step.
    for start in range(0, len(ids), IDS_AT_ONCE):
        hashes = set(map(lab.id_hash, ids[start : start + IDS_AT_ONCE]))
        new += lab.database.write(partial(payees.block, id_hashes=hashes))
    wave, added = lab.study.wave, counted(new, "ID")
    lab.database.write(
        lambda connection: audit.record(connection, actor, "change", "keep out", wave, added, wave)
    )
    return f"Read {listed.summary}, of which {new:,} new. They are kept out."


def propose_clearing(lab: Lab) -> Proposal:
    def clear(connection: Connection, actor: str) -> str:
        payees.unblock_all(connection)
        wave = lab.study.wave
        audit.record(connection, actor, "change", "let in", wave, "every listed ID", wave)
        return "The list is empty."

    return Proposal(
        "Empty the list",
        ["Everyone on it is let in again, unless they have taken part here."],
        button="Empty the list",
        carry_out=lambda actor: lab.database.write(lambda connection: clear(connection, actor)),
    )


def _decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"A list can be at most {MAX_BYTES // 10**6} MB. Keep only the ID column.")
    # IDs are ASCII, so an accent in some other column, however encoded, does not matter.
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError('This is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".')
    return text


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[Row]:
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for cells in reader:
            line = reader.line_num
            yield line, list(map(_bare, cells))
    except csv.Error as error:
        raise InputError(
            f"Line {line + 1} cannot be read ({error}). Look for a stray quote or a very long "
            "cell, or keep only the ID column."
        ) from error


def _bare(cell: str) -> str:
    return cell.replace("\N{NO-BREAK SPACE}", " ").strip().strip("'\"\u200b\ufeff").strip()


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold()).removesuffix("s")


def _find_column(text: str) -> tuple[str, Iterator[tuple[int, str]]] | None:
    """The best heading near the top, under whichever separator reveals it."""
    found = [
        (_rank(cell, cells), line, place, separator, cell)
        for separator in SEPARATORS
        for line, cells in islice(_rows(text[:100_000], separator), HEADER_WITHIN_ROWS)
        for place, cell in enumerate(cells)
        if _heading(cell) in HEADINGS
    ]
    if not found:
        return None
    *_, header_line, place, separator, heading = min(found)
    rows = _rows(text, separator, strict=True)
    below = (row for row in rows if row[0] > header_line and any(row[1]))
    return heading, _column(below, place, heading)


def _rank(heading: str, row: list[str]) -> tuple[bool, int, int]:
    may_be_a_title = sum(map(bool, row)) == 1
    return may_be_a_title, HEADINGS.index(_heading(heading)), -len(row)


def _column(rows: Iterator[Row], place: int, heading: str) -> Iterator[tuple[int, str]]:
    for line, cells in rows:
        if len(cells) <= place:
            raise InputError(f"Line {line} ends before the column “{heading}”. Is it cut short?")
        # Joining two exports repeats the header, and Qualtrics adds a row of its own.
        if _heading(cells[place]) != _heading(heading) and '"ImportId"' not in cells[place]:
            yield line, cells[place]


def _bare_list(text: str, recruiter: str) -> Iterator[tuple[int, str]]:
    # An ID of the plain link may have a space in it, and a service's cannot.
    between = f"[{SEPARATORS}]" if recruiter == "link" else rf"[{SEPARATORS}\s]"
    for line, written in enumerate(text.splitlines(), 1):
        for cell in re.split(between, written):
            yield line, _bare(cell)


def _require_id(line: int, cell: str, recruiter: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.IGNORECASE):
        raise InputError(
            f"Line {line}: a spreadsheet has turned an ID into the number {cell}. "
            "Use the file as the service gave it."
        )
    if "\ufffd" in cell:
        raise InputError(f'Line {line} is not UTF-8 text. Save the list as "CSV UTF-8".')
    if not SHAPES[recruiter].fullmatch(cell):
        raise InputError(
            f"Line {line}: {cell[:30]!r} is not an ID from this study's recruiter ({recruiter}). "
            "Give IDs alone, or a table with a column headed “Participant id”."
        )
    return cell.casefold()
