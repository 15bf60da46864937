import math
from fractions import Fraction
from itertools import pairwise
from statistics import fmean, stdev

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from teaching.demonstration.bandit import nstd_ind_expected
from teaching.demonstration.bitflip import (
    STRATEGIES,
    ShiftLearner,
    individual_input,
    informative,
    parallel_input,
    simulate_supervised,
    supervised_lesson,
)
from teaching.demonstration.sequential_bitflip import (
    ROUTINGS,
    SequentialBitflip,
    alternating_feed,
    paper_noisy_bits,
)
from teaching.errors import InputError


@pytest.fixture(scope="module")
def paper():
    return SequentialBitflip(10, dict.fromkeys(paper_noisy_bits(10), 0.5))


def transitions(mdp, action):
    entries = [(c, s, after) for s, row in enumerate(mdp.outcomes) for after, c in row[action]]
    chances, rows, columns = zip(*entries, strict=True)
    return sparse.csr_array((chances, (rows, columns)), shape=(len(mdp.states),) * 2)


def samples(register, bit):
    return np.array([bit in row[1] for row in register.curriculum.shows], float)


def learner_of(lesson, bits):
    learner = ShiftLearner(bits)
    for step in lesson:
        learner.observe(step)
    return learner


def test_the_parallel_input_shows_every_bit_and_an_individual_one_only_its_own_and_bit_0():
    assert informative(parallel_input(7), range(7)) == list(range(7))
    assert informative(individual_input(4), range(7)) == [0, 4]


@pytest.mark.parametrize(
    ("bits", "ind", "par", "error", "ntd"), [(5, 101.86, 342, 5, 736), (10, 388.45, 2371, 20, 3329)]
)
def test_supervised_lessons_have_their_known_lengths(bits, ind, par, error, ntd):
    results = simulate_supervised([0.5] * bits, 0.3, 0.05, runs=1000)
    assert nstd_ind_expected([0.5] * bits, Fraction(3, 10 * bits), 0.05) == pytest.approx(
        ind, abs=0.005
    )
    assert abs(results["nstd-ind"].mean - ind) < 4 * results["nstd-ind"].standard_error
    assert abs(results["nstd-par"].mean - par) < 4 * math.hypot(
        error, results["nstd-par"].standard_error
    )
    assert results["ntd-par"].mean == ntd


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_lessons_shown_example_by_example_teach_and_are_as_long_as_the_fast_simulation(strategy):
    chances = {1: Fraction(1, 2), 2: Fraction(1, 4), 3: Fraction(9, 10)}
    settings = (list(chances.values()), 0.45, 0.05)
    lessons = [supervised_lesson(strategy, *settings, seed=seed) for seed in range(150)]
    lengths, fast = list(map(len, lessons)), simulate_supervised(*settings, runs=5000)[strategy]
    assert abs(fmean(lengths) - fast.mean) <= 4 * stdev(lengths) / math.sqrt(150)
    taught = [learner_of(lesson, chances).within(chances, Fraction(15, 100)) for lesson in lessons]
    assert fmean(taught) >= 0.95


def test_a_learner_that_has_seen_the_wrong_frequency_or_nothing_is_not_accurate():
    learner = learner_of(supervised_lesson("ntd-par", [0.9], 0.1, 0.05), [1])
    assert not learner.within({1: Fraction(1, 2)}, Fraction(1, 10))
    assert not ShiftLearner([1]).within({1: Fraction(1, 2)}, Fraction(1, 10))


def test_the_papers_register_needs_3329_samples_of_bits_5_and_8(paper):
    assert (list(paper.chances), paper.cap) == ([5, 8], 3329)


def test_the_alternating_feed_has_its_known_steps_per_sample(paper):
    mdp = paper.curriculum.mdp
    shifts = np.array([alternating_feed(register) for register in mdp.states], float)
    flip, shift = transitions(mdp, 0).T, transitions(mdp, 1).T
    share = np.eye(len(shifts))[0]
    for _ in range(2000):  # Half steps, since the feed is periodic.
        share = (share + flip @ (share * (1 - shifts)) + shift @ (share * shifts)) / 2
    steps = [1 / (share * shifts @ samples(paper, bit)) for bit in (5, 8)]
    assert steps == pytest.approx([2.250, 4.050], abs=5e-4)


def test_no_policy_samples_both_bits_faster_than_the_known_rate(paper):
    mdp = paper.curriculum.mdp
    size = len(mdp.states)
    # The unknowns are the long-run share of each (action, state), then the rate.
    balance = [transitions(mdp, action).T - sparse.eye_array(size) for action in (0, 1)]
    ones = np.ones((1, size))
    best = linprog(
        np.r_[np.zeros(2 * size), -1],
        A_ub=[np.r_[np.zeros(size), -samples(paper, bit), 1] for bit in (5, 8)],
        b_ub=[0, 0],
        A_eq=sparse.block_array([[*balance, None], [ones, ones, sparse.csr_array((1, 1))]]),
        b_eq=np.r_[np.zeros(size), 1],
    )
    assert -1 / best.fun == pytest.approx(3.705, abs=5e-4)


def test_flipping_on_every_second_action_fills_the_register_and_teaches_nothing(paper):
    mdp = paper.curriculum.mdp
    share, round_trip = np.eye(len(mdp.states))[0], (transitions(mdp, 0) @ transitions(mdp, 1)).T
    for _ in range(100):
        share = round_trip @ share
    assert share[mdp.position[0b1111111110]] == pytest.approx(1)
    assert informative(0b1111111111, paper.chances) == []


# NSTD lengths need thousands of runs to settle, so the benchmark checks those.
@pytest.mark.parametrize(("routing", "known"), [("planned", 13228), ("feed", 13515)])
def test_sequential_ntd_lessons_match_an_independent_simulation(paper, routing, known):
    results = paper.simulate(routing=routing, runs=10)
    assert abs(results["ntd-par"].mean - known) < 4 * results["ntd-par"].standard_error
    assert max(results["nstd-par"].mean, results["nstd-ind"].mean) < known / 2
    assert [result.taught for result in results.values()] == [1, 1, 1]


@pytest.mark.parametrize("routing", ROUTINGS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_sequential_lesson_is_one_walk_that_stops_when_its_rule_first_holds(strategy, routing):
    register = SequentialBitflip(5, {0: 0.8, 3: 0.3}, epsilon=0.6)

    def content(lesson):
        learner = learner_of(lesson, register.chances)
        return all(
            learner.samples[bit] >= register.cap
            or (strategy != "ntd-par" and learner.within({bit: p}, register.accuracy / 2))
            for bit, p in register.chances.items()
        )

    for seed in range(4):
        lesson = register.lesson(strategy, routing=routing, seed=seed)
        assert lesson[0].state == 0
        assert all(step.next_state == following.state for step, following in pairwise(lesson))
        assert content(lesson)
        assert not any(content(lesson[:end]) for end in range(len(lesson))[-20:])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: SequentialBitflip(40, {5: 0.5}), "from 2 to 12"),
        (lambda: SequentialBitflip(4, {4: 0.5}), "noisy bit must be from 0 to 3"),
        (lambda: SequentialBitflip(4, {2: 0}), "at least 0.05"),
        (lambda: SequentialBitflip(4, {2: 0.1}, 0.01).lesson("ntd-par"), "limit is 1,000,000"),
        (lambda: SequentialBitflip(4, {2: 0.5}).simulate(runs=100_000), "use at most"),
        (lambda: SequentialBitflip(4, {2: 0.5}).lesson("ntd"), "Unknown strategy"),
        (lambda: SequentialBitflip(4, {2: 0.5}).lesson("ntd-par", routing="x"), "Unknown routing"),
        (lambda: supervised_lesson("ntd-par", [], 0.3, 0.05), "bits must be from 1"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
