import json
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit, ndtr, ndtri, softmax
from scipy.stats import binom, nct, t

from analysis.dataset.reading import read_dataset
from analysis.models.success import fit_success
from analysis.power.design import MAX_SD, Crossed, Design, paper_design, parse_rates
from analysis.power.pilot import pilot_design
from analysis.power.population import Population
from analysis.power.rejection import Simulator, rejection_rates
from analysis.power.simulation import analyse_power
from analysis.power.study import power_statement
from app.study.loading import load_study
from teaching.feedback.published import HUMAN_RESULTS
from tests.support.datasets import edit, pawlab, simulated
from tests.support.reports import dogs_table

QUICK = ("--simulations", 40)
MIXED = (Crossed("scanner", ("live", "hidden")), Crossed("learner", ("near", "far"), within=True))


def within_error(rate, simulations):
    return pytest.approx(rate, abs=3 * np.sqrt(rate * (1 - rate) / simulations))


def drawn_dogs(design, participants):
    sample = Population.of(design).draw(participants, 1, np.random.default_rng(1))
    person, dog = np.divmod(np.arange(participants * design.dogs), design.dogs)
    condition = np.array(list(design.rates))[sample.layouts.of_person[person]]
    success = (dog < sample.totals[0, person, 0]).astype(int)
    columns = {"participant": person, "condition": condition, "success": success}
    return pd.DataFrame(columns).assign(dog=dog + 1, steps=9)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.floats(0.001, 0.999), st.floats(0, 5), st.integers(1, 100))
def test_a_rate_is_the_share_of_dogs_trained_however_much_people_differ(rate, sd, dogs):
    population = Population.of(Design({"a": rate, "b": rate}, sd, dogs))

    assert population.draw(20_000, 1, np.random.default_rng(0)).means.mean() == within_error(
        rate, 15_000
    )


def test_the_default_sd_gives_the_papers_chi_square_and_its_three_contrasts():
    """From a sample twenty times the paper's, with each outcome as often as it is expected."""
    nodes = np.linspace(-8, 8, 401)
    design, people = paper_design(), {}
    for centre, name in zip(Population.of(design).centres, design.rates, strict=True):
        p = expit(centre + design.participant_sd * nodes)
        chances = binom.pmf(np.arange(4)[:, None], 3, p) @ softmax(-(nodes**2) / 2)
        counts = np.round(20 * HUMAN_RESULTS[name].participants * chances).astype(int)
        people[name] = [[9] * k + [None] * (3 - k) for k in np.repeat(range(4), counts)]

    found = fit_success(dogs_table(**people)).laplace

    z = np.abs([pair.z for pair in found.pairwise]) / np.sqrt(20)
    assert found.wald.chi2 / 20 == pytest.approx(24.35, abs=0.1)
    assert sorted(z[z > 2.73]) == pytest.approx([3.25, 3.61, 4.28], abs=0.06)


@pytest.mark.parametrize("changes", [{"participant_sd": 0}, {"dogs": 1}])
def test_with_no_effect_five_percent_reject(changes):
    design = replace(paper_design().without_effect(), **changes)

    assert rejection_rates(design, 305, simulations=2000)[0] == within_error(0.05, 2000)


@pytest.mark.parametrize(
    ("design", "participants"),
    [
        (paper_design(), 405),
        (Design(dict(zip("abcd", [0.5, 0.42, 0.5, 0.5], strict=True)), factors=MIXED), 402),
    ],
)
def test_a_large_studys_shortcut_agrees_with_fitting_every_study(design, participants):
    simulator = Simulator(Population.of(design), simulations=800)

    shortcut = replace(simulator, simulations=10_000).rates(participants)

    assert simulator.rates(participants, large=participants) == pytest.approx(shortcut, abs=0.05)


def test_power_within_people_is_that_of_the_paired_t_test():
    design = Design(
        {"a": 1, "b": 0},
        3,
        dogs=2,
        factors=(Crossed("x", ("a", "b"), within=True),),
        effect_sd=1,
        residual_sd=1,
    )
    exact = nct.sf(t.isf(0.025, 19), 19, np.sqrt(20 / (2 * (1 + 1 / 2))))

    assert rejection_rates(design, 20, simulations=2000)[0] == within_error(exact, 2000)


def test_with_one_dog_each_power_and_size_match_the_formula_for_two_proportions():
    variance = 2 * (1 / (0.5 * 0.5) + 1 / (0.35 * 0.65))
    effect, critical = -logit(0.35), ndtri(0.975)
    size = variance * ((critical + ndtri(0.8)) / effect) ** 2

    found = analyse_power(Design({"a": 0.5, "b": 0.35}, dogs=1), 600, simulations=1500)

    wald, [pair] = found.overall[0], found.pairs
    assert wald.power.value == within_error(ndtr(effect * np.sqrt(600 / variance) - critical), 1500)
    assert wald.needed.participants == pytest.approx(size, rel=0.06)
    assert wald.needed.low < wald.needed.participants < wald.needed.high
    assert (pair.power, pair.needed) == (wald.power, wald.needed)


def test_equal_rates_have_no_size_and_a_tiny_effect_is_out_of_reach():
    result = pawlab("power", "--rates", "a=.5,b=50%,c=.5001", "--dogs", 1, *QUICK)

    lines = {line[:6]: line for line in result.stdout.splitlines()}
    assert lines["a vs b"].endswith("no effect to find")
    assert lines["a vs c"].endswith("over 100,000")


def test_a_pilot_gives_back_the_rates_and_the_sd_that_made_it(tmp_path):
    drawn_dogs(Design({"a": 0.6, "b": 0.3}, 2), 6000).to_csv(tmp_path / "pilot.csv", index=False)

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


def test_a_pilot_whose_people_never_vary_does_not_promise_much_from_more_rounds(tmp_path):
    people = [[9] * 3, [None] * 3] * 4
    dogs_table(a=people, b=people[1:]).to_csv(tmp_path / "pilot.csv")
    assert pilot_design(read_dataset(tmp_path / "pilot.csv")).participant_sd == MAX_SD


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
    assert "(assumed: an effect of 15" in pawlab("power", "--study", study, *QUICK).stdout
    misnamed = pawlab("power", "--study", study, "--rates", "shown=.7,hidden=.3")
    assert "no success rate for the study's live" in misnamed.stderr
    too_many = pawlab("power", "--study", study, "--rates", "live=.7,hidden=.3,late=.5")
    assert "no condition late" in too_many.stderr


FACTORIAL = """
dogs = 2
[[factors]]
name = "learner"
within = true
levels.near.learner = { kind = "q-learning", gamma = 0 }
levels.far.learner = { kind = "q-learning", gamma = 0.9 }
[[factors]]
name = "scanner"
levels = { live = { weight = 2 }, hidden = { scanner = "hidden" } }
"""


@pytest.mark.parametrize(
    ("term", "rates", "expected"),
    [
        ("scanner", "0.7,0.4", [0.7, 0.4, 0.7, 0.4]),
        ("learner", "far=.3,near=.7", [0.7, 0.7, 0.3, 0.3]),
        (
            "scanner:learner",
            "near_live=.8,near:hidden=.4,far.live=.4,far_hidden=.8",
            [0.8, 0.4, 0.4, 0.8],
        ),
    ],
)
def test_any_term_of_a_mixed_design_has_its_power(tmp_path, term, rates, expected):
    (study := tmp_path / "study.toml").write_text(FACTORIAL)

    result = pawlab("power", "--study", study, "--term", term, "--rates", rates, *QUICK, "--json")

    found = json.loads(result.stdout)
    [test] = found["overall"]
    assert list(found["design"]["rates"].values()) == expected
    assert sorted(test["name"].split(":")) == sorted(term.split(":"))
    assert test["power"]["value"] > 0.9
    assert found["false_positives"][test["name"]]["value"] < 0.2


def test_a_factorial_pilot_brings_its_own_design(tmp_path):
    design = pilot_design(
        read_dataset(simulated(tmp_path / "pilot", 24, "punish", **tomllib.loads(FACTORIAL)))
    )

    assert [(each.name, each.within) for each in design.factors] == [
        ("learner", True),
        ("scanner", False),
    ]
    assert (design.dogs, next(iter(design.rates))) == (2, "near_live")


def test_the_preregistration_is_told_the_power_of_every_term_and_what_that_assumes(tmp_path):
    (study := tmp_path / "study.toml").write_text(FACTORIAL)

    text = " ".join(power_statement(load_study(study), 30, simulations=40))

    for part in ("30 included", "learner × scanner", "15 percentage points", "2 dogs in each"):
        assert part in text
    assert "no term “colour”" in pawlab("power", "--study", study, "--term", "colour").stderr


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
        (("--term", "scanner"), "Give --study too"),
        (("--means", "20,24"), "give --means, --sd and --residual-sd"),
        (("--curve", "curve.gif"), ".svg, .pdf or .png"),
        (("--pilot", ".", "--rates", "0.5,0.4"), "not both"),
    ],
)
def test_a_mistake_is_one_clear_line(arguments, message):
    result = pawlab("power", *arguments)

    assert result.exit_code == 1
    assert message in result.stderr
