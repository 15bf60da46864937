"""This sample beside other teachers."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import BLUE, FAINT, GREY, ORANGE, colour, marker, styled
from teaching.feedback.naive_teachers import NO_MODEL_TEACHERS
from teaching.feedback.published import CITATION

MOST_BESIDE = 11


@styled()
def comparison(results: Results, width: float) -> Figure:
    """This sample beside the published one, and beside teachers with no model of the learner."""
    has_published = not results.own.published.empty
    figure, panels = parts.panels(results, width, 3.3, 1 + has_published)
    names = parts.shown_names(results)
    own, published = (
        parts.by_condition(t, names) for t in (results.outcomes, results.own.published)
    )
    x = np.arange(len(names))

    first = -0.3 if has_published else -0.21
    for axes, column, shift in zip(panels, ("success", "steps"), (first, -0.1), strict=False):
        parts.whiskers(axes, x + shift, own, column, color=BLUE, linewidth=1.4)
        axes.plot(
            x + shift,
            own[column],
            "o",
            color=BLUE,
            ms=6,
            label=parts.entry("This sample"),
            clip_on=False,
        )
        if has_published:
            label = parts.entry(CITATION)
            axes.plot(x + shift + 0.17, published[column], "D", color=ORANGE, ms=5, label=label)
        parts.condition_axis(axes, results, names)
        axes.vlines(x[1:] - 0.5, 0, 1, FAINT, lw=0.6, transform=axes.get_xaxis_transform())

    for place, (teacher, label) in enumerate(NO_MODEL_TEACHERS.items()):
        rows = parts.by_condition(
            results.own.no_model[results.own.no_model["teacher"] == teacher], names
        )
        at = x + (0.06 if has_published else -0.07) + 0.14 * place
        parts.whiskers(panels[0], at, rows, "success", color=GREY, linewidth=0.8, zorder=1.5)
        shape = "^sv"[place % 3]
        panels[0].plot(
            at,
            rows["success"],
            shape,
            color=GREY,
            mfc="white",
            label=parts.entry(label),
            clip_on=False,
        )
    parts.percent_axis(panels[0], "Dogs trained")
    panels[0].set_title("A  Success rate" if has_published else "Success rate")
    if has_published:
        panels[1].set_title("B  Steps")
        parts.steps_axis(panels[1], "Steps when successful")
    parts.legend_below(figure, panels[0])
    return figure


@styled()
def trained_by_step(results: Results, width: float) -> Figure:
    """The share of dogs trained by each step, against the machine teacher."""
    figure = parts.canvas(results, width, 3.3)
    axes = figure.subplots()
    names = parts.shown_names(results)
    table = results.own.trained_by_step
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
    if len(names) <= MOST_BESIDE and not parts.is_narrow(width):
        figure.legend(loc="outside right center", handletextpad=0.2, labelspacing=0.7)
    else:
        parts.legend_below(figure, axes)
    return figure


def _machine_teachers(axes: Axes, results: Results, curves: dict[str, pd.DataFrame]) -> None:
    if (published := results.own.published_steps) is not None:
        label = parts.entry(f"Published baseline\n (mean {published:g} steps)")
        axes.vlines(published, 0, 1, label=label, **parts.LINES["published"])
    baselines = {x.name: x.own and x.own.baseline for x in results.conditions if x.name in curves}
    shared = len(set(baselines.values())) == 1
    labels = {}
    for index, (name, rows) in enumerate(curves.items()):
        if not (found := baselines[name]) or (shared and index):
            continue
        line = parts.LINES["exact" if found.exact else "simulated"]
        style: dict[str, Any] = line | ({} if shared else {"color": colour(index)})
        axes.plot([0, *rows["step"]], [0, *rows["baseline"]], **style)
        how = "exact" if found.exact else "simulated"
        how = f"mean {found.steps:.2f} steps" if shared and found.exact else how
        labels[f"{found.teacher.capitalize()}\n ({how})"] = line
    for label, line in labels.items():
        axes.plot([], [], label=parts.entry(label), **line)
