import re
from datetime import timedelta

import pytest

from app.storage.export import export_dataset
from app.storage.flags import FLAGS
from app.storage.tables.base import now
from app.storage.tables.responses import dogs, survey_answers, trials
from tests.support.dashboard import change, finisher, listed, rows, words
from tests.support.datasets import play, rows_of

LIST = "/admin/participants"
MARKUP = '<img src=x onerror="alert(1)">'
CALM = dict.fromkeys(("absences", "absent_ms", "pastes", "scripted_events"), 0) | {
    "quiz_attempts": 1,
    "webdriver": False,
    "idle": False,
    "inattentive": False,
}


def test_the_list_is_searched_filtered_sorted_and_paged(run_study, config):
    researcher = run_study(55, config, dogs=1, max_steps=10)
    people = rows(researcher.lab, "SELECT * FROM participants")
    person = finisher(researcher.lab, 7)

    pages = [listed(researcher.get(LIST, sort="participant", page=page)) for page in (1, 2, 99)]
    assert pages[0] + pages[1] == sorted(each.pseudonym for each in people)
    assert pages[2] == pages[1]
    assert listed(researcher.get(LIST, sort="-participant"))[0] == pages[1][-1]
    winners = "SELECT pseudonym FROM participants JOIN dogs ON id = participant_id WHERE success"
    trained = {name for (name,) in rows(researcher.lab, winners)}
    assert set(listed(researcher.get(LIST, sort="-successes"))[: len(trained)]) == trained
    assert len(listed(researcher.get(LIST, sort="nonsense", page="x", flag="y"))) == 50

    wanted = {p.pseudonym for p in people if p.condition == "as" and p.stage == "complete"}
    assert set(listed(researcher.get(LIST, condition="as", progress="complete"))) == wanted
    stopped = {each.pseudonym for each in people if each.stage != "complete"}
    assert set(listed(researcher.get(LIST, progress="stopped"))) == stopped

    external_id = f"simulated-{person.id:05}"
    for typed in (person.pseudonym.upper()[2:], f" {external_id.upper()} ", person.completion_code):
        found = researcher.post(LIST, search=typed)
        assert listed(found) == [person.pseudonym]
        assert typed.strip() not in found.request.url
    for typed in ("%", "_", "' OR 1=1 --", MARKUP):
        found = researcher.post(LIST, search=typed)
        assert listed(found) == []
        assert MARKUP not in found.text


def test_a_decision_needs_a_reason_and_overrides_the_idle_rule(run_study):
    researcher = run_study(6, teacher="optimal", dogs=1)
    person = finisher(researcher.lab)
    address = f"{LIST}/{person.pseudonym}/decision"

    def decide(decision, reason="Because."):
        researcher.post(address, decision=decision, reason=reason)
        return person.pseudonym in listed(researcher.get(LIST, inclusion="included"))

    assert "Give a reason" in researcher.post(address, decision="exclude", reason=" ").text
    assert "limit is 500" in researcher.post(address, decision="exclude", reason="x" * 501).text
    assert not decide("exclude", f"simulated-{person.id:05} wrote in")
    assert listed(researcher.get(LIST, inclusion="excluded")) == [person.pseudonym]
    assert decide("undo")
    change(researcher.lab, person, idle=True)
    assert decide("include")
    assert not decide("undo")
    log = rows(researcher.lab, "SELECT * FROM audit_log WHERE kind = 'change' ORDER BY id")
    assert [each.action for each in log] == ["exclude", "undo decision", "include", "undo decision"]
    assert (log[0].actor, log[0].subject) == ("researcher", person.pseudonym)
    assert log[0].detail == "[ID removed] wrote in"


def test_no_button_and_no_colleague_drops_a_note(run_study):
    researcher = run_study(2, teacher="optimal", dogs=1)
    person = finisher(researcher.lab)
    home = f"{LIST}/{person.pseudonym}"

    def note():
        [(kept,)] = rows(researcher.lab, "SELECT note FROM participants WHERE note IS NOT NULL")
        return kept

    researcher.post(f"{home}/decision", decision="exclude", reason="Rude", was="", note="Wrote in.")
    researcher.post(f"{home}/note", was="Wrote in.", note="Wrote in. Replied.")
    researcher.post(
        f"{home}/decision", decision="undo", reason="No", was="Wrote in.", note="Wrote in."
    )
    assert note() == "Wrote in. Replied."
    late = researcher.post(f"{home}/note", was="Wrote in.", note="Wrote in.\r\nPaid.")
    assert "now holds both" in late.text
    assert note() == "Wrote in. Replied.\n\nPaid."


def test_a_persons_page_has_their_answers_from_before_during_and_after_the_task(run_study):
    pick = {"options": {"y": "Certainly", "n": "Not at all"}, "required": True}
    researcher = run_study(
        2,
        teacher="optimal",
        dogs=1,
        practice={},
        intake=[{"id": "owner", "prompt": "Any pets?", **pick}],
        ratings=[
            {"id": "liked", "prompt": "Was {{ round }} fun?", "kind": "scale", "required": True}
        ],
        survey=[{"id": "awake", "prompt": "Awake?", "answer": "y", **pick}],
        attention_misses=1,
    )
    page = researcher.get(f"{LIST}/{finisher(researcher.lab).pseudonym}").text
    assert re.match(
        r"Answers Dog 2, after step \d+ liked \d \(1 to \d\) Any pets\? ?(Certainly|Not at all) ?"
        r"Awake\? ?(Certainly Check passed|Not at all Check missed)",
        words(page, "answers"),
    )


def test_each_tab_keeps_its_own_search(run_study):
    researcher = run_study(2, teacher="optimal", dogs=1)
    names = [name for (name,) in rows(researcher.lab, "SELECT pseudonym FROM participants")]
    tabs = [researcher.post(LIST, search=name).request.full_path for name in names]
    assert [listed(researcher.get(tab)) for tab in tabs] == [[name] for name in names]
    for _ in range(2):
        researcher.post(LIST, search="語" * 200)
    assert "no longer kept" in researcher.get(tabs[0]).text


def test_whatever_anybody_typed_stays_text(run_study):
    researcher = run_study(3, name=MARKUP, dogs=1)
    lab, person = researcher.lab, finisher(researcher.lab)
    lab.database.write(lambda c: c.execute(survey_answers.update().values(answer=MARKUP)))
    lab.database.write(
        lambda c: c.exec_driver_sql("UPDATE identities SET external_id = ?", (MARKUP,))
    )
    home = f"{LIST}/{person.pseudonym}"
    researcher.post(f"{home}/note", note=f"</textarea>{MARKUP}")
    researcher.post(f"{home}/decision", decision="exclude", reason=f"{MARKUP}!")
    for path in (home, LIST, "/admin", "/admin/audit", "/admin/screens", f"{home}/dogs"):
        page = researcher.get(path).text
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page
    assert MARKUP in words(researcher.get(home).text, "answers")


def test_the_resume_link_is_shown_only_on_request_and_on_the_record(run_study):
    researcher = run_study(3, dogs=1)
    person = finisher(researcher.lab)
    home = f"{LIST}/{person.pseudonym}"
    for path in (LIST, home, f"{home}/dogs", f"{home}/dogs/1"):
        assert person.token not in researcher.get(path).text
    link = re.search(r"http://localhost(/p/[\w-]+)", researcher.post(home).text)[1]
    assert person.completion_code in researcher.get(link).text
    log = researcher.get("/admin/audit").text
    assert "resume link" in log
    assert person.token not in log


BEGUN = now()
ORDINARY_DOG = {
    "steps": 20,
    "do_nothing_steps": 0,
    "distinct_feedbacks": 2,
    "median_response_ms": 250,
    "finished_at": BEGUN + timedelta(milliseconds=19 * 250),
}
CASES = [
    ({}, {}, None, "None."),
    ({"idle": True}, {"do_nothing_steps": 19}, "idle", "on 95.0% of steps"),
    ({}, {"median_response_ms": 249}, "fast", "at most 249 ms"),
    ({}, {"finished_at": BEGUN + timedelta(milliseconds=19 * 249)}, "fast", "took 249 ms"),
    ({}, {"finished_at": BEGUN - timedelta(hours=1)}, None, "None."),
    ({}, {"median_response_ms": 90, "distinct_feedbacks": 1, "steps": 19}, None, "None."),
    ({}, {"distinct_feedbacks": 1}, "constant", "the same response"),
    ({"inattentive": True, "attention_misses": 2}, {}, "inattentive", "check 2 times"),
    ({"quiz_attempts": 4}, {}, "quiz", "quiz 4 times"),
    ({"absences": 2, "absent_ms": 420_000}, {}, "absent", "2 times, for 7 minutes"),
    ({"pastes": 1}, {}, "pasted", "answer once"),
    ({"webdriver": True}, {}, "automation", "it was automated"),
    ({"scripted_events": 5}, {}, "automation", "controls 5 times"),
    ({"quiz_attempts": 3, "absent_ms": 299_999, "scripted_events": 4}, {}, None, "None."),
]


def test_each_flag_has_its_evidence_and_only_the_stated_rules_exclude(run_study, config):
    researcher = run_study(3, config, teacher="optimal", dogs=1)
    lab, person = researcher.lab, finisher(researcher.lab)
    for other in rows(lab, "SELECT id FROM participants WHERE id != :id", id=person.id):
        change(lab, other, is_test=True)
    lab.database.write(
        lambda connection: connection.execute(trials.update(), {"recorded_at": BEGUN})
    )
    assert {case[2] for case in CASES} == {*FLAGS, None}
    for signs, dog, flag, evidence in CASES:
        change(lab, person, **CALM | signs)
        update = dogs.update().values(ORDINARY_DOG | dog)
        lab.database.write(lambda connection, update=update: connection.execute(update))
        page = researcher.get(f"{LIST}/{person.pseudonym}").text
        assert evidence in words(page, "flags")
        assert words(page, "flags").count("Rule:") == bool(flag)
        assert ("Included, having" in page) == (flag not in ("idle", "inattentive"))
        assert len(listed(researcher.get(LIST, flag=flag or "any"))) == bool(flag)


@pytest.mark.parametrize("stage", ["instructions", "task"])
def test_someone_who_has_only_just_begun_has_a_page_and_a_replay(run_study, stage):
    researcher = run_study(1, dogs=2)
    [person] = rows(researcher.lab, "SELECT * FROM participants")
    for table in ("trials", "dogs"):
        researcher.lab.database.write(lambda c, t=table: c.exec_driver_sql(f"DELETE FROM {t}"))
    fresh = {"task_finished_at": None, "completed_at": None, "last_seen_at": now(), "idle": False}
    change(researcher.lab, person, stage=stage, **fresh)
    home = f"{LIST}/{person.pseudonym}"
    assert f"Active: {stage}" in researcher.get(home).text
    assert ("Dog 1, step 1" in researcher.get("/admin").text) == (stage == "task")
    assert researcher.get(f"{home}/dogs").status_code == 200
    assert researcher.get(f"{home}/dogs/2").status_code == 404


def test_a_script_is_too_fast_whatever_it_claims_and_is_still_included(run_study, config, tmp_path):
    lab = run_study(3, config, teacher="optimal", dogs=1).lab
    script = play(lab.database, lab.study, "random")
    export_dataset(lab.database, tmp_path / "export")
    found = [
        (row["too_fast"], row["excluded"]) for row in rows_of(tmp_path / "export", "participants")
    ]
    assert ([too_fast for too_fast, _ in found[:3]], found[3]) == (["0"] * 3, ("1", "0"))
    claimed = "SELECT min(response_ms) FROM trials WHERE participant_id = :id"
    assert rows(lab, claimed, id=script.id)[0][0] >= 300
