import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit, ndtr, ndtri

from analysis.dataset.reading import read_dataset
from analysis.models.logistic import compare_conditions
from analysis.power import simulation
from analysis.power.design import Design, paper_design, parse_rates
from analysis.power.pilot import pilot_design
from analysis.power.simulation import analyse_power, rejection_rates
from teaching.feedback.published import HUMAN_RESULTS
from tests.support.datasets import edit, pawlab, simulated
from tests.support.reports import dogs_table

QUICK = ("--simulations", 40)


def within_error(rate, simulations):
    return pytest.approx(rate, abs=3 * np.sqrt(rate * (1 - rate) / simulations))


@settings(max_examples=25)
@given(st.floats(0.001, 0.999), st.floats(0, 5), st.integers(1, 100))
def test_a_rate_is_the_share_of_dogs_trained_however_much_people_differ(rate, sd, dogs):
    chances = Design({"a": rate, "b": 0.5}, sd, dogs).outcome_chances()[0]

    assert chances @ np.arange(dogs + 1) / dogs == pytest.approx(rate)


def test_the_default_sd_gives_the_papers_chi_square_and_its_three_contrasts():
    sizes = np.array([result.participants for result in HUMAN_RESULTS.values()])
    expected = paper_design().outcome_chances() * sizes[:, None]

    found = compare_conditions([expected], 3, np.arange(4))

    z = (found.pair_estimate / found.pair_se)[0]
    assert found.wald.chi2[0] == pytest.approx(24.35, abs=0.05)
    assert z[z > 2.73] == pytest.approx([4.28, 3.25, 3.61], abs=0.06)


@pytest.mark.parametrize("changes", [{"participant_sd": 0}, {"dogs": 1}])
def test_with_no_effect_five_percent_reject(changes):
    design = replace(paper_design().without_effect(), **changes)

    assert rejection_rates(design, 305, simulations=2000)[0] == within_error(0.05, 2000)


def test_at_the_papers_sd_laplace_rejects_seven_percent_and_the_exact_likelihood_five(monkeypatch):
    design = paper_design().without_effect()
    assert rejection_rates(design, 305, simulations=4000)[0] == within_error(0.073, 4000)

    monkeypatch.setattr(
        simulation, "compare_conditions", partial(compare_conditions, laplace=False)
    )
    assert rejection_rates(design, 305, simulations=800)[0] == within_error(0.05, 800)


def test_with_one_dog_each_power_and_size_match_the_formula_for_two_proportions():
    variance = 2 * (1 / (0.5 * 0.5) + 1 / (0.35 * 0.65))
    effect, critical = -logit(0.35), ndtri(0.975)
    size = variance * ((critical + ndtri(0.8)) / effect) ** 2

    found = analyse_power(Design({"a": 0.5, "b": 0.35}, dogs=1), 600, simulations=3000)

    wald, [pair] = found.overall[0], found.pairs
    assert wald.power.value == within_error(ndtr(effect * np.sqrt(600 / variance) - critical), 3000)
    assert wald.needed.participants == pytest.approx(size, rel=0.06)
    assert wald.needed.low < wald.needed.participants < wald.needed.high
    assert (pair.power, pair.needed) == (wald.power, wald.needed)


def test_equal_rates_have_no_size_and_a_tiny_effect_is_out_of_reach():
    result = pawlab("power", "--rates", "a=.5,b=50%,c=.5001", "--dogs", 1, *QUICK)

    lines = {line[:6]: line for line in result.stdout.splitlines()}
    assert lines["a vs b"].endswith("no effect to find")
    assert lines["a vs c"].endswith("over 100,000")


def test_a_pilot_gives_back_the_rates_and_the_sd_that_made_it(tmp_path):
    rng = np.random.default_rng(1)
    rows = ["participant,condition,dog,success,steps"]
    for name, chances in zip("ab", Design({"a": 0.6, "b": 0.3}, 2).outcome_chances(), strict=True):
        for person, trained in enumerate(rng.choice(4, 3000, p=chances)):
            rows += [f"{name}{person},{name},{dog + 1},{int(dog < trained)},9" for dog in range(3)]
    (tmp_path / "pilot.csv").write_text("\n".join(rows))

    design = pilot_design(read_dataset(tmp_path / "pilot.csv"))

    assert design.rates == pytest.approx({"a": 0.6, "b": 0.3}, abs=0.02)
    assert design.participant_sd == pytest.approx(2, abs=0.12)


def test_a_pilots_excluded_people_and_logs_that_fail_replay_do_not_count(tmp_path):
    export = simulated(tmp_path / "pilot", 12, "punish", conditions=[{"name": "a"}, {"name": "b"}])
    edit(export, "participants", 2, excluded="1")
    edit(export, "dogs", 5, steps="99")

    assert (
        pilot_design(read_dataset(export)).rates_source == "of a pilot's 10 simulated participants"
    )


def test_a_pilot_sd_of_zero_is_not_offered_without_a_doubt(tmp_path):
    alike = [[9, None, None], [9, 9, None]] * 2
    dogs_table(a=alike, b=alike).to_csv(tmp_path / "pilot.csv")

    assert "zero by chance" in pilot_design(read_dataset(tmp_path / "pilot.csv")).sd_source


def test_a_study_file_gives_the_names_weights_and_dogs(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('dogs = 1\nconditions = [{name = "live", weight = 2}, {name = "hidden"}]')

    result = pawlab("power", "--study", study, "--rates", "0.7,0.3", "-n", 90, *QUICK)

    assert "live 70.0%, hidden 30.0%" in result.stdout
    assert "90 participants (60, 30), 1 dog each" in result.stdout
    assert "no success rate for the study's live" in pawlab("power", "--study", study).stderr
    too_many = pawlab("power", "--study", study, "--rates", "live=.7,hidden=.3,late=.5")
    assert "no condition late" in too_many.stderr


def test_the_papers_rates_are_marked_as_borrowed_for_another_task(tmp_path):
    (tmp_path / "study.toml").write_text("max_steps = 20")
    assert "another task" in pawlab("power", "--study", tmp_path / "study.toml", *QUICK).stdout


def test_the_command_states_its_assumptions_repeats_itself_and_draws_the_curve(tmp_path):
    arguments = ("power", "--rates", "$a$=0.7,b=0.3", "-n", 60, *QUICK, "--json")

    first, again = pawlab(*arguments, "--curve", tmp_path / "q0.1.svg"), pawlab(*arguments)

    found = json.loads(first.stdout)
    assert first.stdout == again.stdout
    assert found["design"]["participant_sd"] == 1.67
    power = found["pairs"][0]["power"]
    assert power["se"] == pytest.approx(np.sqrt(power["value"] * (1 - power["value"]) / 40))
    assert "participant SD 1.67" in (tmp_path / "q0.1.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["a=0.5,b=0.25", "a = 50%, b: 25 %,", "a=0,5; b=0,25"])
def test_rates_may_be_typed_in_several_ways(text):
    assert parse_rates(text) == {"a": 0.5, "b": 0.25}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--rates", "56,35"), "Write 0.35 or 35%"),
        (("--rates", "0.5"), "2 to 50 conditions"),
        (("--rates", "0.5,nan"), "must be above 0 and below 1"),
        (("--rates", "0.5,half"), "'half' is not a rate"),
        (("--rates", "a=0.5,a=0.4"), "name a twice"),
        (("--sd", "nan"), "Give --sd from 0 to 5"),
        (("-n", 9), "fewer than two"),
        (("--power", 0.01), "between alpha"),
        (("--curve", "curve.gif"), ".svg, .pdf or .png"),
        (("--pilot", ".", "--rates", "0.5,0.4"), "not both"),
    ],
)
def test_a_mistake_is_one_clear_line(arguments, message):
    result = pawlab("power", *arguments)

    assert result.exit_code == 1
    assert message in result.stderr
