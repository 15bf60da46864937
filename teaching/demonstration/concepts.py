"""Finite concept classes, and the standard ones by name."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from teaching.demonstration.limits import require_between
from teaching.errors import InputError

MAX_CONCEPTS = 1_024
MAX_INSTANCES = 64


@dataclass(frozen=True)
class ConceptClass:
    """Each concept gives one label, of any kind, to each instance."""

    instances: Sequence[str]
    concepts: Mapping[str, Sequence[Hashable]]

    def __post_init__(self) -> None:
        require_between("The number of concepts", len(self.concepts), 1, MAX_CONCEPTS)
        require_between("The number of instances", len(self.instances), 1, MAX_INSTANCES)
        if len(set(self.instances)) < len(self.instances):
            twice = next(name for name in self.instances if self.instances.count(name) > 1)
            raise InputError(f"Two instances are named {twice!r}. Give each its own name.")
        seen: dict[tuple[Hashable, ...], str] = {}
        for name, labels in self.concepts.items():
            if len(labels) != len(self.instances):
                raise InputError(
                    f"Concept {name!r} has {len(labels)} labels, not {len(self.instances)}."
                )
            if (twin := seen.setdefault(tuple(labels), name)) != name:
                raise InputError(
                    f"Concepts {twin!r} and {name!r} have the same labels, so no example tells "
                    "them apart. Remove one."
                )

    @classmethod
    def from_strings(cls, rows: Iterable[str]) -> "ConceptClass":
        """One concept a string, one character a label: `["010", "110"]`."""
        concepts: dict[str, str] = {}
        for row in rows:
            if row in concepts:
                raise InputError(f"Concept {row!r} is listed twice. Remove one.")
            concepts[row] = row
        return cls([str(place) for place in range(len(next(iter(concepts), "")))], concepts)


def _point_sets(points: int, sets: Iterable[Iterable[int]]) -> ConceptClass:
    return ConceptClass.from_strings(
        "".join(str(int(point in members)) for point in range(points)) for members in map(set, sets)
    )


def _subsets(points: int, sizes: Iterable[int]) -> ConceptClass:
    return _point_sets(points, (s for size in sizes for s in combinations(range(points), size)))


def _intervals(points: int) -> ConceptClass:
    spans = (range(first, end) for first, end in combinations(range(points + 1), 2))
    return _point_sets(points, [(), *spans])


def _monomials(variables: int, symbols: str, *, always_false: bool = False) -> ConceptClass:
    """Conjunctions named by pattern: `1*0` is "variable 0 and not variable 2"."""
    inputs = ["".join(bits) for bits in product("01", repeat=variables)]
    concepts = {
        "".join(pattern): [
            int(all(wanted in ("*", bit) for wanted, bit in zip(pattern, bits, strict=True)))
            for bits in inputs
        ]
        for pattern in product(symbols, repeat=variables)
    }
    return ConceptClass(inputs, concepts | ({"false": [0] * len(inputs)} if always_false else {}))


def _dbn_ring(bits: int) -> ConceptClass:
    """Each bit's next value is a function of the one before it: 0, 1, copy (=) or negate (!)."""
    inputs = ["".join(values) for values in product("01", repeat=bits)]
    rules = {"0": "00", "1": "11", "=": "01", "!": "10"}
    concepts = {
        "".join(chosen): [
            "".join(rules[rule][int(values[bit - 1])] for bit, rule in enumerate(chosen))
            for values in inputs
        ]
        for chosen in product(rules, repeat=bits)
    }
    return ConceptClass(inputs, concepts)


@dataclass(frozen=True)
class Family:
    build: Callable[[int], ConceptClass]
    largest: int


FAMILIES = {
    "singletons": Family(lambda n: _subsets(n, [1]), 64),
    "singletons-or-empty": Family(lambda n: _subsets(n, [1, 0]), 64),
    "up-to-pairs": Family(lambda n: _subsets(n, [0, 1, 2]), 44),
    "subsets": Family(lambda n: _subsets(n, range(n + 1)), 10),
    "thresholds": Family(lambda n: _point_sets(n, (range(k, n) for k in range(n + 1))), 64),
    "intervals": Family(_intervals, 44),
    "monotone-monomials": Family(lambda n: _monomials(n, "*1"), 6),
    "monomials": Family(lambda n: _monomials(n, "*01"), 4),
    "monomials-or-false": Family(lambda n: _monomials(n, "*01", always_false=True), 4),
    "dbn-ring": Family(_dbn_ring, 5),
}


def family(name: str, size: int) -> ConceptClass:
    """A standard class on `size` points, variables or bits."""
    if name not in FAMILIES:
        raise InputError(f"Unknown family {name!r}. Choose from {', '.join(FAMILIES)}.")
    require_between(f"The size of {name}", size, 1, FAMILIES[name].largest)
    return FAMILIES[name].build(size)
