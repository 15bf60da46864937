"""What is particular to MTurk, Connect and SONA."""

import logging

import pytest

from app.payments import sheets
from app.payments.settlement import outstanding
from app.payments.sona_credit import propose_credit, propose_marking
from app.recruiters import recruiter_of
from app.storage import erasure
from teaching.errors import InputError

SANDBOX = "https://workersandbox.mturk.com"


def hit(worker="A1WORKER01", assignment="3ASSIGNMENT1", site="https://www.mturk.com"):
    return f"/join?workerId={worker}&assignmentId={assignment}&hitId=3HIT&turkSubmitTo={site}"


def sheet_rows(office):
    office.pay()
    return sheets.hand_out(office.lab, office.study, "tester", again=False).text.splitlines()[1:]


def test_an_mturk_preview_stores_nothing_and_cannot_consent(make_office):
    office = make_office("mturk")
    preview = "/join?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=3HIT"
    visitor = office.visitor().open(preview)
    assert visitor.response.status_code == 200
    assert "Please take part." in visitor.response.text
    assert "X-Frame-Options" not in visitor.response.headers
    assert "Set-Cookie" not in visitor.response.headers
    assert visitor.submit(decision="agree").response.status_code == 400
    assert office.rows("SELECT arrivals, declined FROM waves") == [(0, 0)]
    assert office.rows("SELECT * FROM participants") == []


def test_mturk_work_is_posted_only_to_its_two_hosts(make_office):
    office = make_office("mturk")
    for site in (
        *("https://dogs.example", "https://www.mturk.com.dogs.example", "http://www.mturk.com"),
        *("https://www.mturk.com@dogs.example", "https://www.mturk.com/other", "javascript:1"),
    ):
        assert office.visitor().open(hit(site=site)).response.status_code == 400

    end = office.finish(hit(site=SANDBOX + "/"))
    assert f'action="{SANDBOX}/mturk/externalSubmit"' in end.response.text
    code = office.person(end).completion_code
    assert end.page.hidden == {"assignmentId": "3ASSIGNMENT1", "completion_code": code}
    assert SANDBOX in end.response.headers["Content-Security-Policy"]


def test_a_worker_who_returns_the_task_and_takes_it_again_has_one_record_and_payment(make_office):
    office = make_office("mturk")
    worker = office.visitor().reach_task(hit())
    office.train(worker.open(hit(assignment="3SECOND")))
    assert worker.page.hidden["assignmentId"] == "3SECOND"

    third = worker.open(hit(assignment="3THIRD")).response.text
    assert 'data-reason="repeater"' in third
    assert "externalSubmit" not in third
    assert office.rows("SELECT count(*) FROM participants") == [(1,)]
    assert sheet_rows(office) == ["A1WORKER01,3SECOND,0.30,Bonus"]


def test_a_hit_that_is_retaken_without_a_cookie_is_handed_in_under_its_new_assignment(make_office):
    office = make_office("mturk")
    worker = office.visitor().reach_task(hit())
    for _ in range(2):
        assert office.visitor().open(hit(assignment="3SECOND")).response.status_code == 409
    assert office.train(worker).page.hidden["assignmentId"] == "3SECOND"
    assert sheet_rows(office) == ["A1WORKER01,3SECOND,0.30,Bonus"]


def test_of_two_workers_given_one_assignment_only_the_finisher_is_paid(make_office):
    office = make_office("mturk")
    abandoned = office.visitor().reach_task(hit("A1FIRST001"))
    finisher = office.finish(hit("A2SECOND02"))
    assert finisher.token != abandoned.token
    assert abandoned.reload().kind == "task"
    assert sheet_rows(office) == ["A2SECOND02,3ASSIGNMENT1,0.30,Bonus"]


def test_connect_gives_its_redirect_only_to_finishers(make_office, monkeypatch):
    address = "https://connect.cloudresearch.com/participant/project/0AB12/complete"
    monkeypatch.setenv("CONNECT_COMPLETION_URL", address)
    office = make_office("connect")
    assert f'href="{address}"' in office.finish("/join?participantId=C1").response.text
    declined = office.visitor().open("/join?participantId=C2").submit(decision="decline")
    assert "0AB12" not in declined.response.text


def test_a_faulty_connect_address_warns_the_researcher_and_spares_participants(
    make_office, monkeypatch
):
    monkeypatch.setenv("CONNECT_COMPLETION_URL", "javascript:alert(1)")
    office = make_office("connect")
    page = office.finish("/join?participantId=C1").response.text
    assert "javascript:" not in page
    assert recruiter_of(office.lab).setup()["Completion code"] in page
    assert "CONNECT_COMPLETION_URL must be" in office.command("recruit").output


def test_an_id_typed_into_the_plain_link_stays_text_on_the_sheet(make_office):
    office = make_office("link")
    office.finish("/join?participant==SUM(1,2)")
    assert sheet_rows(office)[0].startswith('"\'=SUM(1,2)",')


def test_sona_credit_comes_from_the_server_once_the_study_is_complete(make_office, sona, caplog):
    caplog.set_level(logging.DEBUG)
    office, code = make_office("sona"), sona.sign_up()
    student = office.visitor().reach_task(f"/join?survey_code={code}")
    assert sona.requests == []

    office.train(student).reload()
    assert "credit has been granted" in student.response.text
    assert sona.credited == [code]
    assert len(sona.requests) == 1
    stored = b"".join(file.read_bytes() for file in office.lab.config.data_dir.iterdir())
    for place in student.response.text, stored.decode("latin-1"):
        assert sona.TOKEN not in place
    assert sona.TOKEN not in caplog.text


@pytest.mark.parametrize(("status", "acts"), [(503, False), (200, False), (None, True)])
def test_credit_that_sona_did_not_confirm_is_granted_later(make_office, sona, status, acts):
    office, code = make_office("sona"), sona.sign_up()
    sona.fail("GET", status, acts=acts)
    assert "Your work is saved" in office.finish(f"/join?survey_code={code}").response.text
    with office.lab.database.read() as connection:
        assert "1 SONA credit" in outstanding(connection)

    assert office.json("recruit", "credit")["waiting"] == 1
    assert office.json("recruit", "credit", "--confirm")["result"] == "SONA credited 1 participant."
    assert sona.credited == [code]
    assert office.ask(propose_credit).carry_out is None


def test_a_code_that_sona_refuses_is_kept_out_of_the_log_and_can_be_settled_by_hand(
    make_office, sona, caplog
):
    office = make_office("sona")
    office.finish("/join?survey_code=424242")
    assert "Invalid survey_code" in caplog.text
    assert "424242" not in caplog.text
    with pytest.raises(InputError, match="credited 0 of 1"):
        office.do(propose_credit)
    office.do(propose_marking)
    assert office.ask(propose_credit).carry_out is None


def test_invalid_codes_block_nobody_and_people_are_settled_singly(make_office, sona):
    office, valid = make_office("sona"), sona.sign_up()
    sona.fail("GET", 503, times=5)
    for code in 41, 42, 43, 44, valid:
        office.finish(f"/join?survey_code={code}")
    sona.fail("GET", 503, times=3)
    assert "Not known." in office.command("recruit", "credit", "--confirm").stderr
    assert "credited 1 of 5" in office.command("recruit", "credit", "--confirm").stderr
    assert sona.credited == [valid]
    office.json("recruit", "credit", "42", "--by-hand", "--confirm")
    assert office.json("recruit", "credit")["waiting"] == 3
    outcomes = office.rows("SELECT outcome FROM audit_log WHERE kind = 'payment' ORDER BY id")
    assert outcomes == [("not known",), ("not done",), ("done",)]


def test_credit_for_someone_who_finishes_after_a_purge_is_still_waited_for(make_office, sona):
    office = make_office("sona")
    late = office.visitor().reach_task(f"/join?survey_code={sona.sign_up()}")
    office.lab.database.write(lambda connection: erasure.purge_ids(connection, "tester"))
    assert "send this code" in office.train(late).response.text
    assert "survey code has been removed" in office.command("recruit", "credit").output


def test_tests_get_no_sona_credit(make_office, sona):
    office = make_office("sona")
    office.finish(office.lab.test_link("") + f"&survey_code={sona.sign_up()}")
    assert sona.requests == []
    assert office.ask(propose_credit).carry_out is None


def test_a_pilots_finisher_is_not_sent_to_the_next_waves_project_on_connect(
    make_office, monkeypatch
):
    monkeypatch.setenv("CONNECT_COMPLETION_URL", "https://connect.example/complete")
    office = make_office("connect", wave="pilot")
    finisher = office.finish(f"/join?participantId={'a' * 32}")
    assert "connect.example" in finisher.response.text
    office.lab = make_office("connect").lab
    assert "connect.example" not in finisher.reload().response.text
