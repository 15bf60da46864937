"""A mixed design, from a crowd of bots to the report."""

import json
from collections import Counter

import pytest

from app.bots.crowd import make_bots, send_bots
from app.study.pauses import between
from app.study.templates import write_template
from tests.support.datasets import rows_of
from tests.support.faults import run_command
from tests.support.servers import Server
from tests.support.visitor import Visitor

pytestmark = pytest.mark.usefixtures("rough_yardstick")

TWO_BY_THREE = """
dogs = 1
quiz = []
survey = []
max_steps = 2
[[factors]]
name = "scanner"
levels = { live = {}, hidden = { scanner = "hidden" } }
[[factors]]
name = "noise"
within = true
levels = { none = { epsilon = 0 }, some = { epsilon = 0.1 }, much = { epsilon = 0.5 } }
"""


def test_120_bots_at_once_fill_every_cell_and_order_evenly(serve):
    server = serve(TWO_BY_THREE)
    send_bots(make_bots(120, server.study, "random", seed=1), server.test_link)
    arms = Counter(server.rows("SELECT condition, block_order FROM participants"))
    assert list(arms.values()) == [10] * 12
    places = Counter(server.rows("SELECT condition, dog FROM dogs"))
    assert list(places.values()) == [20] * 18


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factorial")
    study_file = write_template("factorial", folder)[0]
    teacher = folder / "stern.py"
    teacher.write_text(
        "class Stern:\n"
        "    def __init__(self, scene, rng): self.rng = rng\n"
        "    def answer(self, state): return self.rng.choice([-1, -0.5])\n"
    )
    with Server(folder, study_file.read_text() + "\n[practice]\nmax_steps = 3\n") as server:
        for name in ("noisy", f"{teacher}:Stern"):
            sent = run_command(
                server, "bots", server.test_link, "-n", 4, "--study", study_file, "--teacher", name
            )
            assert sent.exit_code == 0, sent.output
        assert run_command(server, "export", folder / "out", "--include-tests").exit_code == 0
        yield server, folder / "out"


def test_the_export_has_each_factor_the_practice_and_the_teacher(export):
    _, out = export
    dogs = rows_of(out, "dogs")
    counted = Counter((dog["scanner"], dog["learner"]) for dog in dogs if dog["practice"] == "0")
    assert list(counted.values()) == [8] * 4
    assert {dog["dog"] for dog in dogs if dog["practice"] == "1"} == {"1"}
    assert len(rows_of(out, "ratings")) == 32
    teachers = Counter(person["teacher"] for person in rows_of(out, "participants"))
    assert teachers == {"noisy": 4, "stern.py:Stern": 4}


def test_the_export_verifies(export):
    server, out = export
    assert run_command(server, "verify", out).exit_code == 0


def test_the_report_carries_out_the_templates_models(export, tmp_path):
    server, _ = export
    simulate = ["simulate", tmp_path / "data", "-n", 24, "--study", server.study_file]
    assert run_command(server, *simulate).exit_code == 0
    assert (
        run_command(
            server, "analyze", tmp_path / "data", "--out", tmp_path / "r", "--jobs=1"
        ).exit_code
        == 0
    )
    models = json.loads((tmp_path / "r" / "results.json").read_text())["models"]
    assert [each["model"] for each in models] == list(server.study.analysis.models)
    assert all("scanner:learner" in [term["term"] for term in each["terms"]] for each in models)


@pytest.mark.parametrize(
    ("instructions", "is_announced"),
    [("Dogs need practice.", True), ("{{ practice }} dog is only a try.", False)],
)
def test_only_instructions_that_use_the_fact_replace_the_word_of_practice(
    make_app, tmp_path, instructions, is_announced
):
    (tmp_path / "how.md").write_text(instructions)
    app = make_app(practice={"dogs": 1}, texts={"instructions": "how.md"})
    assert ("extra round for practice" in Visitor(app).join().response.text) == is_announced


def test_practice_is_announced_and_not_followed_by_word_of_another_breed(make_app, tmp_path):
    write_template("factorial", tmp_path)
    levels = {"myopic": {}, "patient": {}}
    factors = [{"name": "learner", "within": True, "levels": levels}]
    app = make_app(dogs=1, practice={"dogs": 1}, factors=factors, texts={"between": "between.md"})
    assert "You begin with 1 extra round for practice" in Visitor(app).join().response.text

    study = app.extensions["pawlab"].study
    schedule = study.schedule(study.cells[0].name)
    texts = [pause.text(study) for each in schedule for pause in between(study, schedule, each)]
    assert ["another breed" in text for text in texts] == [False, True]
