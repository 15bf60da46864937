"""A garden: a transition table with named actions and targets, and where to draw each tile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from teaching.errors import InputError

HOME = -1
"""Where a move through the door lands. It is absorbing: the dog then restarts on `start`."""

MAX_TILES = 64

Cell = tuple[int, int]
"""A column and a row, both from 0 at the top left."""

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ARROWS = {"<": "left", ">": "right", "^": "up", "v": "down"}
WALL, DOOR, START, FLOWERS, PLAIN = "#", "H", "S", "*", "."


class Move(NamedTuple):
    """One step by the dog, before the teacher has answered it."""

    tile: int
    action: int
    landed: int
    """A tile, or `HOME`."""
    squirrel: bool = False
    slipped: bool = False

    @property
    def went_home(self) -> bool:
        return self.landed == HOME

    @property
    def ends_day(self) -> bool:
        return False


class LastMove(Move):
    """The last move of a day. As a tuple it is like any other, for learners that unpack one."""

    __slots__ = ()

    @property
    def ends_day(self) -> bool:
        return True


@dataclass(frozen=True)
class Garden:
    actions: tuple[str, ...]
    moves: tuple[tuple[int, ...], ...]
    """`moves[tile][action]` is where the action lands when the dog does not slip."""
    targets: tuple[frozenset[int], ...]
    """The actions to teach on each tile; empty where any plan will do."""
    start: int
    slip: float
    """The chance that a move goes one of the other ways, each as likely."""
    cells: tuple[Cell, ...]
    door: Cell
    flowers: frozenset[int]
    size: Cell
    bumps: bool = True
    """Whether the dog may walk into a hedge or a wall, and stay where it is."""

    @cached_property
    def legal(self) -> tuple[tuple[int, ...], ...]:
        """The actions that the dog may take on each tile."""
        return tuple(
            tuple(action for action, landed in enumerate(moves) if self.bumps or landed != tile)
            for tile, moves in enumerate(self.moves)
        )

    @property
    def tiles(self) -> range:
        return range(len(self.moves))

    @property
    def visitable(self) -> set[int]:
        """The tiles that the dog can reach from the start."""
        return reachable(self.start, self.moves.__getitem__) - {HOME}

    @property
    def doorsteps(self) -> list[int]:
        return [tile for tile in self.tiles if HOME in self.moves[tile]]

    def standing(self, landed: int) -> int:
        """The tile that the dog moves from next."""
        return self.start if landed == HOME else landed

    def is_taught(self, tile: int, plan: Iterable[int]) -> bool:
        """Whether every action that the dog would choose on this tile is a target."""
        return not self.targets[tile] or self.targets[tile].issuperset(plan)

    def leads_home(self, plans: Sequence[Sequence[int]]) -> bool:
        """Whether these plans take a dog from the start to the door by the targets, every time."""
        tiles = {self.start}
        # A walk with more steps than there are tiles has gone round a loop.
        for _ in self.tiles:
            if not all(self.is_taught(tile, plans[tile]) for tile in tiles):
                return False
            tiles = {self.moves[tile][action] for tile in tiles for action in plans[tile]} - {HOME}
        return not tiles

    def describe(self, tile: int) -> str:
        column, row = self.cells[tile]
        return f"tile {tile} (row {row + 1}, column {column + 1})"


def corridor(tiles: int = 4, start: int | None = None, slip: float = 0) -> Garden:
    """Tiles in a row with the door on the right. The defaults are the paper's garden."""
    if not 1 <= tiles <= MAX_TILES:
        raise InputError(f"A corridor has 1 to {MAX_TILES} tiles, not {tiles}.")
    start = tiles - 1 if start is None else start
    if not 0 <= start < tiles:
        raise InputError(f"The start must be a tile from 0 to {tiles - 1}, not {start}.")
    marks = [START + ">" if tile == start else ">" for tile in range(tiles)]
    return from_drawing(" ".join([*marks, DOOR]), slip)


def from_drawing(drawing: str, slip: float = 0) -> Garden:
    """Read a garden drawn as text: one line a row, with spaces between the cells.

    A cell is `#` (wall), `H` (the door) or a tile. A tile is `.`, or any of `S` (start),
    `*` (flower bed) and the target arrows `< > ^ v`. One row has two actions; more have four.
    """
    marks, size = _read_marks(drawing)
    cells = tuple(cell for cell, mark in marks.items() if mark not in (WALL, DOOR))
    if len(cells) > MAX_TILES:
        raise InputError(f"The garden has {len(cells)} tiles; the limit is {MAX_TILES}.")
    door = _only(marks, DOOR, "door")
    places = {cell: tile for tile, cell in enumerate(cells)} | {door: HOME}
    actions = tuple(DIRECTIONS)[: 2 if size[1] == 1 else 4]

    def landings(tile: int) -> tuple[int, ...]:
        column, row = cells[tile]
        steps = (DIRECTIONS[action] for action in actions)
        return tuple(places.get((column + across, row + down), tile) for across, down in steps)

    def targets(cell: Cell) -> frozenset[int]:
        named = [ARROWS[sign] for sign in marks[cell] if sign in ARROWS]
        if not set(named) <= set(actions):
            raise InputError(f"Column {cell[0] + 1} points up or down in a garden of one row.")
        return frozenset(map(actions.index, named))

    garden = Garden(
        actions=actions,
        moves=tuple(map(landings, range(len(cells)))),
        targets=tuple(map(targets, cells)),
        start=places[_only(marks, START, "start")],
        slip=slip,
        cells=cells,
        door=door,
        flowers=frozenset(places[cell] for cell in cells if FLOWERS in marks[cell]),
        size=size,
    )
    _require_teachable(garden)
    return garden


def without_bumps(garden: Garden) -> Garden:
    """The garden in which the dog never walks into a hedge or a wall."""
    fenced = replace(garden, bumps=False)
    for tile, legal in enumerate(fenced.legal):
        if not legal:
            raise InputError(f"The dog could make no move from {garden.describe(tile)}. Draw a #.")
    if fenced.leads_home(fenced.legal) or all(map(fenced.is_taught, fenced.tiles, fenced.legal)):
        raise InputError("Without bumps the dog can make no wrong move, so has nothing to learn.")
    return fenced


def _read_marks(drawing: str) -> tuple[dict[Cell, str], Cell]:
    rows = [line.split() for line in drawing.upper().replace("V", "v").splitlines() if line.strip()]
    tile_signs = {START, FLOWERS, PLAIN, *ARROWS}
    marks = {}
    for row, line in enumerate(rows):
        if len(line) != len(rows[0]):
            raise InputError(
                f"Row {row + 1} of the garden has {len(line)} cells and row 1 has {len(rows[0])}. "
                f"Put spaces between cells, and fill gaps with {WALL}."
            )
        for column, mark in enumerate(line):
            if mark not in (WALL, DOOR) and not (
                set(mark) <= tile_signs and len(set(mark)) == len(mark)
            ):
                raise InputError(
                    f"Row {row + 1}, column {column + 1} of the garden is {mark!r}. A cell is "
                    "# or H, or a tile made of . S * < > ^ v, with spaces between cells."
                )
            marks[column, row] = mark
    return marks, (len(rows[0]) if rows else 0, len(rows))


def _only(marks: dict[Cell, str], sign: str, meaning: str) -> Cell:
    found = [cell for cell, mark in marks.items() if sign in mark]
    if len(found) != 1:
        raise InputError(f"The garden needs exactly one {meaning} ({sign}), and has {len(found)}.")
    return found[0]


def reachable(start: int, onward: Callable[[int], Iterable[int]]) -> set[int]:
    seen, frontier = {start}, [start]
    while frontier:
        fresh = set(onward(frontier.pop())) - seen
        seen |= fresh
        frontier.extend(fresh - {HOME})
    return seen


def _require_teachable(garden: Garden) -> None:
    def on_target(tile: int) -> list[int]:
        actions = garden.targets[tile] or range(len(garden.actions))
        return [garden.moves[tile][action] for action in actions]

    if not any(garden.targets):
        raise InputError("The garden has nothing to teach. Give a tile a target: < > ^ or v.")
    visitable = garden.visitable
    for tile in garden.tiles:
        if not garden.targets[tile]:
            continue
        if tile not in visitable:
            fault = "cannot be reached from the start. Open a way to it, or remove its target"
        elif len(garden.targets[tile]) == len(garden.actions):
            fault = "has every action as a target, so there is nothing to teach. Draw it as ."
        elif tile in on_target(tile):
            fault = "has a target that points into a wall. Turn its arrow"
        elif HOME not in reachable(tile, on_target):
            fault = "has a target that never leads to the door. Turn an arrow on its way"
        else:
            continue
        raise InputError(f"The garden cannot be taught: {garden.describe(tile)} {fault}.")
