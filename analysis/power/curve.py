"""The power curve: the overall tests on the left, and each pair on the right."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from analysis import style
from analysis.power.simulation import PowerAnalysis, Test

NAMED_PAIRS = 10


@style.styled()
def power_curve(analysis: PowerAnalysis) -> Figure:
    figure = style.new_figure(style.FULL_WIDTH, 3.1)
    design = analysis.design
    panels = {"Each term" if design.factors else "Any difference": analysis.overall}
    if len(analysis.pairs) > 1:
        panels["Each pair (Tukey)"] = sorted(analysis.pairs, key=lambda test: -sum(test.curve))
    widths = (2, 3)[: len(panels)]
    [row] = figure.subplots(1, len(panels), sharey=True, width_ratios=widths, squeeze=False)
    for axes, (title, tests) in zip(row, panels.items(), strict=True):
        _frame(axes, title, analysis)
        for index, test in enumerate(tests):
            _line(axes, analysis, test, index)
    _stop_after_the_rise(row[0], analysis)
    row[0].set_ylabel("Power")
    if design.factors or len(panels) > 1:
        row[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.supxlabel(
        f"{design.rounds_each}, participant SD "
        f"{design.participant_sd:.2f}, α = {analysis.alpha:g}, {analysis.simulations:,} simulated "
        "studies a point. Bands are 95% Monte Carlo intervals.\n"
        f"Dashed: {analysis.target:.0%} power. Dotted: {analysis.participants:,} participants.",
        fontsize=7.5,
        color=style.GREY,
    )
    return figure


def _frame(axes: Axes, title: str, analysis: PowerAnalysis) -> None:
    axes.set(title=title, xlabel="Participants in all", xscale="log", ylim=(0, 1.02))
    decades = np.log10(analysis.sizes[-1] / analysis.sizes[0])
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if decades > 3 else (1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.axhline(analysis.target, color=style.GREY, linewidth=0.8, linestyle="--")
    axes.axvline(analysis.participants, color=style.GREY, linewidth=0.8, linestyle=":")


def _line(axes: Axes, analysis: PowerAnalysis, test: Test, index: int) -> None:
    power = np.array(test.curve)
    if index >= NAMED_PAIRS:
        label = "other pairs" if index == NAMED_PAIRS else None
        axes.plot(analysis.sizes, power, color=style.FAINT, linewidth=0.8, zorder=1, label=label)
        return
    error = 1.96 * np.sqrt(power * (1 - power) / analysis.simulations)
    colour = style.colour(index)
    axes.fill_between(analysis.sizes, power - error, power + error, color=colour, alpha=0.15, lw=0)
    axes.plot(
        analysis.sizes,
        power,
        color=colour,
        marker=style.marker(index),
        markersize=3,
        linewidth=1.1,
        linestyle="-" if index < len(style.COLOURS) else "--",
        label=style.literal(test.name),
    )


def _stop_after_the_rise(axes: Axes, analysis: PowerAnalysis) -> None:
    """The weakest pair needs sizes at which the overall tests have long been certain."""
    certain = np.flatnonzero(np.min([test.curve for test in analysis.overall], axis=0) > 0.995)
    if certain.size:
        last = max(analysis.sizes[certain[0]], analysis.participants)
        axes.set_xlim(min(analysis.sizes[0], analysis.participants) / 1.2, last * 1.6)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if last < 3000 else (1,)))
