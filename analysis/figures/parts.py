"""Axes, marks and labels that the figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from analysis.results.record import Results
from analysis.style import FULL_WIDTH, GREY, INK, VERMILION, literal, new_figure

LONGEST_LABEL = 24
MOST_NAMED = 20
"""More conditions than this cannot be told apart by name along an axis."""
# About this many characters fit across a legend, and across a half-width axis.
LEGEND_CHARACTERS, AXIS_CHARACTERS = 114, 46

LINES: dict[str, dict[str, Any]] = {
    "published": {"color": INK, "linestyle": (0, (1, 1.6)), "linewidth": 1.3},
    "exact": {"color": INK, "linestyle": (0, (5, 2)), "linewidth": 1.1},
    "simulated": {"color": INK, "linestyle": (0, (5, 1.5, 1, 1.5)), "linewidth": 1.1},
}
"""For a machine teacher, by where its figure comes from."""


def canvas(results: Results, width: float, height: float) -> Figure:
    """An empty figure, marked if its data are not from real participants."""
    figure = new_figure(width, height)
    if results.caveat:
        figure.suptitle(results.caveat, x=0.995, ha="right", size=8, color=VERMILION, weight="bold")
    return figure


def is_narrow(width: float) -> bool:
    return width < FULL_WIDTH


def panels(results: Results, width: float, height: float, count: int) -> tuple[Figure, list[Axes]]:
    """Panels side by side, or for a phone one above another."""
    if is_narrow(width):
        figure = canvas(results, width, 0.4 + count * (height - 0.9))
        return figure, list(figure.subplots(count, squeeze=False).flat)
    figure = canvas(results, width, height)
    return figure, list(figure.subplots(1, count, squeeze=False).flat)


def shown_names(results: Results) -> list[str]:
    """The conditions that have someone in them."""
    return list(results.outcomes["condition"])


def short(name: str) -> str:
    """A long name loses its middle, since it is usually the ends that differ."""
    half = LONGEST_LABEL // 2
    return literal(f"{name[:half]}…{name[-half:]}" if len(name) > LONGEST_LABEL + 1 else name)


def labels(results: Results, names: Sequence[str]) -> list[str]:
    return list(map(short, map(results.labels.__getitem__, names)))


def by_condition(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    return table.set_index(table["condition"].astype(str)).reindex(list(names))


def condition_axis(axes: Axes, results: Results, names: Sequence[str]) -> None:
    texts = labels(results, names)
    if len(results.factors) > 1:
        texts = [text.replace(" / ", "\n") for text in texts]
    level_axis(axes, texts)


def level_axis(axes: Axes, texts: Sequence[str], characters: int = AXIS_CHARACTERS) -> None:
    longest = max(len(line) for text in texts for line in text.split("\n"))
    crowded = len(texts) * (longest + 1) > characters
    texts = [text.replace("\n", " / ") for text in texts] if crowded else texts
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    if len(texts) > MOST_NAMED:
        axes.xaxis.set_major_locator(FixedLocator(range(4, len(texts), 5)))
        axes.xaxis.set_major_formatter(lambda place, _: f"{place + 1:g}")
        axes.set_xlabel("Condition, in the order of the tables")
    else:
        axes.set_xticks(range(len(texts)), texts, **(slanted if crowded else {}))
        axes.tick_params(axis="x", length=0, pad=5, labelsize=min(8, 140 / len(texts)))
    margin = 0.6 + max(3 - len(texts), 0) / 2
    axes.set_xlim(-margin, len(texts) - 1 + margin)


def percent_axis(axes: Axes, label: str, top: float = 1.02) -> None:
    axes.set_yticks(np.linspace(0, 1, 5))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(ylim=(0, top), ylabel=label)
    axes.spines["left"].set_bounds(0, 1)


def steps_axis(axes: Axes, label: str) -> None:
    """Call this after drawing: the axis runs from zero to a round number above the data."""
    highest = axes.dataLim.y1
    top = max(highest * 1.03, 1) if np.isfinite(highest) else 10
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(0, top)
    axes.set_yticks(ticks)
    axes.set(ylim=(0, ticks[-1] * 1.02), ylabel=label)
    axes.spines["left"].set_bounds(0, ticks[-1])


def tint(fill: str) -> tuple[float, ...]:
    """A lighter shade for a bar, so that dark lines show on it."""
    return tuple(0.75 * channel + 0.25 for channel in to_rgb(fill))


def whiskers(axes: Axes, x: ArrayLike, rows: pd.DataFrame, column: str, **style: Any) -> None:
    """The 95% intervals of `column`."""
    look: dict[str, Any] = {"color": INK, "linewidth": 1.0, "zorder": 3} | style
    axes.vlines(x, rows[f"{column}_low"], rows[f"{column}_high"], **look)


def legend_below(figure: Figure, *sources: Axes) -> None:
    """One legend for the whole figure, with each label once."""
    drawn: list[Any] = [
        artist for axes in sources for artist in (*axes.containers, *axes.lines, *axes.collections)
    ]
    entries = {
        str(artist.get_label()): artist
        for artist in drawn
        if str(artist.get_label()).startswith(entry(""))
    }
    if not entries:
        return
    width = LEGEND_CHARACTERS * figure.get_figwidth() / FULL_WIDTH
    rows = 1
    while rows < len(entries) and _legend_width(list(entries), rows) > width:
        rows += 1
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=-(-len(entries) // rows),
        columnspacing=1.4,
        handletextpad=0.2,
    )


def entry(label: str) -> str:
    """Mark a label for the legend. Matplotlib would drop a name that starts with an underscore."""
    return f"\N{NO-BREAK SPACE}{label}".replace("\n ", "\n\N{NO-BREAK SPACE}")


def _legend_width(texts: list[str], rows: int) -> int:
    return sum(max(map(len, texts[at : at + rows])) + 7 for at in range(0, len(texts), rows))


def say_empty(axes: Axes, message: str) -> None:
    axes.text(0.5, 0.6, message, transform=axes.transAxes, ha="center", color=GREY)
