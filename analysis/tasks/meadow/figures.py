"""What the observer came to believe, and the routes themselves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from analysis.figures import parts
from analysis.results.record import Results
from analysis.style import INK, VERMILION, colour, styled
from teaching.demonstration.meadow.showing import best_showing
from teaching.demonstration.meadow.world import COLOURS, PUBLISHED, RULES, dangerous

FILLS = {
    "white": "#FFFFFF",
    "goal": "#FFE76E",
    "orange": "#FBC891",
    "purple": "#C3A8DA",
    "blue": "#CFEBFB",
}
BEST_STEPS = 11
MOST_CONDITIONS, MOST_ROUTES, MOST_PEOPLE = 4, 40, 150


def safe_colours(rule: str) -> str:
    """
    >>> safe_colours("oxo"), safe_colours("xxx")
    ('Orange, blue', 'No colour')
    """
    safe = [name for name in COLOURS.values() if name not in dangerous(rule)]
    return "All" if safe == [*COLOURS.values()] else ", ".join(safe).capitalize() or "No colour"


@styled()
def belief(results: Results, width: float) -> Figure:
    figure, (left, right) = parts.panels(results, width, 3.3, 2)
    names, rng = parts.shown_names(results), np.random.default_rng(0)
    rows, x = parts.by_condition(results.own.measures, names), np.arange(len(names))
    people = results.rounds.groupby(["condition", "participant"], observed=True)
    for axes, column in ((left, "belief"), (right, "shortfall")):
        axes.bar(
            x, rows[column], 0.62, color=[parts.tint(colour(place)) for place in range(len(x))]
        )
        for place, name in enumerate(names):
            own = people[column].mean().loc[name].to_numpy()[:MOST_PEOPLE]
            beside = place + rng.uniform(0.07, 0.27, len(own)) * rng.choice([-1, 1], len(own))
            look: dict[str, Any] = {
                "edgecolors": INK,
                "linewidths": 0.4,
                "alpha": 0.75,
                "zorder": 2,
            }
            axes.scatter(beside, own, 7, "white", label=parts.entry("One participant"), **look)
        parts.whiskers(axes, x, rows, column, linewidth=1.4)
        parts.condition_axis(axes, results, names)
    label = parts.entry("Best showing of the same length")
    left.hlines(rows["best_belief"], x - 0.42, x + 0.42, label=label, **parts.LINES["exact"])
    left.set(ylim=(0, 1.02), ylabel="Final belief in the true rule")
    left.set_title("A  What the observer learned")
    right.set(ylabel="Best belief minus the route’s")
    right.set_title("B  Shortfall from the best showing")
    parts.legend_below(figure, left)
    return figure


@styled()
def routes(results: Results, width: float) -> Figure:
    """A meadow for each rule and condition, and one for the best showing."""
    names = parts.shown_names(results)[:MOST_CONDITIONS]
    titles = [*parts.labels(results, names), "Best showing"]
    across = 2 if parts.is_narrow(width) else 4
    bands, rng = len(RULES) // across, np.random.default_rng(0)
    figure = parts.canvas(results, width, bands * (len(titles) * 0.78 * width / across + 0.45))
    grid = figure.subplots(bands * len(titles), across)
    walked = results.rounds.groupby(["rule", "condition"], observed=True)["moves"].agg(list)
    for number, rule in enumerate(RULES):
        band, column = divmod(number, across)
        panels = grid[band * len(titles) : (band + 1) * len(titles), column]
        best = best_showing(rule, BEST_STEPS)
        for axes, name in zip(panels, names, strict=False):
            _draw(axes, rule, walked.get((rule, name), [])[:MOST_ROUTES], rng)
        _draw(panels[-1], rule, [best.route] if best else [], rng)
        panels[-1].set_xlabel(best.route if best else "", size=7, labelpad=1)
        panels[0].set_title(f"Safe: {safe_colours(rule).lower()}", size=8, pad=7)
        for axes, title in zip(panels, titles * (column == 0), strict=False):
            axes.set_ylabel(title, size=8)
    return figure


def _draw(axes: Axes, rule: str, walked: Sequence[str], rng: np.random.Generator) -> None:
    columns, rows = len(PUBLISHED.rows[0]), len(PUBLISHED.rows)
    fills = np.array([to_rgb(FILLS[ground]) for ground in PUBLISHED.grounds])
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(*edges, fills.reshape(rows, columns, 3), edgecolors="#E4E7EB", linewidth=0.4)
    places = np.array([PUBLISHED.place(tile) for tile in range(len(fills))])
    risky = places[[ground in dangerous(rule) for ground in PUBLISHED.grounds]]
    axes.scatter(risky[:, 0] + 0.3, risky[:, 1] - 0.3, 9, VERMILION, marker="x", linewidths=0.8)
    lines = []
    for route in walked:
        line = places[PUBLISHED.walk(route)].astype(float)
        # A route drifts as it goes, so that a tile entered twice shows twice.
        drift = np.linspace(-0.17, 0.17, len(line))[:, None]
        lines.append(line + drift + rng.uniform(-0.15, 0.15, 2) * (len(walked) > 1))
    alpha = min(1, 0.15 + 2 / max(len(lines), 1))
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=0.5 + alpha, alpha=alpha))
    axes.set(xlim=edges[0][[0, -1]], ylim=edges[1][[-1, 0]], xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set_visible(False)
