from itertools import combinations, product
from random import Random

import pytest

from teaching.demonstration.concepts import family
from teaching.demonstration.conjunctions import (
    CooperativeLearner,
    LiteralLearner,
    std_lesson,
    td_lesson,
)
from teaching.demonstration.dbn import dbn_lesson, learn_dbn
from teaching.demonstration.dimension import teaching_dimensions
from teaching.errors import InputError

SUBSETS = [frozenset(on) for size in range(5) for on in combinations(range(4), size)]


def predictions(kind, lesson):
    learner = kind(range(4))
    for example in lesson:
        learner.observe(*example)
    return [learner.predict(on) for on in SUBSETS]


def test_each_lesson_teaches_its_learner_and_no_example_can_be_spared():
    for relevant in SUBSETS:
        truth, lesson = [relevant <= on for on in SUBSETS], td_lesson(4, relevant)
        assert predictions(CooperativeLearner, std_lesson(4, relevant)) == truth
        assert predictions(LiteralLearner, lesson) == truth
        for shorter in combinations(lesson, len(lesson) - 1):
            assert None in predictions(LiteralLearner, shorter)


def test_the_td_lesson_is_as_short_as_the_exact_search_finds():
    for pattern, sets in teaching_dimensions(family("monotone-monomials", 4)).literal.items():
        relevant = [place for place, symbol in enumerate(pattern) if symbol == "1"]
        assert len(td_lesson(4, relevant)) == len(sets[0]) == min(len(relevant) + 1, 4)


def test_the_literal_learner_answers_only_where_all_fitting_conjunctions_agree():
    rng = Random(0)
    for truth in SUBSETS * 3:
        lesson = [(on, truth <= on) for on in rng.sample(SUBSETS, 4)]
        fitting = [c for c in SUBSETS if all((c <= on) == label for on, label in lesson)]
        answers = [{c <= on for c in fitting} for on in SUBSETS]
        assert predictions(LiteralLearner, lesson) == [
            None if len(answer) > 1 else answer.pop() for answer in answers
        ]


@pytest.mark.parametrize(
    ("parents", "examples"),
    [
        ([[bit - 1 if bit else 99] for bit in range(100)], 2),
        ([[], []], 1),
        ([[1, 2], [0, 2], [0, 1]], 4),
        # All six pairs of four factors: the smallest covering array has five rows, not 2².
        ([list(pair) for pair in combinations(range(4), 2)], 5),
        ([[(bit + ahead) % 6 for ahead in (1, 2, 3)] for bit in range(6)], 8),
    ],
)
def test_the_fewest_inputs_teach_every_table_of_a_deterministic_dbn(parents, examples):
    rng = Random(0)
    tables = [
        {key: rng.randrange(2) for key in product((0, 1), repeat=len(own))} for own in parents
    ]

    def following(bits):
        return tuple(t[tuple(bits[p] for p in own)] for t, own in zip(tables, parents, strict=True))

    inputs = dbn_lesson(parents)
    assert len(inputs) == examples
    assert learn_dbn(parents, [(bits, following(bits)) for bits in inputs]) == tables


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: td_lesson(3, [3]), "no variable 3"),
        (lambda: std_lesson(10**9, []), "from 1 to 1,000"),
        (lambda: dbn_lesson([[1]]), "parent of factor 0"),
        (lambda: dbn_lesson([[0, 0]]), "twice"),
        (lambda: dbn_lesson([[0, 1]] * 9), "from 1 to 8"),
        (lambda: dbn_lesson([[0, 1, 2, 3]] * 4), "from 0 to 3"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
