"""A dog that ignores feedback, so that everyone responds to the same moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from teaching.chance import draw
from teaching.errors import InputError
from teaching.feedback.days import DaysTask
from teaching.feedback.garden import HOME, Garden, LastMove, Move
from teaching.feedback.learners import Learner, Table, blank_table
from teaching.feedback.training import Dog

Script = tuple[tuple[Move, ...], ...]
"""Each day's moves."""

SHUFFLES = 1000
"""Tries at an order in which no move starts where the last ended. Most gardens need a few dozen."""


@dataclass(frozen=True)
class Unteachable(Learner[Table]):
    def newborn(self, garden: Garden) -> Table:
        return blank_table(garden)

    def learn(self, mind: Table, move: Move, feedback: float) -> Table:
        return mind

    def values(self, mind: Table) -> Table:
        return mind


@dataclass(frozen=True)
class ScriptedTask(DaysTask):
    script: Script | None = None
    """With none, each dog makes one of the garden's moves, in an order of the person's own."""

    def next_move(self, dog: Dog, tile: int) -> Move:
        if self.script:
            return self.script[dog.day - 1][dog.steps_today]
        moves = every_move(self.garden, dog.seed)
        return moves[(dog.number - 1) % len(moves)]

    def walks_home_alone(self, dog: Dog) -> bool:
        return False

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "scripted": True}


def read_script(garden: Garden, days: Sequence[str]) -> Script:
    """Each day is a line of actions from the start, such as "up up right"."""
    script = []
    for day, line in enumerate(days, 1):
        tile, moves = garden.start, list[Move]()
        for word in line.replace(",", " ").lower().split():
            where = f"On day {day} of the script, move {len(moves) + 1} ({word})"
            if tile == HOME:
                raise InputError(f"{where} comes after the dog is home. Start a new day there.")
            ways = {garden.actions[action]: action for action in garden.legal[tile]}
            if word not in ways:
                raise InputError(
                    f"{where} cannot be made from {garden.describe(tile)}. Use {' or '.join(ways)}."
                )
            moves.append(Move(tile, ways[word], garden.moves[tile][ways[word]]))
            tile = moves[-1].landed
        if not moves:
            raise InputError(f"Day {day} of the script has no moves.")
        script.append((*moves[:-1], LastMove(*moves[-1])))
    return tuple(script)


@lru_cache(maxsize=1024)
def every_move(garden: Garden, seed: int) -> tuple[Move, ...]:
    """The legal moves, shuffled so that none starts where the last ended."""
    moves = [
        LastMove(tile, action, garden.moves[tile][action])
        for tile in garden.tiles
        for action in garden.legal[tile]
    ]
    for attempt in range(SHUFFLES):
        places = {move: draw(seed, attempt, n, "shuffle") for n, move in enumerate(moves)}
        order = sorted(moves, key=places.__getitem__)
        if all(first.landed != second.tile for first, second in pairwise(order)):
            break
    return tuple(order)
