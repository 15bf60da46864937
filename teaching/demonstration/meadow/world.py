"""A meadow of coloured tiles, the rules that make some dangerous, and the points of a route.

A *rule* has a letter for each colour: `o` if it is safe, and `x` if it is dangerous.
A *route* has a letter for each move. Tiles count from 0, row by row.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

COLOURS = {"o": "orange", "p": "purple", "b": "blue"}
GROUNDS = COLOURS | {".": "white", "S": "white", "G": "goal"}
RULES = tuple("".join(letters) for letters in product("ox", repeat=len(COLOURS)))
MOVES = {"U": "up", "D": "down", "L": "left", "R": "right"}
LETTERS = {word: letter for letter, word in MOVES.items()}
GOAL_POINTS, DANGER_POINTS = 10, -2

_OFFSETS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}


@dataclass(frozen=True)
class Meadow:
    rows: tuple[str, ...]

    @cached_property
    def tiles(self) -> str:
        return "".join(self.rows)

    @cached_property
    def grounds(self) -> tuple[str, ...]:
        return tuple(GROUNDS[letter] for letter in self.tiles)

    @cached_property
    def start(self) -> int:
        return self.tiles.index("S")

    @cached_property
    def goal(self) -> int:
        return self.tiles.index("G")

    def place(self, tile: int) -> tuple[int, int]:
        """Its column and its row."""
        return divmod(tile, len(self.rows[0]))[::-1]

    @cached_property
    def exits(self) -> tuple[dict[str, int], ...]:
        """For each tile, where each move leads. None leaves the meadow, or the goal."""
        tiles = {self.place(tile): tile for tile in range(len(self.tiles))}
        return tuple(
            {
                move: tiles[x + across, y + down]
                for move, (across, down) in _OFFSETS.items()
                if (x + across, y + down) in tiles and tile != self.goal
            }
            for (x, y), tile in tiles.items()
        )

    def walk(self, route: str) -> list[int]:
        """The start, and then each tile entered."""
        tiles = [self.start]
        for move in route:
            tiles.append(self.exits[tiles[-1]][move])
        return tiles

    def points(self, rule: str, tile: int) -> int:
        """For entering the tile."""
        if tile == self.goal:
            return GOAL_POINTS
        return DANGER_POINTS if self.grounds[tile] in dangerous(rule) else 0

    def earned(self, rule: str, route: str) -> int:
        """
        >>> PUBLISHED.earned("oxo", "RRRRR")
        8
        """
        return sum(self.points(rule, tile) for tile in self.walk(route)[1:])


@cache
def dangerous(rule: str) -> tuple[str, ...]:
    """
    >>> dangerous("xox")
    ('orange', 'blue')
    """
    return tuple(name for name, letter in zip(COLOURS.values(), rule, strict=True) if letter == "x")


@cache
def recoloured(meadow: Meadow, colours: str) -> Meadow:
    swap = str.maketrans("".join(COLOURS), colours)
    return Meadow(tuple(row.translate(swap) for row in meadow.rows))


PUBLISHED = Meadow((".oooo.", ".oppp.", "SopbbG", ".oppb.", ".bbbb."))
BANDS = Meadow((".oppb.", ".oopb.", "S.opbG", ".oopb.", ".oppb."))
"""Every route crosses all three colours, so that its points give the whole rule away."""
LANES = Meadow((".oooo.", ".oooo.", "SppppG", ".bbbb.", ".bbbb."))
"""Any one safe colour leads to the goal."""
