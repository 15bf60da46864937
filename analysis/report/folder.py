"""Keep a report from being written over someone's own files."""

import re
from pathlib import Path

from teaching.errors import InputError

CONTENTS = ("report.html", "report.docx", "report.tex", "results.json", "figures", "tables")
SIGNATURE = b'"pawlab_results"'
LISTING = ".contents"
"""The files that a report wrote, one on each line."""
_OURS = re.compile(r"(figures|tables)/\w[\w.-]*")


def require_free(out: Path, source: Path | None = None) -> None:
    """`out` may hold an earlier report, and any other file that a report would not replace."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the report.")
    if source and source.resolve().parent == out.resolve() / "tables":
        raise InputError(f"A report in {out} would replace {source}. Name another folder.")
    numbers = out / "results.json"
    if numbers.is_file() and SIGNATURE in numbers.read_bytes():
        return
    for name in CONTENTS:
        if (out / name).exists():
            raise InputError(f"{out / name} is not from a Pawlab report. Name another folder.")


def earlier_files(out: Path) -> list[str]:
    """The figures and tables of the report that is in `out`, if there is one."""
    if (out / LISTING).is_file():
        names = (out / LISTING).read_text(encoding="utf-8", errors="replace").splitlines()
        return [name for name in names if _OURS.fullmatch(name)]
    return []
