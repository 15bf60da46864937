"""Figure 1: lesson lengths for (a) a coin, (b) bandits and (c) the Bitflip DBN."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from analysis import style
from analysis.demonstration.experiments import CoinPoint, Reproduction
from teaching.demonstration.stopping import Simulated

Strategy = TypeVar("Strategy", bound=str)

LOOKS = {
    "ntd-ind": (style.VERMILION, "D"),
    "ntd-par": (style.ORANGE, "s"),
    "nstd-par": (style.GREEN, "^"),
    "nstd-ind": (style.BLUE, "o"),
}
COIN_LOOKS = ((style.BLUE, "o"), (style.PURPLE, "v"), (style.SKY, "P"))


@style.styled()
def figure_one(results: Reproduction) -> Figure:
    settings = results.settings
    figure = style.new_figure(style.FULL_WIDTH, 3.4)
    coin, bandit, bitflip = figure.subplots(1, 3)
    _coin(coin, results.coin)
    _strategies(bandit, results.bandit)
    _strategies(bitflip, results.bitflip)
    coin.set(xlabel="Accuracy, 1/ε", ylabel="Steps to teach")
    bandit.set(xlabel="Arms, k")
    bitflip.set(xlabel="Noisy bits, n")
    accuracy = Fraction(settings.bandit_epsilon).limit_denominator(1000)
    _title(coin, "a  Coin", "p assumed")
    _title(bandit, "b  Bandit", f"ε = {accuracy}; means assumed uniform")
    _title(
        bitflip,
        "c  Bitflip",
        f"ε = {settings.bitflip_epsilon:g}; p = {settings.bitflip_p:g} assumed",
    )
    figure.supxlabel(
        f"δ = {settings.delta:g}; all axes are logarithmic. (a) Lines are exact. Open marks are "
        f"means of {settings.coin_runs:,} simulated lessons; bands are exact standard errors.\n"
        f"(b, c) NSTD points are means ± 1 standard error of {settings.bandit_runs:,} and "
        f"{settings.bitflip_runs:,} simulated lessons.",
        fontsize=7.5,
        color=style.GREY,
    )
    return figure


def _title(axes: Axes, title: str, settings: str) -> None:
    axes.set_title(title, pad=17)
    axes.text(0, 1.03, settings, transform=axes.transAxes, fontsize=7.5, color=style.GREY)


def _coin(axes: Axes, curves: Mapping[float, Sequence[CoinPoint]]) -> None:
    first = next(iter(curves.values()))
    xs = [1 / point.epsilon for point in first]
    colour, marker = LOOKS["ntd-par"]
    axes.plot(
        xs,
        [point.exact.ntd for point in first],
        color=colour,
        marker=marker,
        markersize=4,
        label="NTD",
    )
    for (p, points), (colour, marker) in reversed(
        list(zip(curves.items(), COIN_LOOKS, strict=False))
    ):
        exact = np.array([point.exact.nstd_expected for point in points])
        # A sample's own standard error is unreliable here, since the tail is heavy.
        error = np.array([point.exact.nstd_sd / point.simulated.runs**0.5 for point in points])
        axes.fill_between(
            xs, np.maximum(exact - error, 1), exact + error, color=colour, alpha=0.18, lw=0
        )
        axes.plot(xs, exact, color=colour, marker=marker, markersize=4, label=f"NSTD, p = {p:g}")
        simulated = [point.simulated.mean for point in points]
        axes.plot(
            xs, simulated, marker, color=colour, markerfacecolor="none", markersize=5.5, mew=0.7
        )
    _finish(axes, xs)


def _strategies(axes: Axes, results: Mapping[int, Mapping[Strategy, Simulated]]) -> None:
    xs = list(results)
    for strategy in sorted(results[xs[0]], key=list(LOOKS).index):
        colour, marker = LOOKS[strategy]
        points = [results[x][strategy] for x in xs]
        means = [point.mean for point in points]
        axes.plot(xs, means, color=colour, marker=marker, markersize=4, label=strategy.upper())
        axes.errorbar(
            xs, means, [point.standard_error for point in points], fmt="none", color=colour
        )
    _finish(axes, xs)


def _finish(axes: Axes, xs: Sequence[float]) -> None:
    axes.set(xscale="log", yscale="log")
    axes.set_xticks(xs, [f"{x:g}" for x in xs], fontsize=7.5)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    # Headroom keeps the legend clear of the rising lines.
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom, top * (top / bottom) ** 0.1)
    backing = {"frameon": True, "edgecolor": "none", "framealpha": 1}  # Hides the grid lines.
    axes.legend(loc="upper left", fontsize=7.5, borderaxespad=0.2, labelspacing=0.3, **backing)
