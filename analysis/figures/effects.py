"""A model's fitted means: a panel for each main effect and each interaction."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.models.model import Model
from analysis.results.record import Results
from analysis.style import INK, colour, literal, marker, styled

MOST_PANELS = 6
MOST_LINES = 8
TITLE_CHARACTERS = 66
NUMBERS = ["estimate", "low", "high"]


def drawn_terms(model: Model) -> list[str]:
    """The terms that can be read from a picture. Past the limit, interactions come first."""
    fitting = [
        term
        for term, means in model.means.items()
        if 1 < (across := means.iloc[:, 0].nunique()) <= parts.MOST_NAMED
        and len(means) <= across * MOST_LINES
    ]
    kept = sorted(fitting, key=lambda term: ":" not in term)[:MOST_PANELS]
    return [term for term in fitting if term in kept]


@styled()
def means(model: Model, outcome: str, results: Results, width: float) -> Figure:
    terms = drawn_terms(model)
    across = 1 if parts.is_narrow(width) else 2 if len(terms) == 4 else min(len(terms), 3)
    down = -(-len(terms) // across)
    figure = parts.canvas(results, width, 0.4 + down * (2.1 if down > 1 else 2.5))
    grid = figure.subplots(down, across, squeeze=False, sharey=True)
    for letter, axes, term in zip("ABCDEF", grid.flat, terms, strict=False):
        _panel(axes, model.means[term], results.labels, across)
        title = literal(term.replace(":", " × "))
        if len(terms) > 1:
            axes.set_title(fill(f"{letter}  {title}", TITLE_CHARACTERS // across))
        elif term != "condition":
            axes.set_title(title)
    for axes in grid.flat if model.binary else ():
        axes.spines["left"].set_bounds(0, 1)
    for spare in grid.flat[len(terms) :]:
        spare.set_visible(False)
    for axes in grid[:, 0]:
        if model.binary:
            parts.percent_axis(axes, literal(outcome))
        else:
            axes.set_ylabel(literal(outcome))
    return figure


def _panel(axes: Axes, table: pd.DataFrame, labels: dict[str, str], across: int) -> None:
    """The first variable runs along the axis, and each combination of the others is a line."""
    if "condition" in table:
        table = table.assign(condition=table["condition"].replace(labels))
    along, *others = table.columns.drop(NUMBERS)
    levels = list(table[along].unique())
    is_number = pd.api.types.is_numeric_dtype(table[along])
    x = np.array(levels if is_number else range(len(levels)), dtype=float)
    lines: list[Any] = list(table.groupby(others, sort=False)) if others else [((), table)]
    gap = np.diff(x).min() * min(0.1, 0.5 / len(lines))
    for index, (key, rows) in enumerate(lines):
        at = x + gap * (index - (len(lines) - 1) / 2)
        ink = colour(index) if others else INK
        name = ", ".join(f"{each:.3g}" if isinstance(each, float) else each for each in key)
        look: dict[str, Any] = {"color": ink, "marker": marker(index), "clip_on": False}
        # A line between unordered levels only helps the eye to follow an interaction.
        width = 1.2 if is_number or others or len(levels) == 2 else 0
        axes.plot(at, rows["estimate"], lw=width, label=parts.entry(parts.short(name)), **look)
        axes.vlines(at, rows["low"], rows["high"], color=ink, lw=1)
    if is_number:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=bool((x == x.round()).all())))
        axes.margins(x=0.15)
    else:
        parts.level_axis(axes, [parts.short(level) for level in levels], 28 if across > 2 else 42)
        axes.set_xlim(-0.5, len(levels) - 0.5)
    if others:
        # Below the axis, where it can hide no mark.
        place: dict[str, Any] = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, -0.14),
            "borderaxespad": 0.2,
        }
        title = literal(", ".join(others))
        axes.legend(
            title=title,
            title_fontsize="small",
            ncols=2,
            handletextpad=0.2,
            columnspacing=1,
            **place,
        )
