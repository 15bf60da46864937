"""Success and steps by condition: alone, and beside other teachers."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import BLUE, FAINT, GREY, INK, ORANGE, colour, styled
from teaching.feedback.naive_teachers import NO_MODEL_TEACHERS
from teaching.feedback.published import CITATION

ALPHA = 0.05
MOST_BRACKETS = 10
BRACKET_GAP = 0.062


@styled()
def outcomes(results: Results) -> Figure:
    """The paper's Figure 2, with both baselines."""
    figure = parts.canvas(results, 3.3)
    left, right = figure.subplots(1, 2)
    names = parts.shown_names(results)
    rows = parts.by_condition(results.outcomes, names)
    x = np.arange(len(names))
    for axes, column in ((left, "success"), (right, "steps")):
        axes.bar(x, rows[column], 0.62, color=[parts.tint(colour(i)) for i in range(len(x))])
        parts.whiskers(axes, x, rows, column)
        parts.condition_axis(axes, results, names)

    tallest = float(rows[["success", "success_high"]].max().max())
    top = _brackets(left, results, names, tallest + BRACKET_GAP)
    parts.percent_axis(left, "Dogs trained", max(top, 1.02))
    left.set_title("A  Success rate")

    _baselines(right, results, names)
    right.set_title("B  Teaching length")
    parts.steps_axis(right, "Steps when successful")
    if rows["steps"].isna().all():
        parts.say_empty(right, "No dog was trained")
    parts.legend_below(figure, right)
    return figure


@styled()
def comparison(results: Results) -> Figure:
    """This sample beside the published one, and beside teachers with no model of the learner."""
    figure = parts.canvas(results, 3.3)
    has_published = not results.published.empty
    panels = figure.subplots(
        1, 1 + has_published, squeeze=False, width_ratios=[6, 5][: 1 + has_published]
    )[0]
    names = parts.shown_names(results)
    own, published = (parts.by_condition(t, names) for t in (results.outcomes, results.published))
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
        rows = parts.by_condition(results.no_model[results.no_model["teacher"] == teacher], names)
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
        panels[1].set_title("B  Teaching length")
        parts.steps_axis(panels[1], "Steps when successful")
    parts.legend_below(figure, panels[0])
    return figure


def _brackets(axes: Axes, results: Results, names: list[str], floor: float) -> float:
    """Join the pairs that differ, sharing a level where they do not overlap. Return the top."""
    pairs = [pair for pair in results.success.pairwise if pair.p < ALPHA]
    spans = [(names.index(pair.a), names.index(pair.b), pair.p) for pair in pairs]
    levels: list[list[tuple[int, int]]] = []
    if len(spans) > MOST_BRACKETS:
        return 0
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


def _baselines(axes: Axes, results: Results, names: list[str]) -> None:
    rows = parts.by_condition(results.baselines, names).assign(x=range(len(names)))
    for label, column, chosen, style in (
        ("Published baseline", "published_steps", rows, parts.PUBLISHED_LINE),
        ("Exact optimum", "steps", rows[rows["exact"]], parts.COMPUTED_LINE),
        ("Navigating teacher, simulated", "steps", rows[~rows["exact"]], parts.SIMULATED_LINE),
    ):
        known = chosen[chosen[column].notna()]
        if known.empty:
            continue
        if len(known) == len(rows) and known[column].nunique() == 1:
            steps = known[column].iloc[0]
            shown = round(steps, 1 if style is parts.SIMULATED_LINE else 2)
            axes.axhline(steps, label=parts.entry(f"{label} ({shown:g} steps)"), **style)
            axes.update_datalim([(0, steps)])
        else:
            x = known["x"]
            axes.hlines(known[column], x - 0.45, x + 0.45, label=parts.entry(label), **style)
