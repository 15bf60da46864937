import subprocess
import sys

import pytest

from app.study.loading import build_study
from tests.support.datasets import pawlab

FACTORS = """
[[factors]]
name = "scanner"
levels = { live = {}, hidden = { scanner = "hidden" } }
[[factors]]
name = "length"
levels = { short = { max_steps = 20 }, long = {} }
"""
CONTRAST = '[[analysis.contrasts]]\nname = "Seen"\nterm = "scanner"\n'
EQUIVALENCE = CONTRAST.replace("contrasts", "equivalence") + "weights = { live = 1, hidden = -1 }\n"


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ('[analysis]\nmodels = ["success ~ scaner"]', "Did you mean scanner?"),
        ('[analysis]\nmodels = ["success ~ exp(dog)"]', "“success ~ exp(dog)” cannot be used"),
        ('[analysis]\nmodels = ["steps ~ condition + scanner"]', "condition is confounded"),
        ('[analysis]\nmodels = ["gender ~ scanner"]', "of gender is not a number, or yes or no"),
        (CONTRAST + "weights = { live = 1, unseen = -1 }", "scanner has no level unseen"),
        (CONTRAST + "weights = { live = 1, hidden = 1 }", "must sum to zero"),
        (CONTRAST + 'outcome = "dog"\nweights = { a = 1, b = -1 }', "needs a model of dog"),
        (EQUIVALENCE + "bounds = 10", "write 0.1 for 10 points"),
        (EQUIVALENCE + "bounds = [0.1, 0.2]", "each side of zero"),
    ],
)
def test_a_plan_that_no_data_could_meet_is_refused_with_the_cause(tmp_path, plan, cause):
    (study := tmp_path / "study.toml").write_text(FACTORS + plan)

    result = pawlab("check", study)

    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_faulty_plan_is_not_preregistered(tmp_path):
    (study := tmp_path / "study.toml").write_text('analysis.models = ["success ~ age_in_days"]')

    assert "needs a column age_in_days" in pawlab("preregister", study).stderr


def test_the_plan_is_inside_the_hash_and_no_plan_leaves_it_alone():
    plans = {}, {"models": ["success ~ condition"]}, {"models": ["success ~ condition + dog"]}
    versions = [build_study({"analysis": plan}).version for plan in plans]

    assert versions[0] == build_study({}).version
    assert len(set(versions)) == 3


def test_a_study_with_a_plan_loads_without_the_statistics():
    code = (
        "import sys; from app.study.loading import build_study;"
        "build_study({'analysis': {'models': ['success ~ condition']}});"
        "sys.exit(bool({'pandas', 'scipy', 'formulaic'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_study_in_days_preregisters_no_model_of_its_fixed_steps(tmp_path):
    pawlab("init", tmp_path / "days", "--template", "days")
    promised = pawlab("preregister", tmp_path / "days").stdout
    assert "success ~ condition" in promised
    assert "steps ~" not in promised
