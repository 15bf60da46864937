"""Sequential TD and the subsequence teaching dimension (SSTD) in a deterministic MDP.

The teacher must walk to its examples, and the learner sees every step. SSTD is STD's reasoning
with prefixes for subsets, starting from all of the shortest sequences.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from teaching.demonstration.concepts import MAX_CONCEPTS, ConceptClass
from teaching.demonstration.dimension import Dimensions, Lessons, reason_until_settled
from teaching.demonstration.limits import Budget, no_progress, require_between
from teaching.demonstration.mdp import Action, State
from teaching.errors import InputError
from teaching.progress import Progress

MAX_SEARCH_STEPS = 3_000_000
ADVICE = "Use fewer concepts or a smaller MDP."


class Observation(NamedTuple):
    action: Hashable
    state: Hashable  # Where the action led.
    label: Hashable  # Whatever else was seen, such as a reward.


def sequential_dimensions(
    start: State,
    actions: Sequence[Action],
    concepts: Mapping[str, Callable[[State, Action], tuple[State, Hashable]]],
    *,
    progress: Progress = no_progress,
) -> Dimensions[Observation]:
    """Each concept gives the next state and the label seen; they may differ in either.

    In the result, `td` is the sequential teaching dimension and `std` is SSTD.
    """
    require_between("The number of concepts", len(concepts), 1, MAX_CONCEPTS)
    budget = Budget(MAX_SEARCH_STEPS, ADVICE)
    names = list(concepts)

    @cache
    def outcomes(state: State, action: Action) -> list[tuple[State, Observation, int]]:
        """For each concept: where it leads, what is seen, and the concepts that agree."""
        budget.spend(len(names))
        results = [concepts[name](state, action) for name in names]
        agreeing = dict.fromkeys(results, 0)
        for concept, result in enumerate(results):
            agreeing[result] |= 1 << concept
        shared = {r: (r[0], Observation(action, *r), agree) for r, agree in agreeing.items()}
        return [shared[result] for result in results]

    def shortest(concept: int) -> list[tuple[Observation, ...]]:
        """Breadth first over (state, surviving concepts), keeping every way into each node."""
        progress(concept, len(names))
        layer = [(start, (1 << len(names)) - 1)]
        ways_in: dict[tuple[State, int], list[tuple[tuple[State, int], Observation]]]
        ways_in = {layer[0]: []}
        while not (ends := [node for node in layer if node[1] == 1 << concept]):
            budget.spend(len(layer) * len(actions))
            found: dict[tuple[State, int], list[tuple[tuple[State, int], Observation]]] = {}
            for node in layer:
                for action in actions:
                    after, seen, agreeing = outcomes(node[0], action)[concept]
                    if (reached := (after, node[1] & agreeing)) not in ways_in:
                        found.setdefault(reached, []).append((node, seen))
            if not found:
                rivals = min((survivors for _, survivors in ways_in), key=int.bit_count)
                rival = names[(rivals ^ 1 << concept).bit_length() - 1]
                raise InputError(
                    f"No walk from the start teaches {names[concept]!r}: the best one cannot "
                    f"rule out {rival!r}."
                )
            ways_in.update(found)
            layer = list(found)
        tails: list[tuple[tuple[State, int], tuple[Observation, ...]]] = [(end, ()) for end in ends]
        while ways_in[tails[0][0]]:
            budget.spend(sum(len(ways_in[node]) for node, _ in tails))
            tails = [
                (before, (seen, *tail)) for node, tail in tails for before, seen in ways_in[node]
            ]
        return [sequence for _, sequence in tails]

    literal = {name: shortest(concept) for concept, name in enumerate(names)}
    return reason_until_settled(literal, lambda sequences: _shorten(sequences, budget))


def _shorten(sequences: Lessons[Observation], budget: Budget) -> Lessons[Observation]:
    """Each concept's shortest prefixes that begin no sequence of another concept."""
    shorter: Lessons[Observation] = {}
    # Each group holds the sequences that share their first `length` steps.
    groups = [[(name, sequence) for name, own in sequences.items() for sequence in own]]
    length = 0
    while groups:
        unique: Lessons[Observation] = {}
        split: dict[tuple[int, Observation], list[tuple[str, tuple[Observation, ...]]]] = {}
        for place, group in enumerate(groups):
            budget.spend(len(group))
            owner, sequence = group[0]
            if all(name == owner for name, _ in group):
                unique.setdefault(owner, []).append(sequence[:length])
                continue
            for name, sequence in group:
                split.setdefault((place, sequence[length]), []).append((name, sequence))
        shorter = unique | shorter
        groups, length = list(split.values()), length + 1
    # An unchanged concept keeps its order, so that a settled round compares equal.
    return {
        name: own if set(own) == set(shorter[name]) else shorter[name]
        for name, own in sequences.items()
    }


def corridor_dimensions(
    concept_class: ConceptClass, start: int, *, progress: Progress = no_progress
) -> Dimensions[Observation]:
    """The instances are cells in a row. The teacher sees a cell's label on entering it."""
    cells = len(concept_class.instances)
    require_between("The starting cell", start, 0, cells - 1)

    def walker(labels: Sequence[Hashable]) -> Callable[[int, str], tuple[int, Hashable]]:
        def walk(cell: int, action: str) -> tuple[int, Hashable]:
            entered = cell + (1 if action == "right" else -1)
            return (entered, labels[entered]) if 0 <= entered < cells else (cell, None)

        return walk

    concepts = {name: walker(labels) for name, labels in concept_class.concepts.items()}
    return sequential_dimensions(start, ("left", "right"), concepts, progress=progress)
