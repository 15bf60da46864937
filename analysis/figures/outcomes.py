"""Success and steps by condition."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.figures import parts
from analysis.models.success import LogitPair
from analysis.results.record import Results
from analysis.style import INK, colour, styled

ALPHA = 0.05
MOST_BRACKETS = 10
BRACKET_GAP = 0.062


@styled()
def outcomes(results: Results, width: float) -> Figure:
    """The success rate, and the steps taken beside the machine teachers'."""
    figure, panels = parts.panels(results, width, 3.3, 1 + results.steps_matter)
    left, right = panels[0], panels[-1]
    names, words = parts.shown_names(results), results.words
    rows = parts.by_condition(results.outcomes, names)
    x = np.arange(len(names))
    # A table that omits its failures' steps has no mean over all rounds.
    length = "all_steps" if rows["all_steps"].notna().all() else "steps"
    for axes, column in zip(panels, ("success", length), strict=False):
        axes.bar(x, rows[column], 0.62, color=[parts.tint(colour(i)) for i in range(len(x))])
        parts.whiskers(axes, x, rows, column)
        parts.condition_axis(axes, results, names)

    tallest = float(rows[["success", "success_high"]].max().max())
    top = _draw_brackets(left, results, names, tallest + BRACKET_GAP)
    parts.percent_axis(left, words.success, max(top, 1.02))
    if not results.steps_matter:
        return figure
    left.set_title("A  Success rate")

    if length == "all_steps" and rows["steps"].notna().any():
        label, size = parts.entry("When successful"), min(4.5, 70 / len(x))
        look: dict[str, Any] = {"edgecolors": INK, "linewidths": 0.9, "zorder": 4}
        right.scatter(x, rows["steps"], size**2, "white", marker="D", label=label, **look)
    if length == "all_steps":
        _benchmarks(right, results, names)
    right.set_title("B  Steps")
    what = f"Steps per {words.one}" if length == "all_steps" else "Steps when successful"
    parts.steps_axis(right, what)
    if rows[length].isna().all():
        parts.say_empty(right, "There was no success")
    parts.legend_below(figure, right)
    return figure


def brackets(results: Results) -> list[LogitPair]:
    """The pairs that differ, unless there are too many to draw or other tests come first."""
    if not results.is_one_way or results.analyses.planned:
        return []
    pairs = [pair for pair in results.success.pairwise if pair.p < ALPHA]
    return pairs if len(pairs) <= MOST_BRACKETS else []


def _draw_brackets(axes: Axes, results: Results, names: list[str], floor: float) -> float:
    """Brackets share a level where they do not overlap. Return the top."""
    spans = [(names.index(pair.a), names.index(pair.b), pair.p) for pair in brackets(results)]
    levels: list[list[tuple[int, int]]] = []
    for start, end, p in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        free = (level for level in levels if all(end <= a or b <= start for a, b in level))
        if (level := next(free, None)) is None:
            levels.append(level := [])
        level.append((start, end))
        y = floor + BRACKET_GAP * levels.index(level)
        left, right = start + 0.05, end - 0.05
        axes.plot([left, left, right, right], [y - 0.015, y, y, y - 0.015], color=INK, lw=0.7)
        stars = "*" * sum(p < limit for limit in (ALPHA, 0.01, 0.001))
        axes.text((start + end) / 2, y - 0.004, stars, ha="center", va="baseline")
    return floor + BRACKET_GAP * len(levels) if levels else 0


def _benchmarks(axes: Axes, results: Results, names: list[str]) -> None:
    lines: dict[tuple[str, str], dict[int, float]] = {}
    for facts in results.conditions:
        for each in facts.benchmarks[::-1] if facts.name in names else ():
            lines.setdefault((each.teacher, each.source), {})[names.index(facts.name)] = each.steps
    for (teacher, source), steps in lines.items():
        style, label = parts.LINES[source], f"{teacher.capitalize()}, {source}"
        if len(steps) == len(names) and len(set(steps.values())) == 1:
            shown = round(steps[0], 1 if source == "simulated" else 2)
            axes.axhline(steps[0], label=parts.entry(f"{label} ({shown:g})"), **style)
            axes.update_datalim([(0, steps[0])])
        else:
            x = np.array(list(steps))
            axes.hlines(list(steps.values()), x - 0.45, x + 0.45, label=parts.entry(label), **style)
