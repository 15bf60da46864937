"""How people did from one round to the next."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import colour, literal, marker, styled

MOST_WHISKERS = 60


@styled()
def learning(results: Results, width: float) -> Figure:
    """Success and steps from each participant's first round to their last."""
    figure, (left, right) = parts.panels(results, width, 3.1, 2)
    key = results.keys.round
    names = parts.shown_names(results)
    table = results.learning
    sparse = len(table) <= MOST_WHISKERS
    shifts = (np.arange(len(names)) - (len(names) - 1) / 2) * min(0.07, 0.5 / len(names))
    for axes, column in ((left, "success"), (right, "steps")):
        for index, (name, label) in enumerate(
            zip(names, parts.labels(results, names), strict=True)
        ):
            rows = table[table["condition"] == name]
            x = rows[key] + shifts[index]
            look: dict[str, Any] = {
                "color": colour(index),
                "marker": marker(index),
                "label": parts.entry(label),
            }
            axes.plot(x, rows[column], lw=1.2, ms=4.5 if sparse else 2, clip_on=False, **look)
            if sparse:
                parts.whiskers(axes, x, rows, column, color=colour(index), alpha=0.55, zorder=1.5)
        axes.set(
            xlabel=literal(results.words.one.capitalize()),
            xlim=(table[key].min() - 0.4, table[key].max() + 0.4),
        )
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    parts.percent_axis(left, results.words.success)
    left.set_title("A  Success rate")
    right.set_title("B  Steps")
    parts.steps_axis(right, "Steps when successful")
    if table["steps"].isna().all():
        parts.say_empty(right, "There was no success")
    parts.legend_below(figure, left)
    return figure
