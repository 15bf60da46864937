"""How people taught: the feedback they gave, what it cost, and which account fits it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import BLUE, FAINT, GREY, INK, ORANGE, PURPLE, SKY, VERMILION, styled
from analysis.tasks.feedback.summaries import strongest
from teaching.feedback.accounts import VERDICTS
from teaching.feedback.garden import DIRECTIONS

FEEDBACK_COLOURS = LinearSegmentedColormap.from_list("feedback", [VERMILION, "#FAFAFA", BLUE])
MOST_NUMBERED_TILES = 10
ACCOUNT_COLOURS = {
    "praise": ORANGE,
    "fix": SKY,
    "plan": BLUE,
    "punish": PURPLE,
    "random": "#C5CBD3",
    "tie": FAINT,
}


def feedback_scale(results: Results) -> ScalarMappable:
    most = strongest(results.conditions)
    return ScalarMappable(Normalize(-most, most), FEEDBACK_COLOURS)


def is_dark(scale: ScalarMappable, feedback: float) -> bool:
    return feedback > 0.7 * scale.get_clim()[1]


@styled()
def feedback(results: Results, width: float) -> Figure:
    """Mean feedback for each action on each tile, with the targets outlined."""
    table, scale = results.own.feedback, feedback_scale(results)
    names = parts.shown_names(results)
    actions = [action for action in DIRECTIONS if action in set(table["action"])]
    gardens = [each.settings.garden.build() for each in results.conditions if each.settings]
    tiles = max(len(garden.tiles) for garden in gardens)
    across = 1 if parts.is_narrow(width) else min(len(actions), 2)
    down = -(-len(actions) // across)
    figure = parts.canvas(results, width, 0.5 + down * (0.55 + _rows_height(max(len(names), 2))))
    panels = list(figure.subplots(down, across, squeeze=False, sharey=True).flat)
    for axes, action in zip(panels, actions, strict=False):
        _feedback_panel(axes, table[table["action"] == action], names, tiles, scale)
        axes.set_title(f"After moving {action}")
    for spare in panels[len(actions) :]:
        spare.set_visible(False)
    panels[0].set_yticks(range(len(names)), parts.labels(results, names))
    panels[0].invert_yaxis()
    ticks = np.array([-1, 0, 1]) * strongest(results.conditions)
    bar = figure.colorbar(scale, ax=panels, ticks=ticks, aspect=16 * down, pad=0.025)
    bar.set_label("Mean feedback")
    bar.ax.spines["outline"].set_visible(False)
    return figure


def _rows_height(rows: int) -> float:
    return rows * (0.3 if rows <= parts.MOST_NAMED else 0.15)


def _feedback_panel(
    axes: Axes, rows: pd.DataFrame, names: list[str], tiles: int, scale: ScalarMappable
) -> None:
    means = np.full((len(names), tiles), np.nan)
    places = [names.index(name) for name in rows["condition"]]
    means[places, rows["tile"]] = rows["feedback"]
    edges = np.arange(tiles + 1) - 0.5, np.arange(len(names) + 1) - 0.5
    look: dict[str, Any] = {"cmap": scale.cmap, "norm": scale.norm}
    axes.pcolormesh(*edges, means, edgecolors="white", linewidth=min(1.5, 12 / tiles), **look)
    for y, x, mean, target in zip(
        places, rows["tile"], rows["feedback"], rows["target"], strict=True
    ):
        if target:
            outline = Rectangle((x - 0.46, y - 0.42), 0.92, 0.84, fill=False, color=INK, lw=0.8)
            axes.add_artist(outline).set_in_layout(False)
        if tiles <= MOST_NUMBERED_TILES and len(names) <= parts.MOST_NAMED:
            text = f"{mean:z.2f}".replace("-", "−")
            ink = "white" if is_dark(scale, mean) else INK
            size = 8 if tiles <= 6 else 6
            axes.text(x, y, text, ha="center", va="center", size=size, color=ink, in_layout=False)
    axes.set(xticks=range(0, tiles, 1 + tiles // 13), xlabel="Tile")
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)


@styled()
def regret(results: Results, width: float) -> Figure:
    """Where the expected steps were lost, and how much participants differ."""
    figure, (left, right) = parts.panels(results, width, 3.2, 2)
    names = list(results.own.regret["condition"])
    rows = parts.by_condition(results.own.regret, names)
    x = np.arange(len(names))
    for column, label, shift, fill in (
        ("regret", "Regret: a better order was within reach", -0.18, BLUE),
        ("out_of_reach", "The best order was out of reach", 0.18, ORANGE),
    ):
        left.bar(x + shift, rows[column], 0.34, color=parts.tint(fill), label=parts.entry(label))
        parts.whiskers(left, x + shift, rows, column)
    left.set_title("A  Cost of the feedback")
    parts.steps_axis(left, "Expected steps lost per dog")

    per_dog = results.rounds.groupby(["condition", "participant"], observed=True)["regret"].mean()
    line = {"color": INK, "linewidth": 0.8}
    right.boxplot(
        [per_dog[name].dropna() for name in names],
        positions=x,
        widths=0.5,
        patch_artist=True,
        showcaps=False,
        manage_ticks=False,
        boxprops={"facecolor": "#CCE3F0", "edgecolor": INK, "linewidth": 0.8},
        whiskerprops=line,
        medianprops={"color": BLUE, "linewidth": 1.8, "solid_capstyle": "butt"},
        flierprops={"markersize": 2.5, "markeredgecolor": GREY},
    )
    right.set_title("B  Spread of participants")
    parts.steps_axis(right, "Mean regret per dog")
    for axes in (left, right):
        parts.condition_axis(axes, results, names)
    parts.legend_below(figure, left)
    return figure


@styled()
def accounts(results: Results, width: float) -> Figure:
    """The share of participants that each account of teaching fits best."""
    table = results.own.accounts
    names = list(dict.fromkeys(table["condition"]))
    figure = parts.canvas(results, width, 1.05 + _rows_height(len(names)))
    axes = figure.subplots()
    start = np.zeros(len(names))
    roomy = 0.35 / width if len(names) <= parts.MOST_NAMED else np.inf
    for account, label in VERDICTS.items():
        rows = table[table["account"] == account]
        if rows.empty:
            continue
        shares = parts.by_condition(rows, names)["share"].fillna(0).to_numpy()
        fill = ACCOUNT_COLOURS[account]
        axes.barh(
            range(len(names)),
            shares,
            0.74,
            start,
            color=fill,
            edgecolor="white",
            label=parts.entry(label),
        )
        for y in np.flatnonzero(shares >= roomy):
            ink = "white" if fill == BLUE else INK
            middle = start[y] + shares[y] / 2
            axes.text(
                middle,
                float(y),
                f"{shares[y]:.0%}",
                ha="center",
                va="center",
                size=8,
                color=ink,
                in_layout=False,
            )
        start += shares
    axes.set_yticks(range(len(names)), parts.labels(results, names))
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.45, -0.55), xlabel="Participants best fitted")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(False)
    axes.spines["left"].set_visible(False)
    parts.legend_below(figure, axes)
    return figure
