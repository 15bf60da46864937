"""IDs from earlier studies, as a service exports them or as a person pastes them."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from analysis.wording import counted
from teaching.csv_table import SEPARATORS, Header, find_header, rows_below
from teaching.errors import InputError

MAX_BYTES = 20_000_000
MAX_IDS = 200_000
# Best first. An export also has a submission's or an assignment's ID, which keeps nobody out.
HEADINGS = (
    *("recruiterid", "prolificpid", "prolificid", "workerid", "participantid", "connectid"),
    *("participant", "worker", "pid", "id", "studentid"),
)
LONE_HEADINGS = ("email", "emailaddres", "name", "studentnumber", "username")
"""These head IDs only where there is no other column. `_heading` drops a last s."""
SHAPES = {
    "prolific": re.compile(r"[0-9a-f]{24}", re.IGNORECASE),
    "mturk": re.compile(r"A[0-9A-Z]{7,24}", re.IGNORECASE),
    "connect": re.compile(r"[0-9a-f-]{24,36}", re.IGNORECASE),
    # With a separator in it, it is more likely a whole row of a table.
    "link": re.compile(rf"[^\x00-\x1f{SEPARATORS}]{{1,200}}"),
}
"""SONA has none: a survey code belongs to one study, so no list of them keeps anyone out."""
PSEUDONYM = re.compile(r"p-[bcdfghjkmnpqrstvwxz]{10}", re.IGNORECASE)
GIVE_IDS = "Give IDs alone, or a table with a column headed “Participant id”."
NO_COLUMN = f"This is a table, and none of its columns is headed as IDs. {GIVE_IDS}"

Cell = tuple[int, str]
"""A line's number, and what stands there."""


class IdList(NamedTuple):
    ids: list[str]
    """In the list's order. Letter case tells no two apart, and each is as it was first spelled."""
    column: str | None

    @property
    def summary(self) -> str:
        return counted(len(self.ids), "ID") + (f" from “{self.column}”" if self.column else "")


def read_ids(content: bytes, recruiter: str) -> IdList:
    """A table's ID column, or all of a bare list. Whatever is not clearly an ID is refused."""
    if recruiter not in SHAPES:
        raise InputError(
            "A survey code belongs to one study, so a list keeps nobody out. Use SONA's own "
            "disqualifiers."
        )
    text = _decode(content)
    if header := find_header(text, _merit):
        place = min(range(len(header.cells)), key=lambda each: _rank(header.cells[each]))
        column, cells = _bare(header.cells[place]), _column(text, header, place)
    else:
        column, cells = None, _bare_list(text, recruiter)
    ids: dict[str, str] = {}
    for line, cell in cells:
        if cell:
            ids.setdefault(cell.casefold(), _require_id(line, cell, recruiter))
    if not 0 < len(ids) <= MAX_IDS:
        raise InputError(f"A list must hold from 1 to {MAX_IDS:,} IDs, not {len(ids):,}.")
    return IdList(list(ids.values()), column)


def _decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"A list can be at most {MAX_BYTES // 10**6} MB. Keep only the ID column.")
    # IDs are ASCII, so an accent in some other column, however encoded, does not matter.
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError('This is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".')
    return text


def _bare(cell: str) -> str:
    return cell.replace("\N{NO-BREAK SPACE}", " ").strip().strip("'\"\u200b\ufeff").strip()


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold()).removesuffix("s")


def _rank(cell: str) -> int:
    return HEADINGS.index(heading) if (heading := _heading(cell)) in HEADINGS else len(HEADINGS)


def _merit(cells: list[str]) -> tuple[int, ...] | None:
    if (best := min(map(_rank, cells))) == len(HEADINGS):
        return None
    is_no_title = sum(map(bool, cells)) > 1
    return is_no_title, -best, len(cells)


def _column(text: str, header: Header, place: int) -> Iterator[Cell]:
    heading, rows = header.cells[place], rows_below(text, header)
    top = list(islice(rows, 2))
    # Qualtrics puts each question's wording under the header, and its ImportId under that.
    if top and '"ImportId"' in "".join(top[-1][1]):
        top = []
    elif top and {"Start Date", "Response ID"} & set(top[0][1]):
        top = top[1:]
    for line, cells in chain(top, rows):
        if len(header.cells) == 1 and any(cells[1:]):
            raise InputError(f"Line {line}: {NO_COLUMN}")
        if len(cells) <= place:
            raise InputError(f"Line {line} ends before the column “{heading}”. Is it cut short?")
        # Joining two exports repeats the header.
        if _heading(cells[place]) != _heading(heading) and '"ImportId"' not in cells[place]:
            yield line, _bare(cells[place])


def _bare_list(text: str, recruiter: str) -> Iterator[Cell]:
    # An ID of the plain link may have a space in it, and a service's cannot.
    between = f"[{SEPARATORS}]" if recruiter == "link" else rf"[{SEPARATORS}\s]"
    lines = [list(filter(None, map(_bare, re.split(between, each)))) for each in text.splitlines()]
    # Anything can be an ID of the plain link, so only its shape tells a table from a list.
    if recruiter == "link" and sum(len(cells) > 1 for cells in lines) > 1:
        raise InputError(NO_COLUMN)
    found = [(line, cell) for line, cells in enumerate(lines, 1) for cell in cells]
    first = next(filter(None, lines), [])
    return iter(found[1:] if len(first) == 1 and _heading(first[0]) in LONE_HEADINGS else found)


def _require_id(line: int, cell: str, recruiter: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.IGNORECASE):
        raise InputError(
            f"Line {line}: a spreadsheet has turned an ID into the number {cell}. "
            "Use the file from before that."
        )
    if "\ufffd" in cell:
        raise InputError(f'Line {line} is not UTF-8 text. Save the list as "CSV UTF-8".')
    if PSEUDONYM.fullmatch(cell):
        raise InputError(
            f"Line {line}: {cell} is a pseudonym, and those keep nobody out. Use that study's "
            "private key, from its Data page or `pawlab export --key FILE`."
        )
    if not SHAPES[recruiter].fullmatch(cell):
        raise InputError(
            f"Line {line}: {cell[:30]!r} is not an ID from this study's recruiter ({recruiter}). "
            + GIVE_IDS
        )
    return cell
