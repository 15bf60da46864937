import re

import pytest
from werkzeug.exceptions import Forbidden

from app.admin.live import VIEWS
from app.storage.tables.base import now
from app.storage.tables.responses import dogs, quiz_answers
from tests.support.dashboard import change, finisher, listed, rows, words

CONDITIONS = [{"name": "antelope"}, {"name": "giraffe", "learner": {"kind": "action-signaling"}}]
ONLY_ONE_IS_ASKED = [{"id": "q", "kind": "text", "prompt": "How was {{ condition }}?"}]
STUDY = {"blind": True, "dogs": 1, "conditions": CONDITIONS, "survey": ONLY_ONE_IS_ASKED}
TELLING = re.compile("antelope|giraffe|Signaling|Q-learning|Trained in|, step ")
ABOUT_THE_STUDY_ITSELF = {"admin.control.show", "admin.ethics.show"}


def test_no_page_list_push_or_download_tells_a_condition(run_study, config):
    researcher = run_study(8, config, bonus={"per_dog": "0.25"}, **STUDY)
    lab, app = researcher.lab, researcher.client.application
    person = finisher(lab)
    change(lab, finisher(lab, 1), stage="task", last_seen_at=now())
    home = f"/admin/participants/{person.pseudonym}"
    values = {"pseudonym": person.pseudonym, "rounds": "dogs", "kind": "export"}
    for rule in app.url_map.iter_rules():
        is_page = rule.rule.startswith("/admin") and "GET" in rule.methods
        if is_page and rule.endpoint not in ABOUT_THE_STUDY_ITSELF:
            _, path = rule.build({name: values.get(name, 1) for name in rule.arguments})
            response = researcher.get(path)
            assert response.status_code < 500, path
            assert not TELLING.search(response.text), path

    for path in (f"{home}/dogs", f"{home}/dogs/1", "/admin/data/export.zip"):
        assert researcher.get(path).status_code == 403
    assert researcher.post("/admin/data", kind="report").status_code == 403
    for query in ({"sort": "condition"}, {"sort": "-successes"}, {"condition": "giraffe"}):
        assert researcher.get("/admin/participants", **query).status_code == 403
    # A search spans all pools, so starting it from the unblinded tests must not help.
    found = researcher.post("/admin/participants", search="p-", tests="1")
    assert len(listed(found)) == 8
    assert "antelope" not in found.text
    with app.test_request_context():
        assert not TELLING.search(VIEWS["overview"](lab, {})["html"])
        with pytest.raises(Forbidden):
            VIEWS["replay"](lab, {"participant": person.pseudonym})

    researcher.post(home)
    assert rows(lab, "SELECT action FROM audit_log WHERE kind = 'change'") == [("resume link",)]
    assert researcher.post("/admin/control/unblind", wave="main", reason="").status_code == 400
    researcher.post("/admin/control/unblind", wave="main", reason="A safety check")
    assert person.condition in researcher.get(home).text
    assert researcher.get(f"{home}/dogs/1").status_code == 200
    logged = rows(lab, "SELECT kind, subject, detail FROM audit_log WHERE action = 'unblind'")
    assert logged == [("change", "main", "A safety check")]


def test_no_page_changes_when_every_outcome_of_a_blind_wave_does(run_study):
    researcher = run_study(5, teacher="punish", bonus={"per_dog": "0.25"}, **STUDY)
    lab, person = researcher.lab, finisher(researcher.lab)
    values = {"pseudonym": person.pseudonym, "rounds": "dogs", "kind": "export"}
    paths = [
        rule.build({name: values.get(name, 1) for name in rule.arguments})[1]
        for rule in researcher.client.application.url_map.iter_rules()
        if rule.rule.startswith("/admin") and "GET" in rule.methods and "screens" not in rule.rule
    ]

    def pages_if(success):
        lab.database.write(
            lambda connection: connection.execute(dogs.update(), {"success": success})
        )
        lab.database.write(lambda connection: connection.exec_driver_sql("DELETE FROM payments"))
        pages = {path: words(researcher.get(path).text) for path in paths}
        return {path: re.sub(r"\d+ min ago|just now", "", text) for path, text in pages.items()}

    assert pages_if(success=True) == pages_if(success=False)
    researcher.post("/admin/control/unblind", reason="Done")
    assert pages_if(success=True)["/admin"] != pages_if(success=False)["/admin"]


def test_an_experiment_error_shows_at_once_and_its_cause_once_unblinded(run_study):
    researcher = run_study(2, teacher="optimal", **STUDY)
    person, cause = finisher(researcher.lab), "mine.py, in condition giraffe: KeyError (line 7)"
    change(researcher.lab, person, stage="task", departure="error", error_detail=cause)
    pages = ("/admin", f"/admin/participants/{person.pseudonym}")
    assert "code failed for 1 person" in words(researcher.get("/admin").text, "errors")
    assert listed(researcher.get("/admin/participants", progress="error")) == [person.pseudonym]
    assert not any(cause in researcher.get(page).text for page in pages)
    researcher.post("/admin/control/unblind", reason="A fault")
    assert all(cause in researcher.get(page).text for page in pages)


def test_closing_unblinds_for_good_and_on_the_record(run_study):
    researcher = run_study(2, **STUDY)
    researcher.post("/admin/control/entry", entry="paused")
    assert "antelope" not in researcher.get("/admin").text
    researcher.post("/admin/control/entry", entry="closed")
    researcher.post("/admin/control/entry", entry="open")
    assert "antelope" in researcher.get("/admin").text
    logged = rows(researcher.lab, "SELECT action FROM audit_log WHERE kind = 'change' ORDER BY id")
    assert [action for (action,) in logged] == ["pause", "close", "unblind", "open"]


def test_neither_editing_the_file_nor_a_new_wave_unblinds(run_study):
    run_study(2, **STUDY)
    assert "antelope" not in run_study(**STUDY | {"blind": False}).get("/admin").text
    researcher = run_study(**STUDY | {"blind": False, "wave": "second"})
    assert "antelope" in researcher.get("/admin").text
    assert "antelope" not in researcher.get("/admin", wave="main").text
    assert researcher.post("/admin/data", kind="export").status_code == 403


def test_a_quiz_question_that_only_some_conditions_have_is_not_counted_aloud(run_study):
    choice = {"options": ["Yes", "No"], "answer": "Yes"}
    quiz = [
        {"id": "worded", "prompt": "Is this {{ condition }}?", **choice},
        {"id": "asked", "prompt": "Is your neck long?", "when": "condition == 'giraffe'", **choice},
        {"id": "shared", "prompt": "Is it a dog?", **choice},
    ]
    researcher = run_study(8, quiz=quiz, **STUDY)
    all_wrong = quiz_answers.update().values(answer="No", correct=False)
    researcher.lab.database.write(lambda connection: connection.execute(all_wrong))

    def failed():
        return re.findall(r"Is \w+", words(researcher.get("/admin").text, "quiz"))

    assert failed() == ["Is it"]
    researcher.post("/admin/control/unblind", wave="main", reason="Done")
    assert sorted(failed()) == ["Is it", "Is this", "Is your"]
