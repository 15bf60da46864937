"""Where the steps of people's lessons went."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import colour, styled

MACHINES = {
    "exact_steps": ("Exact teacher", "exact"),
    "flexible": ("Heuristic, flexible", "simulated"),
    "literal": ("Heuristic, fixed", "published"),
}
"""Each one's label, and its line."""
FEWEST_LESSONS = 5
"""A mean over fewer is not drawn, unless the condition has no more."""


@styled()
def lessons(results: Results, width: float) -> Figure:
    figure, (left, right) = parts.panels(results, width, 3.3, 2)
    names = parts.shown_names(results)
    _lengths(left, results, names)
    _waste(right, results, names)
    parts.legend_below(figure, left, right)
    return figure


def _lengths(axes: Axes, results: Results, names: list[str]) -> None:
    rng = np.random.default_rng(0)
    for index, name in enumerate(names):
        own = results.rounds[results.rounds["condition"] == name]
        x, taught = index + rng.uniform(-0.22, 0.22, len(own)), own["success"].to_numpy() == 1
        steps = own["steps"].to_numpy(float)
        for marker, these in (("o", taught), ("x", ~taught)):
            axes.plot(x[these], steps[these], marker, ms=2.8, alpha=0.5, color=colour(index))
    teachers, places = parts.by_condition(results.own.teachers, names), np.arange(len(names))
    for column, (label, line) in MACHINES.items():
        ends = places - 0.38, places + 0.38
        axes.hlines(
            teachers[column], *ends, label=parts.entry(label), zorder=3, **parts.LINES[line]
        )
    parts.condition_axis(axes, results, names)
    parts.steps_axis(axes, "Steps")
    axes.set_title("A  Length of each lesson")


def _waste(axes: Axes, results: Results, names: list[str]) -> None:
    table = results.own.waste_by_step
    for index, (name, label) in enumerate(zip(names, parts.labels(results, names), strict=True)):
        rows = table[table["condition"] == name]
        rows = rows[rows["lessons"] >= min(FEWEST_LESSONS, rows["lessons"].max())]
        axes.plot(
            rows["step"], rows["waste"], lw=1.3, color=colour(index), label=parts.entry(label)
        )
    axes.set(xlabel="Step", ylabel="Mean waste, in steps")
    axes.set_ylim(0, max(axes.get_ylim()[1], 1))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.set_title("B  Waste on each step")
    if table.empty:
        parts.say_empty(axes, "The data have no single steps")
