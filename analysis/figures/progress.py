"""How training went over time: within a dog, and from one dog to the next."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import colour, marker, styled

MOST_WHISKERS = 60
MOST_BESIDE = 11


@styled()
def trained_by_step(results: Results) -> Figure:
    """The share of dogs trained by each step, against the machine teacher."""
    figure = parts.canvas(results, 3.3)
    axes = figure.subplots()
    names = parts.shown_names(results)
    table = results.trained_by_step
    curves = {name: table[table["condition"] == name] for name in names}
    for index, (rows, label) in enumerate(
        zip(curves.values(), parts.labels(results, names), strict=True)
    ):
        every = max(len(rows) // 5, 1)
        axes.plot(
            [0, *rows["step"]],
            [0, *rows["trained"]],
            color=colour(index),
            marker=marker(index),
            markersize=3.8,
            markevery=slice(len(rows) - index % every, 0, -every),
            linewidth=1.3,
            clip_on=False,
            label=parts.entry(label),
        )

    _machine_teachers(axes, results, curves)
    parts.percent_axis(axes, "Dogs trained so far")
    axes.set(xlabel="Step", xlim=(0, table["step"].max()))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if len(names) <= MOST_BESIDE:
        figure.legend(loc="outside right center", handletextpad=0.2, labelspacing=0.7)
    else:
        parts.legend_below(figure, axes)
    return figure


def _machine_teachers(axes: Axes, results: Results, curves: dict[str, pd.DataFrame]) -> None:
    if (published := results.published_steps) is not None:
        label = parts.entry(f"Published baseline\n (mean {published:g} steps)")
        axes.vlines(published, 0, 1, label=label, **parts.PUBLISHED_LINE)
    baselines = {each.name: each.baseline for each in results.conditions if each.name in curves}
    shared = len(set(baselines.values())) == 1
    labels = {}
    for index, (name, rows) in enumerate(curves.items()):
        if not (found := baselines[name]) or (shared and index):
            continue
        line = parts.COMPUTED_LINE if found.exact else parts.SIMULATED_LINE
        style: dict[str, Any] = line | ({} if shared else {"color": colour(index)})
        axes.plot([0, *rows["step"]], [0, *rows["baseline"]], **style)
        how = "exact" if found.exact else "simulated"
        how = f"mean {found.steps:.2f} steps" if shared and found.exact else how
        labels[f"{found.teacher.capitalize()}\n ({how})"] = line
    for label, line in labels.items():
        axes.plot([], [], label=parts.entry(label), **line)


@styled()
def learning(results: Results) -> Figure:
    """Success and steps from each participant's first dog to their last."""
    figure = parts.canvas(results, 3.1)
    left, right = figure.subplots(1, 2)
    names = parts.shown_names(results)
    table = results.learning
    sparse = len(table) <= MOST_WHISKERS
    shifts = (np.arange(len(names)) - (len(names) - 1) / 2) * min(0.07, 0.5 / len(names))
    for axes, column in ((left, "success"), (right, "steps")):
        for index, (name, label) in enumerate(
            zip(names, parts.labels(results, names), strict=True)
        ):
            rows = table[table["condition"] == name]
            x = rows["dog"] + shifts[index]
            look: dict[str, Any] = {
                "color": colour(index),
                "marker": marker(index),
                "label": parts.entry(label),
            }
            axes.plot(x, rows[column], lw=1.2, ms=4.5 if sparse else 2, clip_on=False, **look)
            if sparse:
                parts.whiskers(axes, x, rows, column, color=colour(index), alpha=0.55, zorder=1.5)
        axes.set(xlabel="Dog", xlim=(table["dog"].min() - 0.4, table["dog"].max() + 0.4))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    parts.percent_axis(left, "Dogs trained")
    left.set_title("A  Success rate")
    right.set_title("B  Teaching length")
    parts.steps_axis(right, "Steps when successful")
    if table["steps"].isna().all():
        parts.say_empty(right, "No dog was trained")
    parts.legend_below(figure, left)
    return figure
