"""Table 1: steps to teach Taxi's preconditions, with ours beside the paper's."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis import style
from analysis.demonstration.experiments import Reproduction
from analysis.demonstration.published import TABLE_1
from teaching.demonstration.taxi.lessons import Spread


class Row(NamedTuple):
    actions: str
    teacher: str
    paper: int
    literal: Spread
    flexible: Spread
    exact: int


# Heading, left edge or centre as a share of the table's width, colour and marker.
_COLUMNS = (
    ("Actions", 0.0, style.INK, ""),
    ("Teacher", 0.235, style.INK, ""),
    ("Paper", 0.42, style.INK, "x"),
    ("Literal", 0.58, style.ORANGE, "s"),
    ("Flexible", 0.78, style.GREEN, "^"),
    ("Exact", 0.94, style.BLUE, "o"),
)


def table_rows(results: Reproduction) -> list[Row]:
    return [
        Row(
            actions,
            teacher.upper(),
            TABLE_1[actions][teacher],
            ours.greedy["literal"],
            ours.greedy["flexible"],
            len(ours.exact),
        )
        for actions, teachers in results.taxi.items()
        for teacher, ours in teachers.items()
    ]


@style.styled()
def table_one(results: Reproduction) -> Figure:
    rows, settings = table_rows(results), results.settings
    figure = style.new_figure(style.FULL_WIDTH, 3.5)
    table, chart = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    table.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -1.9))
    table.set_title("Steps to teach Taxi’s preconditions")
    table.set_axis_off()
    _table(table, rows)
    _chart(chart, rows)
    for axes in (table, chart):
        axes.axhline(-0.5, color=style.INK, linewidth=0.7)
        for line in range(2, len(rows), 2):
            axes.axhline(line - 0.5, color=style.FAINT, linewidth=0.8)
    table.axhline(len(rows) - 0.5, color=style.GREY, linewidth=0.7, clip_on=False)
    figure.supxlabel(
        f"Literal and flexible are two readings of Algorithm 1: median (range) over "
        f"{settings.tie_breaks} random tie-breaks. STD is the paper’s approximation.\n"
        f"The paper does not list its predicates, so its {settings.taxi_size} × "
        f"{settings.taxi_size} domain is not ours, and its lessons can beat our optimum.",
        fontsize=7.5,
        color=style.GREY,
    )
    return figure


def _table(axes: Axes, rows: list[Row]) -> None:
    for column, (heading, x, colour, marker) in enumerate(_COLUMNS):
        align = "center" if marker else "left"
        axes.text(x, -0.95, heading, ha=align, va="center", weight="bold", fontsize=8.5)
        if marker:
            axes.plot(x, -1.55, marker=marker, color=colour)
        for y, row in enumerate(rows):
            if column or y % 2 == 0:
                weight = "bold" if heading == "Exact" else "normal"
                axes.text(x, y, str(row[column]), ha=align, va="center", weight=weight, size=8.5)


def _chart(axes: Axes, rows: list[Row]) -> None:
    paper, literal, flexible, exact = ({"color": c[2], "marker": c[3]} for c in _COLUMNS[2:])
    for y, row in enumerate(rows):
        for spread, look, lane in ((row.literal, literal, -0.25), (row.flexible, flexible, 0.25)):
            axes.hlines(y + lane, spread.least, spread.most, look["color"], linewidth=1)
            axes.plot(spread.median, y + lane, look["marker"], color=look["color"], markersize=4)
        axes.plot(row.exact, y, exact["marker"], color=exact["color"], markersize=5)
        axes.plot(row.paper, y, paper["marker"], color=paper["color"], markersize=5.5)
    axes.set(xlim=(0, None), xlabel="Steps", yticks=[])
    axes.spines["left"].set_visible(False)
    for x in axes.get_xticks()[:-1]:
        axes.vlines(x, -0.5, len(rows) - 0.5, style.FAINT, linewidth=0.6, zorder=0)
