import json
from collections import Counter

import pytest

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from tests.support.datasets import files_in, pawlab, rows_of, simulated


def test_a_seed_fixes_every_byte(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert pawlab("simulate", tmp_path / name, "-n", 5, "--seed", seed).exit_code == 0

    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")
    assert rows_of(tmp_path / "a", "trials") != rows_of(tmp_path / "c", "trials")


def test_it_is_marked_as_simulated_everywhere(tmp_path):
    result = pawlab("simulate", tmp_path / "out", "-n", 2)

    export = tmp_path / "out"
    assert "2 simulated participants" in result.stdout
    assert "is simulated" in (export / "README.md").read_text(encoding="utf-8")
    assert "simulated" in json.loads((export / "dataset_description.json").read_text())["name"]
    assert read_dataset(export).simulated
    for table in ("participants", "dogs", "trials", "survey", "quiz"):
        assert {row["participant"][:9] for row in rows_of(export, table)} == {"simulated"}


def test_optimal_teachers_take_the_exact_number_of_steps_on_average(tmp_path):
    dogs = read_dataset(simulated(tmp_path / "out", 300, "optimal", quiz=[], survey=[])).dogs

    assert dogs["success"].all()
    assert dogs["steps"].mean() == pytest.approx(8.632964, abs=3 * dogs["steps"].sem())


def test_conditions_are_filled_by_weight_and_asked_only_their_own_questions(tmp_path):
    conditions = [{"name": "live", "weight": 2}, {"name": "hidden", "scanner": "hidden"}]
    survey = [
        {"id": "seen", "prompt": "Useful?", "options": ["a", "b"], "when": "scanner == 'live'"}
    ]
    export = simulated(tmp_path / "out", 9, "praise", dogs=1, conditions=conditions, survey=survey)

    assert Counter(row["condition"] for row in rows_of(export, "dogs")) == {"live": 6, "hidden": 3}
    assert Counter(row["condition"] for row in rows_of(export, "survey")) == {"live": 6}


def test_idlers_and_leavers_are_excluded_and_still_verify(tmp_path):
    dataset = read_dataset(simulated(tmp_path / "out", 12, "idle", dropout=0.5, max_steps=3))

    assert set(dataset.participants["exclusion_reason"]) == {"idle", "incomplete"}
    assert verify_dataset(dataset).problems == []


def test_a_slippery_grid_with_buttons_verifies(tmp_path):
    garden = {"drawing": "> v #\nS^ > H", "slip": 0.2}
    export = simulated(tmp_path / "out", 5, "random", garden=garden, control="buttons", dogs=1)
    dataset = read_dataset(export)

    assert dataset.trials["slipped"].any()
    assert verify_dataset(dataset).trials == len(dataset.trials)
