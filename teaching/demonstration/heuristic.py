"""Algorithm 1: greedily pick transitions that cover what is untaught, then visit nearest first.

The paper leaves open what a target is, so there are two readings:

- literal: a target is one particular transition, and every target is visited;
- flexible: any transition that shows the same new items will do, and a target that was taught
  on the way is dropped.

Under noise one showing is not enough, so the teacher tours again until its protocol is content.
"""

import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from random import Random
from typing import Generic, Literal, TypeVar

from teaching.demonstration.mdp import Action, Curriculum, Items, Mdp, State, Step
from teaching.demonstration.routes import TIE, Route, shortest_route
from teaching.errors import InputError

MAX_LESSON_STEPS = 5_000_000

Reading = Literal["literal", "flexible"]
READINGS: tuple[Reading, ...] = ("literal", "flexible")
Option = TypeVar("Option")


class Protocol(typing.Protocol[State, Action]):
    """The teacher's account of one learner: it decides when an item has been shown enough."""

    @property
    def untaught(self) -> Items:
        """The items to work on now; the lesson ends when there are none."""

    def observe(self, step: Step[State, Action], shown: Items) -> None: ...


@dataclass
class Checklist(Generic[State, Action]):
    """The protocol without noise: an item is taught once it has been shown."""

    untaught: Items

    def observe(self, step: Step[State, Action], shown: Items) -> None:
        self.untaught -= shown


@dataclass(frozen=True, eq=False)
class _Target:
    items: Items
    actions: dict[int, list[int]]  # For each state where it can be shown, the ways to show it.
    route: Route


def draw_outcome(mdp: Mdp[State, Action], state: int, action: int, rng: Random) -> int:
    outcomes = mdp.outcomes[state][action]
    if len(outcomes) > 1:
        draw = rng.random()
        for after, chance in outcomes:
            draw -= chance
            if draw < 0:
                return after
    return outcomes[-1][0]


def _any_of(options: Sequence[Option], rng: Random) -> Option:
    return options[0] if len(options) == 1 else rng.choice(options)


class HeuristicTeacher(Generic[State, Action]):
    """Keeps its routes, so many lessons for one curriculum cost little more than one."""

    def __init__(
        self, curriculum: Curriculum[State, Action], reading: Reading = "flexible"
    ) -> None:
        if reading not in READINGS:
            raise InputError(f"Unknown reading {reading!r}. Choose from {', '.join(READINGS)}.")
        self._curriculum, self._mdp = curriculum, curriculum.mdp
        self._literal = reading == "literal"
        self._routes: dict[frozenset[int], Route] = {}
        self._flexible_targets: dict[Items, _Target] = {}

    def lesson(
        self, protocol: Protocol[State, Action] | None = None, *, seed: int = 0
    ) -> list[Step[State, Action]]:
        """One lesson. The seed breaks ties and draws the MDP's outcomes."""
        visit_all = self._literal and protocol is None
        if protocol is None:
            protocol = Checklist(self._curriculum.items)
        rng, states, actions = Random(seed), self._mdp.states, self._mdp.actions
        covers: dict[Items, list[_Target]] = {}
        lesson: list[Step[State, Action]] = []
        state = 0
        while untaught := protocol.untaught:
            if untaught not in covers:
                covers[untaught] = self._cover(untaught, rng)
            targets = list(covers[untaught])
            while targets:
                target = self._nearest(state, targets, rng)
                targets.remove(target)
                for before, action, after in self._visit(state, target, rng):
                    state = after
                    lesson.append(Step(states[before], actions[action], states[state]))
                    protocol.observe(lesson[-1], self._curriculum.shows[before][action])
                    if not visit_all and not self._still_wanted(target, protocol.untaught):
                        break
                if not visit_all:
                    targets = [t for t in targets if self._still_wanted(t, protocol.untaught)]
            if len(lesson) > MAX_LESSON_STEPS:
                raise InputError(
                    f"The protocol was not content after {MAX_LESSON_STEPS:,} steps, the limit."
                )
        return lesson

    def _still_wanted(self, target: _Target, untaught: Items) -> bool:
        return bool(untaught) if self._literal else not target.items.isdisjoint(untaught)

    def _cover(self, untaught: Items, rng: Random) -> list[_Target]:
        pairs_showing = self._curriculum.pairs_showing
        if unreachable := untaught - self._curriculum.items:
            raise InputError(f"No reachable transition shows {min(map(str, unreachable))}.")
        targets = []
        while untaught:
            news = {items: len(items & untaught) for items in pairs_showing}
            most = max(news.values())
            best = [pair for items in news if news[items] == most for pair in pairs_showing[items]]
            state, action = _any_of(best, rng)
            new = self._curriculum.shows[state][action] & untaught
            targets.append(
                self._target(new, [(state, action)]) if self._literal else self._any_showing(new)
            )
            untaught -= new
        return targets

    def _any_showing(self, new: Items) -> _Target:
        if new not in self._flexible_targets:
            showing = self._curriculum.pairs_showing
            pairs = [pair for items in showing if new <= items for pair in showing[items]]
            self._flexible_targets[new] = self._target(new, pairs)
        return self._flexible_targets[new]

    def _target(self, items: Items, pairs: list[tuple[int, int]]) -> _Target:
        actions: dict[int, list[int]] = {}
        for state, action in pairs:
            actions.setdefault(state, []).append(action)
        goals = frozenset(actions)
        if goals not in self._routes:
            self._routes[goals] = shortest_route(self._mdp, goals)
        return _Target(items, actions, self._routes[goals])

    def _nearest(self, state: int, targets: list[_Target], rng: Random) -> _Target:
        if any(target.route.steps[state] == inf for target in targets):
            raise InputError(
                f"The teacher met a dead end: from {self._mdp.states[state]!r} it cannot be sure "
                "of showing all that is left."
            )
        if len(targets) == 1:
            return targets[0]
        if self._has_dead_ends:
            targets = [t for t in targets if self._keeps_in_reach(state, t, targets)] or targets
        least = min(target.route.steps[state] for target in targets) * (1 + TIE)
        return _any_of([target for target in targets if target.route.steps[state] <= least], rng)

    @cached_property
    def _has_dead_ends(self) -> bool:
        return inf in shortest_route(self._mdp, [0]).steps

    def _keeps_in_reach(self, start: int, target: _Target, targets: list[_Target]) -> bool:
        """Whether the others can still be shown, however the visit to `target` turns out."""
        passed, landings = {start}, set()
        queue = [start]
        for state in queue:
            for action in target.actions.get(state) or target.route.actions[state]:
                for after, _ in self._mdp.outcomes[state][action]:
                    if state in target.actions:
                        landings.add(after)
                    elif after not in passed:
                        passed.add(after)
                        queue.append(after)
        others = [other for other in targets if other is not target]
        return all(other.route.steps[landing] < inf for other in others for landing in landings)

    def _visit(self, state: int, target: _Target, rng: Random) -> Iterator[tuple[int, int, int]]:
        """Travel to the target and show it, as (state, action, next state)."""
        arrived = False
        while not arrived:
            arrived = state in target.actions
            action = _any_of(target.actions[state] if arrived else target.route.actions[state], rng)
            before, state = state, draw_outcome(self._mdp, state, action, rng)
            yield before, action, state
