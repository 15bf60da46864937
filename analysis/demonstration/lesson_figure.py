"""A Taxi lesson drawn on its grid, beside the list of its steps."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from analysis import style
from teaching.demonstration.taxi.domain import MOVES, Cell, Taxi
from teaching.demonstration.taxi.learners import TaxiStep
from teaching.errors import InputError

MAX_DRAWN_STEPS = 400

# Lengths are in cells, but for the cell's own size.
_CELL_INCHES = 0.72
_MARGIN = 0.42
_LIST_COLUMN = 1.9
_LIST_ROWS_PER_CELL = 4
_LEAST_WIDTH = 7.5  # Room for the title and the key.
_LANE = 0.125  # Where a lesson goes there and back, each arrow keeps to its right.
_HEADER, _FOOTER = 0.55, 0.5


class _Numbered(NamedTuple):
    number: int
    step: TaxiStep
    waste: int


@style.styled()
def draw_lesson(
    taxi: Taxi,
    lesson: Sequence[TaxiStep],
    title: str = "",
    waste: Sequence[int] | None = None,
) -> Figure:
    """Steps with waste (see `Verdict`) stand out. A long lesson goes on over several grids."""
    if len(lesson) > MAX_DRAWN_STEPS:
        raise InputError(f"A drawing holds up to {MAX_DRAWN_STEPS} steps, not {len(lesson):,}.")
    steps = [
        _Numbered(number, *pair)
        for number, pair in enumerate(zip(lesson, waste or [0] * len(lesson), strict=True), 1)
    ]
    rows = taxi.size * _LIST_ROWS_PER_CELL
    pages = [steps[first : first + 2 * rows] for first in range(0, len(steps), 2 * rows)] or [[]]
    page_height = taxi.size + 2 * _MARGIN
    width = max(page_height + (1 + (len(steps) > rows)) * _LIST_COLUMN + 0.1, _LEAST_WIDTH)
    height = _HEADER + len(pages) * page_height + _FOOTER
    figure = Figure(figsize=(width * _CELL_INCHES, height * _CELL_INCHES))
    for index, page in enumerate(pages):
        bottom = _FOOTER + (len(pages) - 1 - index) * page_height
        axes = figure.add_axes((0, bottom / height, 1, page_height / height))
        edge = -0.5 - _MARGIN
        axes.set(xlim=(edge, edge + width), ylim=(edge, edge + page_height))
        axes.set_axis_off()
        _grid(axes, taxi, page[0].step.state.cell if page else taxi.start.cell)
        _route(axes, page)
        _list(axes, taxi, page, rows)
    left = _MARGIN / width
    figure.text(left, 1 - 0.42 / height, style.literal(title), weight="bold", fontsize=10)
    key = (
        "The black square is the start. Bars are moves into a wall; boxes are pickups and dropoffs."
    )
    if any(step.waste for step in steps):
        key += (
            "\nOrange steps were wasted: +2 means that the best possible lesson grew by two steps."
        )
    figure.text(left, 0.16 / height, key, fontsize=7.5, color=style.GREY)
    return figure


def _colour(steps: Sequence[_Numbered]) -> str:
    return style.VERMILION if any(step.waste for step in steps) else style.BLUE


def _grid(axes: Axes, taxi: Taxi, start: Cell) -> None:
    far = taxi.size - 0.5
    inner = np.arange(0.5, far)
    axes.hlines(inner, -0.5, far, style.FAINT, linewidth=0.8, zorder=1)
    axes.vlines(inner, -0.5, far, style.FAINT, linewidth=0.8, zorder=1)
    axes.add_patch(Rectangle((-0.5, -0.5), taxi.size, taxi.size, fill=False, color=style.GREY))
    for name, (x, y) in taxi.landmarks.items():
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, color=style.ORANGE, alpha=0.2, lw=0))
        inward = 0.38 if (x, y) == (0, 0) else -0.38
        axes.text(x - inward, y - inward, name, ha="center", va="center", size=7, weight="bold")
    axes.plot(*start, "s", color=style.INK, markersize=6, zorder=3)


def _route(axes: Axes, page: Sequence[_Numbered]) -> None:
    lanes: dict[tuple[Cell, str], list[_Numbered]] = defaultdict(list)
    stops: dict[Cell, list[_Numbered]] = defaultdict(list)
    for numbered in page:
        state, action, _ = numbered.step
        (lanes[state.cell, action.name] if action.name in MOVES else stops[state.cell]).append(
            numbered
        )
    for (cell, move), steps in lanes.items():
        entered = steps[0].step.next_state.cell
        two_way = any(
            cell == back[0].step.next_state.cell for (at, _), back in lanes.items() if at == entered
        )
        _lane(axes, cell, move, steps, _LANE if two_way else 0)
    passed = np.array(sorted({step.next_state.cell for _, step, _ in page})).reshape(-1, 2)
    axes.plot(*passed.T, "o", color=style.GREY, markersize=3, zorder=2)
    for (x, y), steps in stops.items():
        colour = _colour(steps)
        box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": colour, "lw": 0.9}
        label = _runs([step.number for step in steps])
        axes.text(
            x, y, label, ha="center", va="center", size=6, color=style.INK, bbox=box, zorder=6
        )


def _runs(numbers: list[int]) -> str:
    """Up to two lines such as 7–10."""
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in groups]
    lines = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return "\n".join(lines if len(lines) <= 2 else [lines[0], "…"])


def _lane(axes: Axes, cell: Cell, move: str, steps: list[_Numbered], offset: float) -> None:
    ahead = np.array(MOVES[move])
    right = np.array([ahead[1], -ahead[0]])
    colour = _colour(steps)
    if steps[0].step.state == steps[0].step.next_state:
        bar = np.array([cell + 0.5 * ahead + side * 0.2 * right for side in (-1, 1)])
        axes.plot(*bar.T, color=colour, linewidth=3, solid_capstyle="butt", zorder=3)
        centre, along = cell + 0.68 * ahead, right
    else:
        tail = cell + offset * right
        axes.annotate(
            "",
            tuple(tail + 0.82 * ahead),
            tuple(tail + 0.19 * ahead),
            arrowprops={
                "arrowstyle": "-|>,head_length=0.42,head_width=0.2",
                "color": colour,
                "linewidth": 1.2,
                "shrinkA": 0,
                "shrinkB": 0,
            },
            zorder=3,
        )
        centre, along = tail + 0.45 * ahead, ahead
    # A lane has room for two discs; the second stands for all the later steps.
    discs = [steps[:1], steps[1:]] if steps[1:] else [steps]
    for place, disc in enumerate(discs):
        x, y = centre + (place - (len(discs) - 1) / 2) * 0.225 * along
        label = "…" if disc[1:] else str(disc[0].number)
        axes.plot(x, y, "o", color=_colour(disc), markersize=12, mec="white", mew=0.6, zorder=4)
        size = 6 if len(label) < 3 else 5
        axes.text(
            x,
            y,
            label,
            ha="center",
            va="center_baseline",
            size=size,
            color="white",
            weight="bold",
            zorder=5,
        )


def _list(axes: Axes, taxi: Taxi, page: Sequence[_Numbered], rows: int) -> None:
    if len(page) > rows:
        rows = ceil(len(page) / 2)
    for place, (number, (before, action, after), waste) in enumerate(page):
        column, row = divmod(place, rows)
        x = taxi.size - 0.5 + _MARGIN + 0.25 + column * _LIST_COLUMN
        y = taxi.size - 0.5 - (row + 0.7) / _LIST_ROWS_PER_CELL
        axes.text(x, y, str(number), ha="right", size=7, color=style.GREY)
        text = f"{action}{' fails' if before == after else ''}{f'  +{waste}' if waste else ''}"
        axes.text(x + 0.08, y, text, size=7, color=style.VERMILION if waste else style.INK)
