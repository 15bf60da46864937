"""Who gets in by a Prolific link."""

import logging

import pytest

from app.payments.prolific import submissions


def test_a_forged_or_dead_link_is_refused_at_consent(office, prolific):
    submission, link = prolific.take_place()
    for forged in (
        link.replace(submission["id"], prolific.new_id()),
        link.replace(submission["participant"], prolific.new_id()),
    ):
        assert "does not know this link" in office.visitor().join(forged).response.text
    submission["study_id"] = "another"
    assert "does not know this link" in office.visitor().join(link).response.text
    submission |= {"parent_study_id": prolific.study["id"], "status": "RETURNED"}
    assert "is over (returned)" in office.visitor().join(link).response.text
    assert office.rows("SELECT * FROM participants") == []

    submission["status"] = "PROCESSING"
    assert office.visitor().join(link).kind == "instructions"


@pytest.mark.parametrize("status", [401, 429, 500, None, "down"])
def test_nobody_is_turned_away_while_prolific_is_in_trouble(office, prolific, status, caplog):
    caplog.set_level(logging.DEBUG)
    submission, link = prolific.take_place()
    prolific.go_down() if status == "down" else prolific.fail("submissions", status)
    assert office.visitor().join(link).kind == "instructions"
    assert prolific.count("submissions") <= 1
    ours = [
        record.getMessage() for record in caplog.records if "pawlab.test" not in str(record.args)
    ]
    assert "could not verify" in caplog.text
    assert not any(submission["id"] in line or prolific.TOKEN in line for line in ours)


def test_a_token_that_cannot_see_the_study_turns_nobody_away(office, prolific):
    _, link = prolific.take_place()
    prolific.fail("GET", 404, times=2)
    assert office.visitor().join(link).kind == "instructions"


def test_a_retaken_submission_continues_the_one_run_and_is_paid_once(office, prolific):
    first = office.starter()
    first.submission["status"] = "RETURNED"
    second, link = prolific.take_place(first.id)
    visitor = office.train(office.visitor().open(link))
    assert visitor.token == first.visitor.token
    prolific.follow_exit(second, visitor.response.text)

    third, link = prolific.take_place(first.id)
    assert 'data-reason="repeater"' in visitor.open(link).response.text
    prolific.submit(third, second["entered_code"])
    assert office.findings() == {"ready": 1, "returned": 1, "second": 1}
    office.do(submissions.propose_approval)
    office.pay()
    assert (prolific.rewards, prolific.received) == ({first.id: 225}, {first.id: [30]})


def test_the_replacement_for_a_dropout_gets_in_at_once(make_office, prolific):
    office = make_office("prolific", participants=1).publish()
    office.starter().submission["status"] = "RETURNED"
    office.finisher().submission["status"] = "TIMED-OUT"
    assert 'data-reason="full"' in office.visitor().open(prolific.take_place()[1]).response.text
    assert "Stop the study" in " ".join(office.ask(submissions.report).lines)


def test_a_replacement_gets_in_while_prolific_is_down(make_office, prolific):
    office = make_office("prolific", participants=1).publish()
    office.starter().submission["status"] = "RETURNED"
    _, link = prolific.take_place()
    prolific.go_down()
    assert office.visitor().join(link).kind == "instructions"


def test_someone_sent_by_an_earlier_waves_study_does_no_unpaid_work(make_office, prolific):
    make_office("prolific", wave="pilot").publish()
    _, link = prolific.take_place()
    office = make_office("prolific", wave="main")
    assert "return your submission" in office.visitor().join(link).response.text
    assert office.rows("SELECT * FROM participants") == []
