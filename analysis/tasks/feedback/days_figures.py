"""Training in days: how the dog comes on, and the feedback for each move on a map."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow, Rectangle
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import COLOURS, GREY, INK, MARKERS, styled
from analysis.tasks.feedback.teaching_figures import feedback_scale, is_dark
from teaching.feedback.garden import DIRECTIONS, Garden

ARROW: dict[str, Any] = {
    "width": 0.22,
    "head_width": 0.22,
    "head_length": 0.12,
    "length_includes_head": True,
}
MOST_MAPS, WIDEST_MAP = 12, 4


def gardens(results: Results) -> dict[str, Garden]:
    """Of the conditions that are in days, and have someone in them."""
    shown = set(results.own.by_day["condition"])
    return {x.name: x.settings.garden.build() for x in results.conditions if x.name in shown}


def has_flowers(results: Results) -> bool:
    return any(garden.flowers for garden in gardens(results).values())


def can_map(results: Results) -> bool:
    found = gardens(results).values()
    return 0 < len(found) <= MOST_MAPS and all(max(each.size) <= WIDEST_MAP for each in found)


@styled()
def by_day(results: Results, width: float) -> Figure:
    table = results.own.by_day
    titles = {"feedback": "The day’s total feedback"}
    if table["solo"].notna().any():
        titles = {"solo": "Would go home alone", "went_home": "Got home that day"}
        titles |= {"on_path": "Steps off the flowers"} if has_flowers(results) else {}
    figure, panels = parts.panels(results, width, 2.9, len(titles))
    names = list(gardens(results))
    for letter, axes, (column, title) in zip("ABC", panels, titles.items(), strict=False):
        for place, (name, label) in enumerate(
            zip(names, parts.labels(results, names), strict=True)
        ):
            rows = table[table["condition"] == name]
            colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
            axes.plot(
                rows["day"],
                rows[column],
                color=colour,
                marker=marker,
                ms=3,
                lw=1.1,
                clip_on=False,
                label=parts.entry(label),
            )
        axes.set(title=f"{letter}  {title}" if len(titles) > 1 else title, xlabel="Day")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if column != "feedback":
            parts.percent_axis(axes, "")
    parts.legend_below(figure, panels[0])
    return figure


@styled()
def moves(results: Results, width: float) -> Figure:
    found, table, scale = gardens(results), results.own.feedback, feedback_scale(results)
    across = 1 if parts.is_narrow(width) else min(len(found), 3)
    down = -(-len(found) // across)
    tallest = max(garden.size[1] / garden.size[0] for garden in found.values())
    figure = parts.canvas(results, width, 0.8 + down * (0.3 + min(width / across, 3) * tallest))
    panels = list(figure.subplots(down, across, squeeze=False).flat)
    labels = parts.labels(results, list(found))
    for axes, label, (name, garden) in zip(panels, labels, found.items(), strict=False):
        _map(axes, garden, table[table["condition"] == name], scale)
        axes.set_title(label)
    for spare in panels[len(found) :]:
        spare.set_visible(False)
    bar = figure.colorbar(scale, ax=panels, location="bottom", shrink=0.5, aspect=30, pad=0.03)
    bar.set_label("Mean feedback")
    bar.ax.spines["outline"].set_visible(False)
    return figure


def _map(axes: Axes, garden: Garden, rows: pd.DataFrame, scale: ScalarMappable) -> None:
    for tile, (x, y) in enumerate([*garden.cells, garden.door]):
        fill = "#E3EFD9" if tile in garden.flowers else "white"
        axes.add_artist(
            Rectangle((x - 0.5, y - 0.5), 1, 1, fc=fill, ec="#C5CBD3", lw=0.8, zorder=0)
        )
    for word, (x, y) in (("Start", garden.cells[garden.start]), ("Home", garden.door)):
        axes.text(x, y, word, ha="center", va="center", size=6.5, color=GREY)
    for row in rows.to_dict("records"):
        (x, y), (across, down) = garden.cells[row["tile"]], DIRECTIONS[row["action"]]
        # Arrows keep to their right, so that the two across one edge lie side by side.
        x, y = x + 0.5 * across - 0.14 * down, y + 0.5 * down + 0.14 * across
        colour = scale.cmap(scale.norm(row["feedback"]))
        tail = x - 0.25 * across, y - 0.25 * down
        arrow = FancyArrow(*tail, 0.5 * across, 0.5 * down, fc=colour, **ARROW)
        arrow.set(edgecolor=INK if row["target"] else "#C5CBD3", lw=0.9 if row["target"] else 0.4)
        axes.add_artist(arrow)
        text = f"{row['feedback']:z.1f}".replace("-", "−")
        ink = "white" if is_dark(scale, row["feedback"]) else INK
        place = x - 0.04 * across, y - 0.04 * down
        axes.text(
            *place, text, ha="center", va="center", size=6.5, color=ink, rotation=90 * abs(down)
        )
    columns, lines = garden.size
    axes.set(xlim=(-0.8, columns - 0.2), ylim=(lines - 0.2, -0.8), aspect="equal")
    if not garden.bumps:
        axes.set(xlim=(-0.52, columns - 0.48), ylim=(lines - 0.48, -0.52))
    axes.set_axis_off()
    for artist in (*axes.patches, *axes.texts):
        artist.set_in_layout(False)
