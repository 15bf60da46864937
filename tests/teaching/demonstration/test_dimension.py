from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.demonstration import dimension, sequences
from teaching.demonstration.concepts import ConceptClass, family
from teaching.demonstration.dimension import teaching_dimensions
from teaching.demonstration.sequences import corridor_dimensions, sequential_dimensions
from teaching.errors import InputError

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
classes = st.sets(st.text("012", min_size=4, max_size=4), min_size=1, max_size=10).map(sorted)


def lengths(lessons):
    return [len(own[0]) for own in lessons.values()]


@pytest.mark.parametrize(
    ("name", "size", "concepts", "rounds"),
    [
        ("singletons", 5, 5, [1]),
        ("singletons-or-empty", 5, 6, [5, 1]),
        ("subsets", 3, 8, [3]),
        ("monotone-monomials", 3, 8, [3, 3, 1]),
        ("monotone-monomials", 4, 16, [4, 4, 1]),
        ("monomials-or-false", 3, 28, [8, 4, 2]),
        ("monomials", 3, 27, [4, 3]),
        ("thresholds", 6, 7, [2, 1]),
        ("intervals", 5, 16, [5, 3, 2]),
        ("up-to-pairs", 5, 16, [5, 5, 2]),
        ("dbn-ring", 3, 64, [2]),
    ],
)
def test_standard_classes_have_their_known_dimensions(name, size, concepts, rounds):
    found = teaching_dimensions(family(name, size))
    assert (len(found.literal), found.rounds) == (concepts, rounds)
    assert (found.td, found.std) == (rounds[0], rounds[-1])


def test_any_one_negative_example_teaches_the_empty_concept_to_a_cooperative_learner():
    found = teaching_dimensions(family("singletons-or-empty", 3))
    assert found.literal["000"] == [(("0", "0"), ("1", "0"), ("2", "0"))]
    assert found.cooperative["000"] == [(("0", "0"),), (("1", "0"),), (("2", "0"),)]


def by_definition(rows):
    def smallest_unique(current):
        result = {}
        for name, own in current.items():
            foreign = [set(s) for other in current if other != name for s in current[other]]
            subsets = {s for whole in own for k in range(5) for s in combinations(whole, k)}
            unique = [s for s in subsets if not any(set(s) <= rival for rival in foreign)]
            result[name] = sorted(s for s in unique if len(s) == min(map(len, unique)))
        return result

    literal = current = smallest_unique(
        {row: [tuple(zip("0123", row, strict=True))] for row in rows}
    )
    while (shorter := smallest_unique(current)) != current:
        current = shorter
    return literal, current


@seeded
@given(classes)
def test_the_search_finds_exactly_the_sets_that_the_definitions_give(rows):
    found = teaching_dimensions(ConceptClass.from_strings(rows))
    assert (found.literal, found.cooperative) == by_definition(rows)


@pytest.mark.parametrize(
    ("start", "rows", "td", "sstd"),
    [
        (2, "10000 01000 00010 00001 00000", [2, 1, 1, 2, 6], [2, 1, 1, 2, 2]),
        (0, "01000 00100 00010 00001 00000", [1, 2, 3, 4, 4], [1, 2, 3, 4, 4]),
    ],
)
def test_a_corridor_has_its_known_sequential_dimensions(start, rows, td, sstd):
    found = corridor_dimensions(ConceptClass.from_strings(rows.split()), start)
    assert (lengths(found.literal), lengths(found.cooperative)) == (td, sstd)


def test_sstd_can_exceed_std_times_the_diameter_against_the_papers_appendix():
    concepts = ConceptClass.from_strings(["01000", "11000", "01011", "11001", "01001", "11100"])
    assert teaching_dimensions(concepts).std == 1
    assert lengths(corridor_dimensions(concepts, 2).cooperative) == [6, 6, 1, 6, 6, 2]


@seeded
@given(classes, st.integers(0, 3))
def test_the_sequences_are_all_the_shortest_walks_that_leave_one_concept(rows, start):
    def teaches(row, walk):
        cell, seen = start, set()
        for action in walk:
            if 0 <= (entered := cell + (1 if action == "right" else -1)) < 4:
                seen.add(cell := entered)
        return [other for other in rows if all(other[c] == row[c] for c in seen)] == [row]

    found = corridor_dimensions(ConceptClass.from_strings(rows), start)
    for row, own in found.literal.items():
        walks = [w for k in range(len(own[0]) + 1) for w in product(("left", "right"), repeat=k)]
        ours = sorted(tuple(seen.action for seen in sequence) for sequence in own)
        assert ours == [walk for walk in walks if teaches(row, walk)]
        others = [s for other in rows if other != row for s in found.cooperative[other]]
        assert not any(s[: len(mine)] == mine for mine in found.cooperative[row] for s in others)


def test_concepts_may_differ_in_where_an_action_leads():
    concepts = {
        "wraps": lambda cell, _: ((cell + 1) % 3, None),
        "stops": lambda cell, _: (min(cell + 1, 2), None),
    }
    assert sequential_dimensions(0, ["on"], concepts).td == 3


def test_concepts_that_differ_only_out_of_reach_are_named():
    concepts = {"a": lambda cell, _: (0, cell == 1), "b": lambda cell, _: (0, False)}
    with pytest.raises(InputError, match=r"teaches 'a'.*rule out 'b'"):
        sequential_dimensions(0, ["stay"], concepts)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: family("subsets", 10**9), "from 1 to 10"),
        (lambda: family("sets", 3), "Choose from"),
        (lambda: ConceptClass.from_strings(["0" * 65]), "from 1 to 64"),
        (lambda: ConceptClass.from_strings(f"{n:011b}" for n in range(1025)), "from 1 to 1,024"),
        (lambda: ConceptClass.from_strings(["01", "0"]), "1 labels, not 2"),
        (lambda: ConceptClass(["x"], {"a": [1], "b": [1]}), "'a' and 'b' have the same labels"),
        (lambda: ConceptClass(["x", "x"], {"a": [1, 0]}), "Two instances are named 'x'"),
    ],
)
def test_a_bad_or_oversized_class_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_hard_search_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(dimension, "MAX_SEARCH_STEPS", 100)
    monkeypatch.setattr(sequences, "MAX_SEARCH_STEPS", 100)
    for search in (teaching_dimensions, lambda concepts: corridor_dimensions(concepts, 0)):
        with pytest.raises(InputError, match="limit of 100 steps"):
            search(family("subsets", 5))
