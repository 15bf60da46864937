import json

import pytest

from app.admin.calculator.client import calculator
from tests.support.dashboard import finisher, rows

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


def replay_of(researcher, person, dog=1, **query):
    return researcher.get(f"/admin/participants/{person.pseudonym}/dogs/{dog}", **query).json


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
    trials, replay = rows(researcher.lab, sql, id=person.id), replay_of(researcher, person, 2)
    for trial, step, scan in zip(trials, replay["steps"], replay["scans"][1:], strict=True):
        for field in ("tile", "action", "next_tile", "went_home", "squirrel", "slipped"):
            assert step["move"][field] == getattr(trial, field)
        assert (step["feedback"], step["response_ms"]) == (trial.feedback, trial.response_ms)
        assert scan["values"][trial.tile] == json.loads(trial.q_values)
        assert (step["score"] is None) == bool(reason)
    assert reason in replay["no_regret"] if reason else replay["no_regret"] is None
    assert replay["awaiting"] is None
    rest = replay_of(researcher, person, 2, since=3)
    assert (rest["steps"], rest["scans"]) == (replay["steps"][3:], replay["scans"][3:])


def test_the_optimal_teacher_has_no_regret_and_gives_the_optimal_feedback(run_study):
    researcher = run_study(2, teacher="optimal", dogs=1)
    steps = replay_of(researcher, finisher(researcher.lab))["steps"]
    assert len(steps) >= 4
    for step in steps:
        assert step["score"]["regret"] == pytest.approx(0, abs=1e-9)
        assert step["score"]["optimal_feedback"] == (step["feedback"] or 0)


def test_the_calculator_starts_again_after_it_has_ended(run_study):
    researcher = run_study(2, teacher="punish", dogs=1)
    person = finisher(researcher.lab)
    before = replay_of(researcher, person)
    calculator._process.kill()
    calculator._process.wait()
    assert replay_of(researcher, person) == before
    assert sum(step["score"]["regret"] for step in before["steps"]) > 1
