from dataclasses import replace

import pytest

from analysis import style
from analysis.demonstration.claims import check_claims
from analysis.demonstration.experiments import QUICK, run_experiments
from analysis.demonstration.figure_one import figure_one
from analysis.demonstration.lesson_figure import draw_lesson
from analysis.demonstration.table_one import table_one
from teaching.demonstration.taxi import Taxi, play
from teaching.errors import InputError


@pytest.fixture(scope="module")
def results():
    # Ranges whose orderings are far apart, so that few runs settle them.
    return run_experiments(replace(QUICK, bandit_arms=(2, 10, 200), bitflip_bits=(5, 10)))


def texts(axes):
    return [text.get_text() for text in axes.texts if text.get_text()]


def test_figure_one_plots_each_teachers_own_numbers(results):
    coin, bandit, bitflip = (
        {line.get_label(): list(line.get_ydata()) for line in axes.lines}
        for axes in figure_one(results).axes
    )
    assert coin["NTD"] == [185, 738, 4612]
    assert coin["NSTD, p = 0.5"] == pytest.approx([12.449342, 23.212642, 54.080339])
    assert bandit["NTD-IND"][:2] == [8874, 60670]
    assert bandit["NSTD-PAR"] == [at["nstd-par"].mean for at in results.bandit.values()]
    assert bitflip["NTD-PAR"] == [736, 3329]


def test_table_one_puts_ours_beside_the_papers(results):
    table = table_one(results).axes[0]
    last_row = [text.get_text() for text in table.texts if text.get_position()[1] == 7]
    assert last_row == ["STD", "45", *map(str, results.taxi["all"]["std"].greedy.values()), "22"]


def test_the_claims_are_judged_by_the_numbers(results):
    assert [claim.holds for claim in check_claims(results)] == [
        False,
        True,
        True,
        True,
        True,
        False,
    ]
    fair_coin_and_few_arms = replace(
        results, coin={0.5: results.coin[0.5]}, bandit={k: results.bandit[k] for k in (2, 10)}
    )
    assert [claim.holds for claim in check_claims(fair_coin_and_few_arms)][:2] == [True, False]


def test_a_drawing_numbers_each_step_on_the_grid_and_marks_the_wasted_ones():
    lesson = play(Taxi(), "left left left pickup dropoff")
    (axes,) = draw_lesson(Taxi(), lesson, waste=[0, 0, 2, 0, 0]).axes
    on_grid = {t.get_text(): t.get_position() for t in axes.texts if t.get_position()[0] < 4.5}
    assert on_grid["4–5"] == (0, 2)
    assert on_grid["3"][0] < -0.5 < on_grid["2"][0] < 1 < on_grid["1"][0] < 2
    assert [t.get_text() for t in axes.texts if t.get_color() == style.VERMILION] == [
        "left fails  +2"
    ]


def test_a_long_lesson_goes_on_over_several_grids_up_to_a_limit():
    first, second = draw_lesson(Taxi(), play(Taxi(), "up down " * 21)).axes
    assert "40" in texts(first)
    assert {"41", "42"} <= set(texts(second)) - set(texts(first))
    with pytest.raises(InputError, match="up to 400 steps"):
        draw_lesson(Taxi(), play(Taxi(), "up " * 401))
