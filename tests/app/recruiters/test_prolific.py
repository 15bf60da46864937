"""A study on Prolific, from its draft to its approvals."""

import pytest

from app.payments import adjusting, budget
from app.payments.prolific import drafting, publishing, submissions
from app.recruiters.prolific.api import open_api
from teaching.errors import InputError
from tests.support.recruiting import confirm


def test_the_draft_holds_the_link_the_codes_and_the_reward_in_cents(make_office, prolific):
    office = make_office("prolific", desktop_only=True)
    assert "about £27.00" in office.command("recruit", "create").output
    assert prolific.studies == {}

    assert "will cost £30.00" in office.json("recruit", "create", "--confirm")["result"]
    study = prolific.study
    assert (study["status"], study["reward"]) == ("UNPUBLISHED", 225)
    assert study["external_study_url"].startswith(
        "https://dogs.example/join?PROLIFIC_PID={{%PROLIFIC_PID%}}&"
    )
    assert study["device_compatibility"] == ["desktop"]
    assert "bonus of £0.30" in study["description"]
    actions = {
        each["code_type"]: each["actions"][0]["action"] for each in study["completion_codes"]
    }
    assert actions.pop("COMPLETED") == "MANUALLY_REVIEW"
    assert set(actions.values()) == {"REQUEST_RETURN"}
    assert "NO_CONSENT" in actions


def test_publishing_shows_the_cost_and_waits_for_confirmation(make_office, prolific):
    office = make_office("prolific")
    office.do(drafting.propose_draft)
    assert "10 places at £2.25: £30.00 with fees" in office.command("recruit", "publish").output
    assert prolific.study["status"] == "UNPUBLISHED"

    for command, status in [
        *(("publish", "ACTIVE"), ("publish", "ACTIVE"), ("pause", "PAUSED"), ("pause", "PAUSED")),
        *(("resume", "ACTIVE"), ("stop", "COMPLETED")),
    ]:
        office.json("recruit", "--confirm", command)
        assert prolific.study["status"] == office.json("recruit")["status"] == status
    assert prolific.balance == 500_000 - 3000


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        ({"texts": {}}, "template's blanks"),
        ({"url": "http://dogs.example"}, "https://"),
        ({"url": "https://localhost:8000"}, "public address"),
        ({"pay": {"currency": "GBP", "reward": 1.49}}, "£6.00 an hour.*raise `reward` to £1.50"),
        ({"pay": {"currency": "GBP", "reward": 2.25, "spending_cap": 29.99}}, "over its cap"),
        ({"participants": 2000}, "add to the £5,000.00"),
    ],
)
def test_a_study_that_is_not_ready_is_not_published(make_office, prolific, study, cause):
    office = make_office("prolific", **study)
    office.do(drafting.propose_draft)
    with pytest.raises(InputError, match=cause):
        office.do(publishing.propose_publish)
    assert prolific.count("transition") == 0


def test_a_draft_needs_the_workspaces_currency_and_one_project(make_office, prolific):
    prolific.currency = "USD"
    with pytest.raises(InputError, match="pays in USD, but the study promises GBP"):
        make_office("prolific").ask(drafting.propose_draft)

    prolific.currency = "GBP"
    prolific.projects["p2"] = "Cats"
    with pytest.raises(InputError, match=r"“Dogs”.*“Cats”"):
        make_office("prolific").ask(drafting.propose_draft)
    make_office("prolific", prolific={"project": "cats"}).do(drafting.propose_draft)
    assert prolific.study["project"] == "p2"


def test_a_stale_draft_is_updated_and_keeps_the_filters_chosen_on_prolific(make_office, prolific):
    make_office("prolific").do(drafting.propose_draft)
    prolific.study["filters"] = filters = [{"filter_id": "age"}]
    office = make_office("prolific", pay={"currency": "GBP", "reward": 3})
    with pytest.raises(InputError, match="differs in its reward"):
        office.ask(publishing.propose_publish)
    office.publish()
    assert (prolific.study["reward"], prolific.study["filters"]) == (300, filters)


def test_lost_replies_make_one_study_and_publish_it_once(make_office, prolific):
    office = make_office("prolific")
    prolific.fail("POST /api/v1/studies/$", None, acts=True)
    prolific.fail("transition", None, acts=True)
    office.publish()
    assert office.rows("SELECT action, outcome FROM audit_log WHERE kind = 'payment'") == [
        ("list on Prolific", "done"),
        ("publish", "done"),
    ]
    assert prolific.study["status"] == "ACTIVE"
    assert prolific.balance == 500_000 - 3000


def test_a_study_made_on_the_site_is_attached_by_its_address(make_office, prolific):
    make_office("prolific", folder="elsewhere").publish()
    office = make_office("prolific")
    address = f"https://app.prolific.com/researcher/workspaces/studies/{prolific.study['id']}/x"
    assert "differs from this study in its completion codes" in (
        office.command("recruit", "attach", address, "--confirm").output
    )
    assert office.json("recruit")["study"] == prolific.study["id"]


def test_reconciling_names_each_mismatch_and_only_finishers_are_approved(make_office, prolific):
    office = make_office("prolific", participants=20).publish()
    ordinary, idle, codeless = office.finisher(), office.finisher("idle"), office.finisher()
    codeless.submission["entered_code"] = "NOCODE"
    office.finisher().submission["status"] = "TIMED-OUT"
    office.finisher().submission["status"] = "PROCESSING"
    office.starter().submission["status"] = "RETURNED"
    office.starter().submission["status"] = "TIMED-OUT"
    office.starter()
    prolific.submit(office.starter().submission, ordinary.submission["entered_code"])
    copied, _ = prolific.take_place()
    prolific.submit(copied, ordinary.submission["entered_code"])
    declining, link = prolific.take_place()
    declined = office.visitor().open(link).submit(decision="decline")
    prolific.follow_exit(declining, declined.response.text)
    prolific.fail("submissions", 503)
    office.finish(f"/join?PROLIFIC_PID={prolific.new_id()}&SESSION_ID=forged")

    assert office.findings() == {
        "ready": 2,
        "no_code": 1,
        "unrewarded": 1,
        "unfamiliar": 1,
        "returned": 1,
        "timed_out": 1,
        "under_way": 1,
        "no_data": 2,
        "asked_to_return": 1,
        "absent": 1,
    }
    assert copied["id"] in office.command("recruit", "reconcile").output
    assert office.json("recruit", "approve")["amount"] == 675
    assert prolific.rewards == {}
    office.json("recruit", "approve", "--confirm")
    assert prolific.rewards == {each.id: 225 for each in (ordinary, idle, codeless)}
    assert office.ask(submissions.propose_approval).carry_out is None


def finish_after_part_payment(office, amount):
    late = office.starter()
    late.submission["status"] = "TIMED-OUT"
    office.do(adjusting.propose_part_payment, late.pseudonym, amount)
    office.pay()
    office.train(late.visitor)
    return late


def test_someone_with_a_part_payment_is_not_approved_as_well(office, prolific):
    late = finish_after_part_payment(office, "2.25")
    assert office.findings() == {"compensated": 1}
    prolific.submit(late.submission, "NOCODE")
    assert office.findings() == {"part_paid": 1}
    assert office.ask(submissions.propose_approval).carry_out is None


def test_a_part_payment_is_set_against_the_reward(office):
    late = finish_after_part_payment(office, "0.50")
    assert office.findings() == {"underpaid": 1}
    late.submission["status"] = "APPROVED"
    assert office.findings() == {"paid_both": 1}


def test_a_second_submission_of_unknown_status_holds_a_part_payment_back(office, prolific):
    again = office.starter()
    again.submission["status"] = "RETURNED"
    office.do(adjusting.propose_part_payment, again.pseudonym, "0.50")
    prolific.take_place(again.id)[0]["status"] = "PROCESSING"
    assert office.pay() is None


@pytest.mark.parametrize("pay", [{"currency": "GBP", "reward": 3}, {"reward": 2.25}])
def test_an_edit_cannot_promise_what_the_published_study_does_not_pay(office, make_office, pay):
    with pytest.raises(InputError, match=r"published on Prolific at £2\.25"):
        make_office("prolific", pay=pay)
    assert make_office("prolific", pay=pay, wave="next").study.wave == "next"


def test_pay_under_the_minimum_by_the_real_median_time_is_pointed_out(office, prolific):
    slow = office.finisher()
    prolific.follow_exit(slow.submission, slow.visitor.response.text, minutes=30)
    report = " ".join(office.ask(submissions.report).lines)
    assert "30.0 minutes: £4.50 an hour. That is under Prolific's minimum of £6.00" in report


def test_places_are_added_once_for_those_who_were_excluded(make_office, prolific):
    office = make_office("prolific", participants=3).publish()
    office.finisher(), office.finisher("idle"), office.finisher("idle")
    office.do(budget.propose_cap, "14.99")
    with pytest.raises(InputError, match=r"£15.00, over its cap"):
        office.do(submissions.propose_refill)

    office.do(budget.propose_cap, "15")
    mine, theirs = office.ask(submissions.propose_refill), office.ask(submissions.propose_refill)
    assert mine.figures == {"places": 5, "cost": 600}
    confirm(mine)
    office.do(budget.propose_cap, "100")
    confirm(theirs)
    assert prolific.study["total_available_places"] == 5
    assert office.ask(submissions.propose_refill).carry_out is None
    with pytest.raises(InputError, match="Raise the target first"):
        office.ask(submissions.propose_refill, 6)
    assert office.finisher().visitor.kind == "end"


@pytest.mark.parametrize("number", [0, 100, 201])
def test_every_page_is_read_through_errors_and_none_past_the_end(office, prolific, number):
    prolific.study["total_available_places"] = 201
    expected = [prolific.take_place()[0]["id"] for _ in range(number)]
    for status in 429, 502, None:
        prolific.fail("submissions", status)
    with open_api(office.lab) as api:
        assert [each.id for each in api.submissions(prolific.study["id"])] == expected


def test_a_wrong_token_or_an_insecure_address_gets_one_clear_line(office, prolific, monkeypatch):
    monkeypatch.setenv("PROLIFIC_API_TOKEN", "mistyped-secret")
    result = office.command("recruit", "reconcile")
    assert result.exit_code == 1
    assert "Check PROLIFIC_API_TOKEN" in result.output
    assert "mistyped-secret" not in result.output

    monkeypatch.setenv("PROLIFIC_API_URL", prolific.url.replace("http", "ftp"))
    assert "starts with https://" in office.command("recruit", "reconcile").output


def test_nobody_whose_data_is_in_the_results_goes_unpaid_unnoticed(make_office, prolific):
    survey = [{"id": "comments", "prompt": "Any comments?", "kind": "text"}]
    office = make_office("prolific", survey=survey).publish()
    timed_out, submitted = office.starter(), office.starter()
    for each in timed_out, submitted:
        assert office.train(each.visitor).kind == "survey"
    timed_out.submission["status"] = "TIMED-OUT"
    prolific.submit(submitted.submission, "NOCODE")
    assert office.findings() == {"unrewarded": 1, "no_code": 1}
    office.do(submissions.propose_approval)
    assert prolific.rewards == {submitted.id: 225}


def test_a_draft_that_was_deleted_on_prolific_is_made_again(make_office, prolific):
    office = make_office("prolific")
    office.do(drafting.propose_draft)
    prolific.studies.clear()
    with pytest.raises(InputError, match="create the draft again"):
        office.ask(publishing.propose_publish)
    office.publish()
    assert prolific.study["status"] == "ACTIVE"


def test_a_draft_that_was_published_on_the_site_is_not_replaced(make_office, prolific):
    office = make_office("prolific")
    office.do(drafting.propose_draft)
    prolific.study["status"] = "ACTIVE"
    other = prolific.create_study(**prolific.study)
    with pytest.raises(InputError, match="already published"):
        office.ask(drafting.propose_attach, other["id"])


def test_no_place_is_offered_for_a_wave_that_takes_nobody(make_office, prolific):
    pilot = make_office("prolific", wave="pilot", participants=1).publish()
    pilot.finisher("idle")
    pilot.do(publishing.propose_move, "pause")
    office = make_office("prolific", wave="main")
    for command in "resume", "places":
        result = office.command("recruit", command, "--wave", "pilot", "--confirm")
        assert "not the one being served" in result.output
    assert (prolific.study["status"], prolific.study["total_available_places"]) == ("PAUSED", 1)


@pytest.mark.parametrize("status", ["TIMED-OUT", "TIMED_OUT"])
def test_a_status_is_read_in_either_spelling(office, status):
    office.starter().submission["status"] = status
    assert office.findings() == {"timed_out": 1}
