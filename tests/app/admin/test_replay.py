import json
import os

import pytest

from app.admin.calculator import client
from app.admin.live import VIEWS
from tests.support.dashboard import finisher, rows, words
from tests.support.servers import wait_until
from tests.support.tally_task import write_own_task

GRID = {"drawing": ">   >  H\n^   *  *\nS^  *  *", "slip": 0.2}
OWN_LEARNER = """
from dataclasses import dataclass
from teaching.feedback.learners import QLearner

print("Loading my learner")

@dataclass(frozen=True)
class Mine(QLearner):
    alpha: float = 0.5
    gamma: float = 0.5
"""


def replay_of(researcher, person, path="dogs/1"):
    return researcher.get(f"/admin/participants/{person.pseudonym}/{path}").json


def columns_of(remarks):
    return {column["key"]: column["cells"] for column in remarks["columns"]}


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ({"learner": {"kind": "action-signaling"}}, None),
        ({"garden": GRID}, "teaching states"),
        ({"control": "buttons", "scanner": "hidden"}, "buttons cannot"),
        ({"learner": {"kind": "python", "file": "mine.py", "name": "Mine"}}, "is neither"),
    ],
)
def test_a_replay_equals_the_log_and_has_regret_only_where_that_is_exact(
    run_study, tmp_path, condition, reason
):
    (tmp_path / "mine.py").write_text(OWN_LEARNER)
    researcher = run_study(
        2, teacher="random", dogs=2, max_steps=15, conditions=[{"name": "c", **condition}]
    )
    person = finisher(researcher.lab)
    sql = "SELECT * FROM trials WHERE participant_id = :id AND dog = 2 ORDER BY step"
    trials, replay = (
        rows(researcher.lab, sql, id=person.id),
        replay_of(researcher, person, "dogs/2"),
    )
    lesson = replay["remarks"]["data"]
    for trial, turn, scan in zip(trials, replay["turns"], lesson["scans"][1:], strict=True):
        for field in ("step", "tile", "action", "next_tile", "went_home", "squirrel", "slipped"):
            assert turn[field] == getattr(trial, field)
        assert scan["values"][trial.tile] == json.loads(trial.q_values)
    assert lesson["given"] == [trial.feedback for trial in trials]
    assert replay["response_ms"] == [trial.response_ms for trial in trials]
    assert replay["outcome"]["steps"] == len(trials)
    review = replay_of(researcher, person, "dogs/2/review")
    assert ("regret" in columns_of(review)) == (not reason)
    assert (reason or "expected extra steps") in review["note"]


def test_the_optimal_teacher_has_no_regret_and_gives_the_optimal_feedback(run_study):
    researcher = run_study(2, teacher="optimal", dogs=1)
    person = finisher(researcher.lab)
    given = replay_of(researcher, person)["remarks"]["data"]["given"]
    review = replay_of(researcher, person, "dogs/1/review")
    assert len(given) >= 4
    assert columns_of(review)["regret"] == ["0.00"] * len(given)
    assert review["data"] == [feedback or 0 for feedback in given]


def test_the_calculator_starts_again_after_it_has_ended(run_study):
    researcher = run_study(2, teacher="punish", dogs=1)
    person = finisher(researcher.lab)
    before = replay_of(researcher, person, "dogs/1/review")
    [process] = [helper._process for helper in client._pool("review", os.getpid())._idle]
    process.kill()
    process.wait()
    assert replay_of(researcher, person, "dogs/1/review") == before
    assert sum(map(float, columns_of(before)["regret"])) > 1


def test_an_own_task_has_every_page_and_its_replay_does_not_wait_for_a_baseline(
    run_study, tmp_path
):
    latch = tmp_path / "latch"
    researcher = run_study(
        4,
        teacher="optimal",
        task=write_own_task(tmp_path),
        wait_for=str(latch),
        practice={"goal": 1},
        factors=[{"name": "size", "within": True, "levels": {"few": {}, "many": {"goal": 5}}}],
    )
    lab, person = researcher.lab, finisher(researcher.lab)
    home = f"/admin/participants/{person.pseudonym}"
    latch.touch()
    assert "calculating" in researcher.get("/admin").text
    number = 2 + person.block_order.split().index("many")
    replay = replay_of(researcher, person, f"rounds/{number}")
    assert columns_of(replay["remarks"]) == {
        "of-action": ["2", "2", "1"],
        "of-sum": ["2", "4", "5"],
    }
    assert [turn["sum"] for turn in replay["turns"]] == [0, 2, 4]
    assert replay_of(researcher, person, "rounds/1")["outcome"]["sum"] == 1
    latch.unlink()

    page = wait_until(lambda: "calculating" not in (page := researcher.get("/admin").text) and page)
    [(included,)] = rows(lab, "SELECT count(task_finished_at) FROM participants")
    assert "Tallies exact 100% in 2.5 steps" in words(page)
    assert f"{included} tallies 100% exact optimal 100% 3.0 steps optimal 3.0 Score 2.50" in words(
        page
    )
    assert "Tally 1 (practice) Exact in 1 step" in words(researcher.get(home).text, "rounds")
    assert "2 of 2" in researcher.get("/admin/participants").text
    with researcher.client.application.test_request_context():
        tabs = VIEWS["replay"](lab, {"participant": person.pseudonym})["rounds"]
    assert tabs[number - 1]["condition"].startswith("many · goal 5")
    for path in (
        "/admin",
        "/admin/participants",
        home,
        f"{home}/rounds",
        "/admin/control",
        "/admin/screens",
    ):
        response = researcher.get(path)
        assert response.status_code == 200
        assert "dog" not in words(response.text).replace(str(tmp_path), "").lower(), path
    assert researcher.get(f"{home}/dogs").status_code == 404
