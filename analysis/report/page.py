"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib import resources
from itertools import accumulate, count, takewhile

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from analysis.report import apa
from analysis.report.blocks import Table
from analysis.report.contents import Contents
from analysis.report.rounds import rounds_table
from analysis.results.record import Results
from analysis.wording import counted

# Whatever the sample, these keep the page under 5 MB. The files beside it have everything.
MOST_ROUNDS = 5_000
ROUNDS_BYTES, TYPED_BYTES, TABLE_BYTES, PICTURE_BYTES = 800_000, 500_000, 250_000, 2_000_000
BYTES_PER_TAG = len("<td></td>")

_TEMPLATES = Environment(
    loader=PackageLoader("analysis.report", "page"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    trim_blocks=True,
)


@dataclass(frozen=True)
class Pictures:
    """A figure's two layouts, each as a data URL."""

    wide: str
    narrow: str


def render_page(results: Results, contents: Contents, pictures: Mapping[str, Pictures]) -> str:
    folder = resources.files("analysis.report") / "page"
    script = (folder / "report.js").read_text(encoding="utf-8")
    typed = sum(bool(answers.texts) for answers in results.survey)
    rounds = rounds_table(results, contents.chapter, MOST_ROUNDS)
    return _TEMPLATES.get_template("report.html").render(
        results=results,
        contents=contents,
        apa=apa,
        counted=counted,
        rounds=_fitting(rounds, ROUNDS_BYTES),
        names={each.label: each.name for each in results.conditions},
        fitting=lambda table: _fitting(table, TABLE_BYTES),
        typed=lambda texts: _typed(texts, TYPED_BYTES // typed),
        pictures=pictures,
        figure_numbers=count(1),
        table_numbers=count(1),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _fitting(table: Table, room: int) -> Table:
    return replace(table, rows=table.rows[: _how_many_fit(table.rows, room)])


def _typed(texts: Sequence[str], room: int) -> dict[str, int]:
    """As many of the different answers as fit, each with how often it was given."""
    times = Counter(texts)
    return dict(list(times.items())[: _how_many_fit(zip(times), room)])


def _how_many_fit(rows: Iterable[Sequence[str]], room: int) -> int:
    sizes = (len(escape("").join(row).encode()) + BYTES_PER_TAG * (len(row) + 1) for row in rows)
    return sum(1 for _ in takewhile(lambda size: size <= room, accumulate(sizes)))
