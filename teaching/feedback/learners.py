"""The learner interface, and the paper's two learners.

Both compute in exact decimals. The slider and the settings are finite decimals and the updates
only add and multiply, so a tie here is a tie in exact arithmetic, with no tolerance to choose.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Generic, TypeVar

from teaching.feedback.garden import HOME, Garden, Move

NOTCHES = 100
POSITIONS = range(-NOTCHES, NOTCHES + 1)
"""The slider's positions. Position `p` gives the feedback `p / NOTCHES`."""

Row = Sequence[Any]
"""One number for each action: floats, fractions or decimals."""
Table = tuple[tuple[Decimal, ...], ...]
Mind = TypeVar("Mind")

EXACT = Context(prec=MAX_PREC)
ZERO = Decimal(0)
CLOSED = Decimal("-Infinity")
"""The value of a move that the garden does not allow. It is shown as 0."""
_CLOSED_FLOAT = float(CLOSED)


@lru_cache(maxsize=1024)
def exact(number: float) -> Decimal:
    """The decimal that was typed: 0.1 and not the binary fraction nearest to it."""
    return Decimal(str(number))


def plan(row: Row) -> tuple[int, ...]:
    """The actions with the highest value: more than one is a tie."""
    best = max(row)
    if row.count(best) == 1:
        return (row.index(best),)
    return tuple([action for action, value in enumerate(row) if value == best])


def blank_table(garden: Garden, value: Decimal = ZERO) -> Table:
    """The same value for every move that the garden allows."""
    actions = range(len(garden.actions))
    if garden.bumps:
        return ((value,) * len(actions),) * len(garden.tiles)
    return tuple(tuple(value if a in legal else CLOSED for a in actions) for legal in garden.legal)


def with_value(table: Table, tile: int, action: int, value: Decimal) -> Table:
    row, rows = list(table[tile]), list(table)
    row[action] = value
    rows[tile] = tuple(row)
    return tuple(rows)


class Learner(ABC, Generic[Mind]):
    """A learning rule. It holds settings only; what one dog has learned is its `Mind`.

    A mind is never changed in place, so that the scanner can try feedback without giving it.
    """

    keeps_to_one_order: ClassVar[bool] = False
    """Whether ties follow an order of the actions that is drawn once a dog, and not afresh."""
    shows_probabilities: ClassVar[bool] = False
    """Whether `shown` gives probabilities, which the scanner draws on a scale of their own."""

    @abstractmethod
    def newborn(self, garden: Garden) -> Mind:
        """The mind of an untrained dog."""

    @abstractmethod
    def learn(self, mind: Mind, move: Move, feedback: float) -> Mind:
        """The mind after this feedback for this move. "Do nothing" arrives as 0."""

    @abstractmethod
    def values(self, mind: Mind) -> Sequence[Row]:
        """One row for each tile. The dog prefers the action with the highest value."""

    def shown(self, row: Row) -> Sequence[float]:
        """The row as the scanner draws it and the export records it."""
        floats = []
        for value in row:
            # A value that has decayed past the smallest float still has its sign.
            floats.append((float(value) or math.copysign(5e-324, value)) if value else 0.0)
        if _CLOSED_FLOAT in floats:
            return [0.0 if number == _CLOSED_FLOAT else number for number in floats]
        return floats

    def knots(self, mind: Mind, move: Move) -> Sequence[int]:
        """Rising slider positions, ends included, between which the scanner may draw a line.

        No plan or sign may change between two knots, unless they are neighbours on the slider.
        """
        return POSITIONS

    def outlook(self, mind: Mind, move: Move, positions: Sequence[int]) -> dict[int, list[Row]]:
        """For each tile that feedback may change, its row after each of these positions."""
        tables = [self.values(self.learn(mind, move, at / NOTCHES)) for at in positions]
        tiles = enumerate(zip(self.values(mind), *tables, strict=True))
        return {tile: rows for tile, (now, *rows) in tiles if rows.count(now) < len(rows)}


class TableLearner(Learner[Table]):
    """The paper's family: the mind is one table, and feedback changes the action just taken."""

    def __init_subclass__(cls) -> None:
        # The short cuts hold for the paper's rules. A researcher's subclass may have changed those.
        super().__init_subclass__()
        for name in ("knots", "outlook"):
            if cls.__module__ != __name__ == getattr(cls, name).__module__:
                setattr(cls, name, getattr(Learner, name))

    @abstractmethod
    def revise(self, mind: Table, move: Move, feedback: Decimal) -> Decimal:
        """The new value of the action taken. It is linear in the feedback."""

    @cached_property
    def notch(self) -> Decimal:
        """What one notch of the slider adds to the new value."""
        blank, move = ((ZERO,),), Move(0, 0, HOME)
        return self.revise(blank, move, exact(1 / NOTCHES))

    def newborn(self, garden: Garden) -> Table:
        return blank_table(garden)

    def learn(self, mind: Table, move: Move, feedback: float) -> Table:
        return with_value(mind, move.tile, move.action, self.revise(mind, move, exact(feedback)))

    def values(self, mind: Table) -> Table:
        return mind

    def outlook(self, mind: Table, move: Move, positions: Sequence[int]) -> dict[int, list[Row]]:
        neutral, notch = self.revise(mind, move, ZERO), self.notch
        row = list(mind[move.tile])
        rows: list[Row] = []
        for position in positions:
            row[move.action] = EXACT.fma(notch, position, neutral)
            rows.append(tuple(row))
        return {move.tile: rows}

    def crossings(self, mind: Table, move: Move, levels: Iterable[Decimal]) -> list[int]:
        """For each level, the first position whose new value reaches it, then the first past it.

        The two differ when a position hits the level exactly. They may lie beyond the slider.
        """
        neutral = self.revise(mind, move, ZERO)
        found: list[int] = []
        for level in levels:
            if level.is_infinite():
                found += -sys.maxsize, -sys.maxsize
                continue
            whole, rest = EXACT.divmod(EXACT.subtract(level, neutral), self.notch)
            position = int(whole)
            found += position + (rest > ZERO), position + (rest >= ZERO)
        return found

    def _around(self, mind: Table, move: Move, *levels: Decimal) -> set[int]:
        """The slider's ends, and the positions on each side of a crossing."""
        found = {-NOTCHES, NOTCHES}
        for position in self.crossings(mind, move, levels):
            if -NOTCHES < position <= NOTCHES:
                found.update((position - 1, position))
        return found


def best_rival(mind: Table, move: Move) -> Decimal:
    """The highest value among the actions that the dog did not take."""
    row = mind[move.tile]
    return max(row[: move.action] + row[move.action + 1 :])


@dataclass(frozen=True)
class QLearner(TableLearner):
    alpha: float = 0.9
    gamma: float = 0.9

    @cached_property
    def _rates(self) -> tuple[Decimal, Decimal, Decimal]:
        return EXACT.subtract(1, exact(self.alpha)), exact(self.alpha), exact(self.gamma)

    def revise(self, mind: Table, move: Move, feedback: Decimal) -> Decimal:
        keep, alpha, gamma = self._rates
        future = ZERO if move.landed == HOME else max(mind[move.landed])
        learned = EXACT.multiply(alpha, EXACT.fma(gamma, future, feedback))
        return EXACT.fma(keep, mind[move.tile][move.action], learned)

    def knots(self, mind: Table, move: Move) -> Sequence[int]:
        return sorted(self._around(mind, move, ZERO, best_rival(mind, move)))


@dataclass(frozen=True)
class ActionSignaling(TableLearner):
    """Keeps each action's total feedback, which is its log-odds over kappa and never saturates."""

    kappa: float = 1.0
    shows_probabilities = True

    def revise(self, mind: Table, move: Move, feedback: Decimal) -> Decimal:
        return EXACT.add(mind[move.tile][move.action], feedback)

    def shown(self, row: Row) -> Sequence[float]:
        best, weights = max(row), []
        for total in row:
            weights.append(math.exp(self.kappa * float(total - best)) if total < best else 1.0)
        whole = sum(weights)
        return [weight / whole for weight in weights]

    def knots(self, mind: Table, move: Move) -> Sequence[int]:
        # Over half a unit of log-odds, a chord stays within 0.003 of the probability.
        curve = POSITIONS[:: max(1, int(NOTCHES / 2 / self.kappa))]
        return sorted(self._around(mind, move, best_rival(mind, move)).union(curve))
