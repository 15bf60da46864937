"""The shortest lesson in a deterministic MDP: a walk that shows every item of a curriculum.

Working backwards, the solver lists for each state the sets of items that k steps can show. It
keeps only those sets that no other contains, which is what makes Taxi tractable. The same table
then gives the steps still needed from any point of any lesson, so scoring needs no new search.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from teaching.demonstration.limits import Budget
from teaching.demonstration.mdp import Action, Curriculum, Items, State, Step
from teaching.errors import InputError

MAX_ITEMS = 64
MAX_COMPARISONS = 5_000_000_000
_BLOCK = 1 << 16  # Comparisons made at once: small enough to stay in the processor's cache.

Masks = NDArray[np.integer]


class ExactSolver(Generic[State, Action]):
    def __init__(self, curriculum: Curriculum[State, Action]) -> None:
        self._mdp = mdp = curriculum.mdp
        if not mdp.deterministic:
            raise InputError("The exact solver needs a deterministic MDP. Use the heuristic.")
        items = _essential_items(curriculum)
        self._shows = curriculum.shows
        self._items = curriculum.items
        self._bits = {item: 1 << place for place, item in enumerate(items)}
        self._next = [[outcomes[0][0] for outcomes in row] for row in mdp.outcomes]
        gains = [[self._mask(shown) for shown in row] for row in curriculum.shows]
        self._errands = self._find_errands(gains)
        dtype = np.uint32 if len(items) <= 32 else np.uint64
        self._moves: list[set[tuple[int, int]]] = []
        self._newest: list[Masks] = []
        for state, row in enumerate(gains):
            on_the_spot = sum({gain for gain in row if gain & self._errands})
            self._newest.append(np.array([on_the_spot], dtype))
            self._moves.append(
                {
                    (after, gain | on_the_spot)
                    for after, gain in zip(self._next[state], row, strict=True)
                    if after != state or gain & ~self._errands
                }
            )
        self._largest = list(self._newest)
        self._layers = [self._newest]
        self._budget = Budget(MAX_COMPARISONS, "Teach fewer items, or use the heuristic.")

    def steps_left(self, lesson: Sequence[Step[State, Action]] = ()) -> list[int]:
        """The fewest steps that could finish `lesson`: before it, then after each of its steps."""
        return [self.steps_needed(state, untaught) for state, untaught in self._follow(lesson)]

    def lesson(self, after: Sequence[Step[State, Action]] = ()) -> list[Step[State, Action]]:
        """A shortest lesson, or a shortest way to finish one that began with `after`."""
        *_, (state, untaught) = self._follow(after)
        return list(self.finishing(state, untaught))

    def finishing(self, state: int, untaught: Items) -> Iterator[Step[State, Action]]:
        """A shortest way to show these items, from the state at this position in the MDP."""
        states, actions = self._mdp.states, self._mdp.actions
        for left in reversed(range(self.steps_needed(state, untaught))):
            action, reached = next(
                (action, reached)
                for action, reached in enumerate(self._next[state])
                if self._can_finish(reached, untaught - self._shows[state][action], left)
            )
            yield Step(states[state], actions[action], states[reached])
            state, untaught = reached, untaught - self._shows[state][action]

    def _follow(self, lesson: Sequence[Step[State, Action]]) -> Iterator[tuple[int, Items]]:
        state, untaught = 0, self._items
        yield state, untaught
        for step in lesson:
            action = self._mdp.actions.index(step.action)
            state, untaught = self._next[state][action], untaught - self._shows[state][action]
            yield state, untaught

    def _mask(self, items: Items) -> int:
        return sum(self._bits.get(item, 0) for item in items)

    def _find_errands(self, gains: list[list[int]]) -> int:
        """Items shown only alone and only by standing still, such as a failed action.

        Each costs one step whenever it is done, so the search need only pass a place for it.
        """
        errands = sum(self._bits.values())
        for state, row in enumerate(gains):
            for after, gain in zip(self._next[state], row, strict=True):
                if after != state or gain.bit_count() > 1:
                    errands &= ~gain
        return errands

    def _can_finish(self, state: int, untaught: Items, steps: int) -> bool:
        wanted = self._mask(untaught)
        walk = steps - (wanted & self._errands).bit_count()
        return any(
            (layer[state] & wanted == wanted).any() for layer in self._layers[: max(walk + 1, 0)]
        )

    def steps_needed(self, state: int, untaught: Items) -> int:
        wanted = self._mask(untaught)
        walk = 0
        while walk < len(self._layers) or self._deepen():
            if (self._layers[walk][state] & wanted == wanted).any():
                return walk + (wanted & self._errands).bit_count()
            walk += 1
        raise InputError(
            f"No walk from {self._mdp.states[state]!r} shows everything: each meets a dead end."
        )

    def _deepen(self) -> bool:
        """Add the sets that one more step can show. False if there are none."""
        layer = []
        for state, moves in enumerate(self._moves):
            known = self._largest[state]
            reached = [self._newest[after] | gain for after, gain in moves]
            fresh = np.unique(np.concatenate(reached)) if reached else known[:0]
            if fresh.size:
                fresh = fresh[self._containers(fresh, known) == 0]
                fresh = fresh[self._containers(fresh, fresh) == 1]
                known = known[self._containers(known, fresh) == 0]
                self._largest[state] = np.concatenate([known, fresh])
            layer.append(fresh)
        self._newest = layer
        if not any(sets.size for sets in layer):
            return False
        self._layers.append(layer)
        return True

    def _containers(self, sets: Masks, others: Masks) -> NDArray[np.intp]:
        """For each of `sets`, how many of `others` contain it."""
        self._budget.spend(sets.size * others.size)
        counts = np.empty(sets.size, np.intp)
        rows = max(_BLOCK // max(others.size, 1), 1)
        missing = ~others
        for first in range(0, sets.size, rows):
            block = sets[first : first + rows, None]
            counts[first : first + rows] = (block & missing == 0).sum(axis=1)
        return counts


def _essential_items(curriculum: Curriculum[State, Action]) -> list[Hashable]:
    """Drop each item that is always shown along with another one that is kept."""
    sources: dict[Hashable, int] = {}
    for place, items in enumerate(curriculum.pairs_showing):
        for item in items:
            sources[item] = sources.get(item, 0) | 1 << place
    kept: list[Hashable] = []
    for item in sorted(sources, key=lambda item: sources[item].bit_count()):
        if all(sources[other] & ~sources[item] for other in kept):
            kept.append(item)
        if len(kept) > MAX_ITEMS:
            raise InputError(
                f"The lesson has over {MAX_ITEMS} separate items, the exact solver's limit. "
                "Use the heuristic."
            )
    return kept
