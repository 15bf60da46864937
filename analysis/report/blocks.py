"""What a report is made of. The page, the Word file and the LaTeX file are all set from these.

Any text may be plain, or `Markup` with `<i>` and `<b>`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from markupsafe import Markup

from analysis.results.record import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


@dataclass(frozen=True)
class Table:
    """One with no rows, or with nothing but its first column, is left out."""

    name: str
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1
    """How many columns, from the left, hold words and not numbers."""

    def __bool__(self) -> bool:
        return bool(self.rows) and len(self.head) > 1


@dataclass(frozen=True)
class Figure:
    name: str
    """Of its files."""
    title: str
    draw: Callable[[Results, float], "Drawing"]
    """Takes the width in inches. It runs in another process, so it cannot be a lambda."""
    alt: str
    note: str = ""
    shown: bool = True
    any_size: bool = False
    """Whether it can still be read with more conditions than an axis has room to name."""

    def __bool__(self) -> bool:
        return self.shown


@dataclass(frozen=True)
class Notice:
    title: str
    sentences: Sequence[str]

    def __bool__(self) -> bool:
        return bool(self.sentences)


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str = ""


Block = Table | Figure | Notice | str
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    """One with nothing but paragraphs to show is left out."""

    name: str
    title: str
    blocks: Sequence[Block]
    tag: str = ""
    """Such as "Exploratory"."""

    def __bool__(self) -> bool:
        return any(block for block in self.blocks if not isinstance(block, str))


@dataclass(frozen=True)
class Chapter:
    """What a kind of task adds to the report. Every part is optional."""

    opening: Sequence[str] = ()
    """A plain sentence or two on what was found, after the frame's."""
    figure: Figure | None = None
    """Heads the report, with `tiles`, for a task whose main outcome is not success."""
    tiles: Sequence[Tile] = ()
    sections: Sequence[Section] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For the table of every round: under each heading, a text for each of `results.rounds`."""
    conditions: Table | None = None
    """Each condition's settings."""
    procedure: Sequence[str] = ()
    """The Method's sentences on the task."""
    analysis: Sequence[str] = ()
    """The Method's sentences on the task's own measures."""
    findings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The sentences of each Results paragraph, by its title. One of the frame's is continued."""
    references: Sequence[str] = ()
    can_succeed: bool = True
    """False leaves out success and steps, where nothing that people did could change them."""


def paragraph(sentences: Iterable[str]) -> Markup:
    """Sentences in a row, without the empty ones: `text * applies` leaves one out."""
    return Markup(" ").join(sentence for sentence in sentences if sentence)
