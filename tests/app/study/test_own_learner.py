"""A researcher's own learner, in a folder outside the checkout."""

import pytest
from click.testing import CliRunner

from app.cli import main
from app.study.loading import build_study, load_study
from teaching.errors import InputError
from tests.support.dogs import SARSA_SOURCE, SARSA_STUDY
from tests.support.visitor import Visitor

pytestmark = pytest.mark.usefixtures("rough_yardstick")

FORGETFUL = """
import random
from teaching.feedback.learners import Learner

class Sarsa(Learner):
    def __init__(self, **settings): pass
    def newborn(self, garden): return ((0, 0),) * len(garden.tiles)
    def learn(self, mind, move, feedback): return ((random.random(), 0),) * len(mind)
    def values(self, mind): return mind
"""


def pawlab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def source(tmp_path):
    file = tmp_path / "server-0" / "sarsa.py"
    file.parent.mkdir()
    file.write_text(SARSA_SOURCE)
    return file


def test_a_learner_that_could_not_be_replayed_is_refused_before_launch(source):
    source.write_text(FORGETFUL)
    source.with_name("study.toml").write_text(SARSA_STUDY)
    with pytest.raises(InputError, match="Sarsa"):
        load_study(source.parent)


def test_the_docs_example_goes_from_serve_to_report_and_runs_only_when_named(
    serve, source, tmp_path
):
    server = serve(SARSA_STUDY)
    assert pawlab("bots", server.test_link, "-n", 4, "--study", server.study_file).exit_code == 0
    export = tmp_path / "export"
    assert pawlab("export", export, "--include-tests", "--data", server.data_dir).exit_code == 0
    assert "--learner" in pawlab("verify", export).output
    for command in (["verify", export], ["analyze", export, "--out", tmp_path / "report"]):
        result = pawlab(*command, "--learner", source)
        assert result.exit_code == 0, result.output


def test_editing_the_source_cannot_change_a_dog_in_training(serve, source):
    learner = 'learner = {kind = "python", file = "sarsa.py", name = "Sarsa"}'
    server = serve(f'quiz = []\n[[conditions]]\nname = "own"\n{learner}')
    visitor = Visitor(server.url).reach_task()
    with visitor.socket() as socket:
        *_, before = (socket.give(value) for value in (0.5, -1, 0.25))
    server.stop()
    source.write_text("from teaching.feedback.learners import ActionSignaling as Sarsa")
    server.start()
    with visitor.socket() as resumed, Visitor(server.url).reach_task().socket() as newcomer:
        assert resumed.state == before
        assert newcomer.state["scanner"]["values"][0] == [0.5, 0.5]


TIRING = """
from teaching.feedback.learners import Learner

class Sarsa(Learner):
    def newborn(self, garden): return 0
    def learn(self, mind, move, feedback): return mind + 1
    def values(self, mind): return ((1.0, {late} if mind >= 60 else 0.0),) * 4
"""


@pytest.mark.parametrize(
    ("late", "fault"), [("1 / 0", r"ZeroDivisionError.*line 7"), ("float('nan')", "finite")]
)
def test_a_learner_is_checked_up_to_each_conditions_own_limit(source, late, fault):
    source.write_text(TIRING.format(late=late))
    learner = {"kind": "python", "file": "sarsa.py", "name": "Sarsa"}
    short, long = ({"name": f"n{limit}", "max_steps": limit} for limit in (40, 80))
    assert build_study({"learner": learner, "conditions": [short]}, source.parent).version
    with pytest.raises(InputError, match=f"condition n80.*{fault}"):
        build_study({"learner": learner, "conditions": [short, long]}, source.parent)
