"""A manuscript as a LaTeX document."""

from collections.abc import Iterable, Sequence
from functools import cache

from pylatexenc.latexencode import UnicodeToLatexEncoder

from analysis.report.blocks import Table
from analysis.report.manuscript import Heading, Part, Verbatim, printable, runs

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage[margin=1in]{geometry}
\usepackage{amssymb,array,booktabs,longtable}
\setlength{\tabcolsep}{4pt}
\setlength{\emergencystretch}{3em}
\begin{document}"""
_HEADINGS = (
    r"\begin{center}\LARGE %s\end{center}",
    r"\section*{%s}",
    r"\subsection*{%s}",
    r"\subsubsection*{%s}",
)
_ENCODER = UnicodeToLatexEncoder(
    replacement_latex_protection="braces-all",
    unknown_char_policy="keep",
    unknown_char_warning=False,
)
_ROOMY = 26
"""A column is given no more width than this many characters need."""


def to_latex(parts: Iterable[Part]) -> bytes:
    return "\n\n".join([_PREAMBLE, *map(_part, parts), "\\end{document}\n"]).encode()


def _part(part: Part) -> str:
    if isinstance(part, Heading):
        return _HEADINGS[part.level] % _text(part.text)
    if isinstance(part, Verbatim):
        lines = (r"\mbox{}" + _encoded(line) for line in printable(part.text).splitlines())
        return "\\begin{flushleft}\\small\\ttfamily\n" + "\\\\\n".join(lines) + "\n\\end{flushleft}"
    return _table(part) if isinstance(part, Table) else _text(part)


@cache
def _encoded(text: str) -> str:
    encoded: str = _ENCODER.unicode_to_latex(text)
    return encoded.replace("{~}", "~")


def _text(text: str) -> str:
    pieces = []
    for run in runs(text):
        piece = _encoded(run.text.replace("\n", " "))
        piece = rf"\textit{{{piece}}}" if run.italic else piece
        pieces.append(rf"\textbf{{{piece}}}" if run.bold else piece)
    return "".join(pieces)


def _table(table: Table) -> str:
    span = rf"\multicolumn{{{len(table.head)}}}{{p{{.95\linewidth}}}}"
    title = rf"{span}{{\textbf{{{_text(table.title)}}}}}"
    lines = [
        rf"{{\footnotesize\begin{{longtable}}{{{_columns(table)}}}",
        rf"{title} \\[4pt] \toprule {_row(table.head)} \midrule\endhead",
        *map(_row, table.rows),
        r"\bottomrule\end{longtable}}",
    ]
    note = rf"\noindent{{\footnotesize\textit{{Note.}} {_text(table.note)}\par}}"
    return "\n".join(lines + [note] * bool(table.note))


def _row(cells: Sequence[str]) -> str:
    # The braces keep a [ or a * that begins a row from being read as an option of the last.
    return "{}" + " & ".join(map(_text, cells)) + r" \\"


def _columns(table: Table) -> str:
    """Share the line between the columns by what they hold, so that none runs off the page."""
    needs = []
    for head, *cells in zip(table.head, *table.rows, strict=True):
        words = "".join(run.text for run in runs(head)).split()
        lengths = [sum(len(run.text) for run in runs(cell)) for cell in cells]
        needs.append(min(max(*lengths, *map(len, words), 4), _ROOMY) + 2)
    return "".join(
        rf">{{\ragged{'right' if place < table.words else 'left'}\arraybackslash}}"
        rf"p{{\dimexpr{0.99 * need / sum(needs):.3f}\linewidth-2\tabcolsep}}"
        for place, need in enumerate(needs)
    )
