"""The process that serves people never runs a researcher's code itself."""

import os
import re
from pathlib import Path

import pytest

from app.participant.run import load_run, take_step
from app.storage import steps
from app.storage.logs import Response
from tests.support.dashboard import Researcher, rows
from tests.support.tally_task import write_own_task
from tests.support.visitor import Visitor

SARSA = Path(__file__).parents[2] / "releases" / "0.1.0-own-learner" / "study" / "sarsa.py"
STUDY = {
    "quiz": [],
    "max_steps": 1,
    "conditions": [{"name": "all"}],
    "practice": {},
    "bonus": {"per_success": 0.1},
    "ratings": [{"id": "ease", "kind": "scale", "prompt": "How easy was round {{ round }}?"}],
    "survey": [{"id": "why", "kind": "text", "prompt": "Why {{ max_steps }}?"}],
}


def own_learner(folder):
    (folder / "own.py").write_text(SARSA.read_text())
    return {"dogs": 1, "learner": {"kind": "python", "file": "own.py", "name": "Sarsa"}}


def own_task(folder):
    return {"rounds": 1, "task": write_own_task(folder)}


def take_part(app):
    lab, visitor = app.extensions["pawlab"], Visitor(app).reach_task()
    for _ in ("practice", "counted"):
        assert visitor.reload().kind == "task"
        step, *_ = take_step(run := load_run(lab, visitor.token), Response(run.play.read(1), 500))
        assert steps.StepWriter(lab.database).save(step)
    visitor.reload().submit(q_ease="2").submit(q_why="So")
    [person] = rows(lab, "SELECT pseudonym, token, stage FROM participants")
    assert person.stage == "complete"
    return person


@pytest.mark.parametrize("write", [own_task, own_learner])
def test_no_page_runs_it(make_app, tmp_path, write):
    settings, witness = write(tmp_path), tmp_path / "witness"
    with (tmp_path / "own.py").open("a") as source:
        source.write(f"\nimport os\nprint(os.getpid(), file=open({str(witness)!r}, 'a'))\n")
    app = make_app(**STUDY | settings)
    person, researcher = take_part(app), Researcher(app)
    study = researcher.lab.study
    known = {"rounds": study.kind.keys.rounds, "number": 2, "version": study.version}
    known |= person._asdict()

    opened = set()
    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods and rule.arguments - set(rule.defaults or ()) <= set(known):
            path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda name: str(known[name[1]]), rule.rule)
            status = researcher.get(path).status_code
            assert status < 500, path
            opened |= {path.rpartition("/")[2]} if status == 200 else set()

    assert opened >= {"admin", "screens", "payments", "2", "review", person.pseudonym, person.token}
    runners = set(map(int, witness.read_text().split()))
    assert runners
    assert os.getpid() not in runners
