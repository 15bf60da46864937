import json

import pytest
from click.testing import CliRunner

from app.cli import main
from app.study.templates import write_template


def optimal(*arguments):
    return CliRunner().invoke(main, ["optimal", *map(str, arguments)])


def test_the_published_baseline_comes_first_and_the_optimum_beside_it():
    published, exact, _ = optimal().stdout.splitlines()
    assert "11.0 steps" in published
    assert "8.63 steps (exact)" in exact


@pytest.mark.parametrize(
    ("arguments", "steps", "published"),
    [
        ([], 8.632964, 11.0),
        (["--tiles", 5], 11.778596, None),
        (["--epsilon", 0], 8.25, None),
        (["--tiles", 2, "--start", 0, "--epsilon", 1], 3, None),
    ],
)
def test_json_gives_the_expected_steps(arguments, steps, published):
    document = json.loads(optimal(*arguments, "--json").stdout)
    assert document["expected_steps"] == pytest.approx(steps, abs=1e-6)
    assert document["published_steps"] == published


def test_past_the_solvers_limit_a_simulated_figure_is_never_passed_off_as_the_optimum():
    document = json.loads(optimal("--tiles", 14, "--json").stdout)
    assert (document["expected_steps"], document["exact"]) == (None, False)
    assert document["simulated_interval"][0] < document["simulated_steps"]
    text = optimal("--tiles", 14).stdout
    assert "limit is 25,000,000" in text
    assert "Warning" in text
    assert "optimal" not in text.lower()


def test_a_study_gets_a_baseline_for_each_condition(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text("")
    assert "q0, q0.1, q0.45, q0.9, as" in optimal("--study", study).stdout
    assert json.loads(optimal("--study", study, "--json").stdout)["expected_steps"] > 8.63
    study.write_text('[[conditions]]\nname = "a"\n[[conditions]]\nname = "b"\nepsilon = 0.2')
    document = json.loads(optimal("--study", study, "--json").stdout)
    assert document["expected_steps"] is None
    assert document["conditions"]["b"]["expected_steps"] == pytest.approx(9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tiles", 0], "1 to 64 tiles"),
        (["--start", 4], "from 0 to 3"),
        (["--epsilon", 1.5], "--epsilon"),
        (["--epsilon", "nan"], "not nan"),
        (["--study", ".", "--max-steps", 3], "--study or --max-steps"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    result = optimal(*arguments)
    assert result.exit_code != 0
    assert message in result.stderr


def test_a_study_of_another_task_is_sent_to_check(tmp_path):
    write_template("own-task", tmp_path)
    assert "pawlab check --full" in optimal("--study", tmp_path).stderr
