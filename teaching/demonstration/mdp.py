"""A finite MDP as a table, and the things that each of its transitions teaches."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from teaching.errors import InputError

MAX_TRANSITIONS = 200_000

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action", bound=Hashable)
Items = frozenset[Hashable]
Outcomes = tuple[tuple[int, float], ...]


class Step(NamedTuple, Generic[State, Action]):
    """One transition, as the learner sees it."""

    state: State
    action: Action
    next_state: State


class Mdp(Generic[State, Action]):
    """All that is reachable from `start`. `move` gives the probability of each next state.

    The tables refer to states and actions by position, and the start is state 0.
    """

    def __init__(
        self,
        start: State,
        actions: Sequence[Action],
        move: Callable[[State, Action], Mapping[State, float]],
    ) -> None:
        self.actions = tuple(actions)
        self.states = [start]
        self.position = {start: 0}
        self.outcomes: list[list[Outcomes]] = []
        transitions = 0
        for state in self.states:  # Grows as new states are found.
            row = [self._tabulate(state, action, move(state, action)) for action in self.actions]
            self.outcomes.append(row)
            transitions += sum(map(len, row))
            if transitions > MAX_TRANSITIONS:
                raise InputError(
                    f"The MDP has over {MAX_TRANSITIONS:,} reachable transitions, the limit."
                )
        self.deterministic = transitions == len(self.states) * len(self.actions)

    def _tabulate(self, state: State, action: Action, chances: Mapping[State, float]) -> Outcomes:
        if not math.isclose(sum(chances.values()), 1) or min(chances.values()) < 0:
            raise InputError(
                f"The chances after {action!r} in state {state!r} must be at least 0 and add up "
                f"to 1, but are {list(chances.values())}."
            )
        possible = {after: chance for after, chance in chances.items() if chance > 0}
        for after in possible:
            if after not in self.position:
                self.position[after] = len(self.states)
                self.states.append(after)
        return tuple((self.position[after], chance) for after, chance in possible.items())

    @cached_property
    def arrivals(self) -> list[list[tuple[int, int]]]:
        """For each state, the (state, action) pairs that can lead to it from elsewhere."""
        arrivals: list[list[tuple[int, int]]] = [[] for _ in self.states]
        for state, row in enumerate(self.outcomes):
            for action, outcomes in enumerate(row):
                for after, _ in outcomes:
                    if after != state:
                        arrivals[after].append((state, action))
        return arrivals


class Curriculum(Generic[State, Action]):
    """An MDP, and the items (parameters, facts) that taking an action in a state is evidence on."""

    def __init__(
        self, mdp: Mdp[State, Action], shows: Callable[[State, Action], Iterable[Hashable]]
    ) -> None:
        self.mdp = mdp
        self.shows = [
            [frozenset(shows(state, action)) for action in mdp.actions] for state in mdp.states
        ]
        self.pairs_showing: dict[Items, list[tuple[int, int]]] = {}
        for state, row in enumerate(self.shows):
            for action, items in enumerate(row):
                if items:
                    self.pairs_showing.setdefault(items, []).append((state, action))
        self.items: Items = frozenset().union(*self.pairs_showing)
