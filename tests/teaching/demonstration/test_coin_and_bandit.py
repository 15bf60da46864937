import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.demonstration.bandit import nstd_ind_expected, pulls_per_arm, simulate_bandit
from teaching.demonstration.coin import (
    biased_side_expected,
    biased_side_lesson,
    favours_heads,
    simulate_coin,
    teach_coin,
)
from teaching.demonstration.stopping import hoeffding
from teaching.errors import InputError

BIASES = (0.5, 0.3, 0.37, 0.381966)


@pytest.mark.parametrize(
    ("epsilon", "delta", "samples"),
    [
        (0.1, 0.05, 185),
        (1 / 45, 0.05, 3735),
        (1 / 45, 0.005, 6067),
        (0.03, 0.005, 3329),
        (0.15, 0.025, 98),
    ],
)
def test_the_hoeffding_count_is_rounded_up(epsilon, delta, samples):
    assert hoeffding(epsilon, delta) == samples


# The benchmark checks the two slower rows, for 0.005 and 0.002.
@pytest.mark.parametrize(
    ("epsilon", "cap", "expected"),
    [
        (0.1, 185, (12.449342, 13.639839, 14.785853, 14.265921)),
        (0.05, 738, (23.212642, 43.719091, 48.782341, 38.491874)),
        (0.02, 4612, (54.080339, 126.420938, 120.845794, 123.423728)),
        (0.01, 18445, (104.003317, 282.241256, 261.417123, 328.614494)),
    ],
)
def test_expected_flips_match_the_known_values(epsilon, cap, expected):
    lessons = [teach_coin(p, epsilon, 0.05) for p in BIASES]
    assert {lesson.ntd for lesson in lessons} == {cap}
    assert [lesson.nstd_expected for lesson in lessons] == pytest.approx(expected, abs=5e-7)


def test_the_chances_of_error_and_of_never_stopping_match_the_known_values():
    lesson = teach_coin(0.5, 0.1, 0.05)
    assert lesson.ntd_error == pytest.approx(0.00507068, abs=5e-9)
    assert lesson.nstd_never_close == pytest.approx(0.008400, abs=5e-7)


def test_a_strict_boundary_takes_longer():
    strict = [teach_coin(p, 0.1, 0.05, strict=True).nstd_expected for p in (0.5, 0.3)]
    assert strict == pytest.approx([12.629589, 15.933222], abs=5e-7)


def test_the_stopping_time_is_heavy_tailed():
    lesson = teach_coin(0.5, 0.01, 0.05)
    assert (lesson.nstd_median, round(lesson.nstd_expected), round(lesson.nstd_sd)) == (2, 104, 811)


@pytest.mark.parametrize("p", [0, 1])
def test_a_certain_coin_takes_one_flip(p):
    assert teach_coin(p, 0.01, 0.05).nstd_expected == 1 == simulate_coin(p, 0.01, 0.05).mean


def by_fractions(means, epsilon, cap):
    """The expected flips and the chance of error, from every count of heads."""
    running, expected = {(0,) * len(means): Fraction(1)}, 0

    def close(heads, flips, radius):
        return all(abs(Fraction(h, flips) - p) <= radius for h, p in zip(heads, means, strict=True))

    for flips in range(1, cap + 1):
        expected += sum(running.values())
        for arm, p in enumerate(means):
            after = Counter()
            for heads, chance in running.items():
                after[heads] += chance * (1 - p)
                after[*heads[:arm], heads[arm] + 1, *heads[arm + 1 :]] += chance * p
            running = after
        running = {h: chance for h, chance in running.items() if not close(h, flips, epsilon / 2)}
    return expected, sum(chance for h, chance in running.items() if not close(h, cap, epsilon))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.fractions(0, 1, max_denominator=20), st.sampled_from([Fraction(1, 5), Fraction(1, 3)]))
def test_the_exact_figures_agree_with_arithmetic_in_fractions(p, epsilon):
    lesson = teach_coin(float(p), float(epsilon), 0.2)
    expected, error = by_fractions([p], epsilon, lesson.ntd)
    assert (lesson.nstd_expected, lesson.nstd_error) == pytest.approx((expected, error), abs=1e-12)
    assert max(lesson.ntd_error, lesson.nstd_error) <= 0.2


@pytest.mark.parametrize("p", [0.5, 0.3, Fraction(10**30 + 1, 3 * 10**30)])
def test_simulated_flips_agree_with_the_exact_expectation(p):
    exact, simulated = teach_coin(p, 0.1, 0.05), simulate_coin(p, 0.1, 0.05, runs=20_000)
    assert abs(simulated.mean - exact.nstd_expected) < 4 * exact.nstd_sd / math.sqrt(20_000)
    assert simulated.taught == pytest.approx(1 - exact.nstd_error, abs=0.001)


@pytest.mark.parametrize("p", [0.3, 0.9])
def test_the_length_of_a_lesson_always_tells_the_favoured_side(p):
    lessons = [biased_side_lesson(p, seed=seed) for seed in range(2000)]
    assert {favours_heads(lesson) for lesson in lessons} == {p > 0.5}
    assert biased_side_expected(p) == pytest.approx(1 + min(p, 1 - p))
    assert sum(map(len, lessons)) / 2000 == pytest.approx(biased_side_expected(p), abs=0.04)


@pytest.mark.parametrize(
    ("arms", "individual", "parallel"),
    [(2, 8874, 4437), (10, 60670, 6067), (50, 384800, 7696), (100, 839800, 8398)],
)
def test_ntd_teachers_pull_each_arm_the_full_count(arms, individual, parallel):
    results = simulate_bandit(arms, 1 / 45, 0.05, runs=2)
    assert (results["ntd-ind"].mean, results["ntd-par"].mean) == (individual, parallel)
    assert pulls_per_arm(arms, 1 / 45, 0.05) == parallel


@pytest.mark.parametrize(("arms", "ind", "par", "error"), [(2, 189, 433, 17), (10, 960, 3247, 38)])
def test_nstd_teachers_match_an_independent_simulation(arms, ind, par, error):
    results = simulate_bandit(arms, 1 / 45, 0.05)
    assert abs(results["nstd-ind"].mean - ind) < 4 * results["nstd-ind"].standard_error
    assert abs(results["nstd-par"].mean - par) < 4 * math.hypot(
        error, results["nstd-par"].standard_error
    )
    assert min(result.taught for result in results.values()) >= 0.95


def test_simulated_pulls_agree_with_the_exact_expectations():
    means, epsilon = [Fraction(1, 2), Fraction(3, 10)], Fraction(1, 4)
    results = simulate_bandit(means, epsilon, 0.2, runs=40_000)
    exact = {
        "nstd-ind": nstd_ind_expected(means, epsilon, 0.2),
        "nstd-par": by_fractions(means, epsilon, pulls_per_arm(2, epsilon, 0.2))[0],
    }
    for strategy, expected in exact.items():
        assert abs(results[strategy].mean - expected) < 4 * results[strategy].standard_error


def test_a_seed_fixes_the_result():
    first, again, other = (simulate_bandit(3, 0.1, 0.05, runs=50, seed=s) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: teach_coin(math.nan, 0.1, 0.05), "p must be from 0 to 1"),
        (lambda: teach_coin(0.5, 0, 0.05), "Epsilon must be above 0"),
        (lambda: teach_coin(0.5, 0.1, 1), "Delta must be above 0"),
        (lambda: teach_coin(0.5, 1e-300, 1e-320), "over 1,000,000 samples"),
        (lambda: biased_side_lesson(0.5), "fair coin"),
        (lambda: simulate_bandit([], 0.1, 0.05), "arms must be from 1"),
        (lambda: simulate_bandit(1000, 0.1, 0.05), "at most 500 runs"),
        (lambda: nstd_ind_expected([n / 999 for n in range(999)], 0.01, 0.05), "or simulate"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
