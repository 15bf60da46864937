"""A Taxi study on a real server, from the socket to the report."""

import pytest

from analysis.api import analyze
from tests.support.faults import Crowd, run_command
from tests.support.reports import page_text
from tests.support.servers import Server
from tests.support.taxi import exact_actions
from tests.support.visitor import Visitor

STUDY = """
task = "taxi"
max_steps = 30
quiz = []
survey = []
bonus = { per_success = 0.5, per_step_saved = 0.02 }
conditions = [{ name = "literal" }, { name = "cooperative", learner = "cooperative" }]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("taxi"), STUDY) as server:
        yield server


def verified_export(server, folder, *options):
    for command in (["export", folder, *options], ["verify", folder]):
        result = run_command(server, *command)
        assert result.exit_code == 0, result.output
    return folder


def test_an_exact_lesson_succeeds_in_exactly_its_length_with_no_waste(server, tmp_path):
    for learner, steps, bonus in (("literal", 27, "$0.56"), ("cooperative", 15, "$0.80")):
        visitor = Visitor(server.url).reach_task(f"{server.test_link}&condition={learner}")
        with visitor.socket() as socket:
            start = socket.state
            assert "not an action" in socket.give("fly")["error"]
            *early, last = map(socket.give, exact_actions(learner))
        assert [state["step"] for state in (start, *early)] == list(range(1, steps + 1))
        assert (last["outcome"]["success"], last["outcome"]["steps"]) == (True, steps)
        assert bonus in visitor.reload().response.text
    results = analyze(verified_export(server, tmp_path / "export", "--include-tests"))
    scored = results.rounds[["steps", "waste", "shortest", "useful_failures"]]
    assert sorted(scored.to_numpy().tolist()) == [[15, 0, 1, 0], [27, 0, 1, 4]]
    assert results.teachers["exact_steps"].tolist() == [27, 15]
    assert "pickup fails with the passenger aboard 0.0% –" in page_text(results)


def test_a_kill_in_mid_run_loses_no_step_and_every_step_is_accounted_for(server, tmp_path):
    with Crowd(server, at_once=4, pause=0.02) as crowd:
        server.kill()
        server.start()
        crowd.play_on()
    results = analyze(verified_export(server, tmp_path / "export"))
    people = dict(server.rows("SELECT token, pseudonym FROM participants"))
    for bot in crowd.bots:
        logged = results.trials[results.trials["participant"] == people[bot.token]]
        assert bot.finished
        assert logged["action"].tolist() == list(bot.acknowledged.values())
    rounds = results.rounds
    exact = rounds["condition"].astype(str).map({"literal": 27, "cooperative": 15})
    assert (rounds["steps"] + rounds["steps_left"] == exact + rounds["waste"]).all()
    assert results.trials["step_waste"].sum() == rounds["waste"].sum() > 0
    assert results.untaught["lessons"].sum() == rounds["untaught"].sum() > 0
    assert "Traceback" not in server.log
