"""The teaching dimension (TD) and subset teaching dimension (STD) of a finite concept class.

STD follows Zilles et al. (2011). Round 0 keeps all of each concept's smallest teaching sets.
Each round then keeps the smallest subsets of those that lie inside no set of another concept.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, count
from math import comb
from operator import and_
from typing import Generic, TypeVar

from teaching.demonstration.concepts import ConceptClass
from teaching.demonstration.limits import Budget, no_progress
from teaching.progress import Progress

MAX_SEARCH_STEPS = 20_000_000
MAX_STEPS_PER_CONCEPT = 2_000_000  # So that a hopeless class is refused early.
ADVICE = "Use fewer concepts or instances."

Example = TypeVar("Example", bound=Hashable)
Lessons = dict[str, list[tuple[Example, ...]]]
Labelled = tuple[str, Hashable]  # An instance and its label.


@dataclass(frozen=True)
class Dimensions(Generic[Example]):
    """Each concept's shortest lessons: for a literal learner, then for a cooperative one."""

    literal: Lessons[Example]
    cooperative: Lessons[Example]
    rounds: list[int]  # The longest lesson that any concept needs, in each round of reasoning.

    @property
    def td(self) -> int:
        return self.rounds[0]

    @property
    def std(self) -> int:
        return self.rounds[-1]


def reason_until_settled(
    literal: Lessons[Example], shorten: Callable[[Lessons[Example]], Lessons[Example]]
) -> Dimensions[Example]:
    """Stop when the lessons repeat: their greatest length can stall for a round, then drop."""
    rounds, current = [], literal
    while True:
        rounds.append(max(len(lessons[0]) for lessons in current.values()))
        shorter = shorten(current)
        if shorter == current:
            return Dimensions(literal, current, rounds)
        current = shorter


def teaching_dimensions(
    concept_class: ConceptClass, *, progress: Progress = no_progress
) -> Dimensions[Labelled]:
    budget = Budget(MAX_SEARCH_STEPS, ADVICE)
    rows = list(concept_class.concepts.values())
    # For each instance and label, the concepts that such an example rules out, one bit each.
    everyone = (1 << len(rows)) - 1
    agreeing: dict[tuple[int, Hashable], int] = defaultdict(int)
    for concept, labels in enumerate(rows):
        for example in enumerate(labels):
            agreeing[example] |= 1 << concept
    literal: Lessons[Labelled] = {}
    for concept, (name, labels) in enumerate(concept_class.concepts.items()):
        progress(concept, len(rows))
        rules_out = [everyone ^ agreeing[example] for example in enumerate(labels)]
        examples = list(zip(concept_class.instances, labels, strict=True))
        share = Budget(MAX_STEPS_PER_CONCEPT, ADVICE)
        covers = _smallest_covers(everyone ^ 1 << concept, rules_out, share)
        budget.spend(share.spent)
        literal[name] = [tuple(examples[place] for place in cover) for cover in covers]
    order = {instance: place for place, instance in enumerate(concept_class.instances)}
    return reason_until_settled(literal, lambda sets: _shorten(sets, order, budget))


def _smallest_covers(rivals: int, rules_out: Sequence[int], budget: Budget) -> list[list[int]]:
    """Every smallest choice of instances that rules out all the rivals."""

    def covers(left: int, usable: list[int], size: int) -> Iterator[list[int]]:
        if not left:
            yield []
            return
        budget.spend(len(usable) + 1)
        once = twice = thrice = 0  # The rivals that so many usable instances rule out, at least.
        for place in usable:
            hit = rules_out[place] & left
            once, twice, thrice = once | hit, twice | once & hit, thrice | twice & hit
        if once != left:
            return
        if forced := [place for place in usable if rules_out[place] & left & ~twice]:
            if len(forced) <= size:
                left = reduce(and_, (~rules_out[place] for place in forced), left)
                usable = [place for place in usable if rules_out[place] & left]
                yield from (forced + rest for rest in covers(left, usable, size - len(forced)))
            return
        if size <= 1:
            yield from ([place] for place in usable if size and not left & ~rules_out[place])
            return
        hardest = left & ~thrice or left
        rival = hardest & -hardest
        for place in [place for place in usable if rules_out[place] & rival]:
            usable = [other for other in usable if other != place]
            yield from (
                [place, *rest] for rest in covers(left & ~rules_out[place], usable, size - 1)
            )

    everything = list(range(len(rules_out)))
    attempts = (sorted(map(sorted, covers(rivals, everything, size))) for size in count())
    return next(filter(None, attempts))


def _shorten(
    sets: Lessons[Labelled], order: Mapping[str, int], budget: Budget
) -> Lessons[Labelled]:
    # For each example, the sets that hold it, one bit each.
    holders: dict[Labelled, int] = defaultdict(int)
    owned, total = {}, 0
    for name, own in sets.items():
        members: dict[Labelled, int] = defaultdict(int)
        for place, examples in enumerate(own):
            for example in examples:
                members[example] |= 1 << place
        for example, places in members.items():
            holders[example] |= places << total
        owned[name] = (1 << len(own)) - 1 << total
        total += len(own)
    cost = 1 + total // 4096  # Longer rows of bits take longer to compare.

    def unique(name: str, size: int) -> list[tuple[Labelled, ...]]:
        own, foreign = sets[name], (1 << total) - 1 ^ owned[name]
        budget.spend(len(own) * comb(len(own[0]), size) * (size + 1) * cost)
        subsets = {subset for examples in own for subset in combinations(examples, size)}
        found = [s for s in subsets if not reduce(and_, map(holders.__getitem__, s), foreign)]
        return sorted(found, key=lambda subset: [order[instance] for instance, _ in subset])

    def shortest(name: str) -> list[tuple[Labelled, ...]]:
        size = len(sets[name][0])
        # If no single example can be dropped, no more can be, and the search would be in vain.
        if size == 0 or not unique(name, size - 1):
            return sets[name]
        return next(filter(None, (unique(name, smaller) for smaller in range(size))))

    return {name: shortest(name) for name in sets}
