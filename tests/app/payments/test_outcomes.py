"""Each action ends as done, not done or not known, and every place says the same."""

import json
import threading

import httpx
import pytest

from app.config import Config
from app.lab import start_lab
from app.outcomes import NotKnownError
from app.payments import adjusting, paying
from app.payments.prolific import drafting, submissions, watching
from app.recruiters import network
from app.recruiters.prolific import api
from teaching.errors import InputError
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import PUBLIC_URL, Office, confirm
from tests.support.servers import Server, wait_until


def logged(office, action):
    return office.rows(f"SELECT outcome, detail FROM audit_log WHERE action = '{action}'")


def failed(office, *command):
    result = office.command(*command, "--confirm", "--json")
    assert result.exit_code == 1
    return json.loads(result.stdout)["outcome"], result.stderr


def test_four_tries_at_one_payment_are_logged_as_what_became_of_each(office, prolific, wait):
    office.finisher()
    prolific.lag()
    prolific.fail("bonus-payments/$", 503, times=4)
    outcome, said = failed(office, "pay")
    assert (outcome, said[:9]) == ("not done", "Not done.")
    assert "still owed, and it is safe to try again" in said
    prolific.fail(PAY_CALL, 400)
    assert failed(office, "pay")[0] == "not done"
    prolific.fail(PAY_CALL, 504)
    assert failed(office, "pay")[0] == "not known"
    assert [outcome for outcome, _ in logged(office, "pay")] == [*["not done"] * 2, "not known"]

    wait(hours=2)
    office.json("pay", "decide", "unpaid", "--confirm")
    assert office.json("pay", "--confirm")["outcome"] == "done"
    assert [outcome for outcome, _ in logged(office, "pay")] == [*["not done"] * 3, "done"]
    assert logged(office, "pay")[-1].detail.endswith("1 payment (£0.30)")


@pytest.mark.parametrize(
    ("status", "acts", "outcome"),
    [(400, False, "not done"), (503, False, "not known"), (None, True, "done")],
)
def test_an_approval_is_logged_by_its_outcome(office, prolific, status, acts, outcome):
    office.finisher()
    prolific.fail("bulk-approve", status, times=9, acts=acts)
    result = office.command("recruit", "approve", "--confirm", "--json")
    assert json.loads(result.stdout)["outcome"] == logged(office, "approve")[0].outcome == outcome
    assert bool(prolific.rewards) == (outcome == "done")
    assert outcome == "done" or "again" in result.stderr


def test_a_draft_that_may_have_been_made_is_not_made_twice(make_office, prolific):
    office = make_office("prolific")
    proposal = office.ask(drafting.propose_draft)
    prolific.fail("POST /api/v1/studies/$", None, acts=True)
    prolific.on_reply = lambda line: line.endswith("v1/studies/") and prolific.fail("GET", 503)
    with pytest.raises(NotKnownError, match="never makes a second"):
        confirm(proposal)
    prolific.on_reply = lambda line: None
    office.publish()
    assert prolific.study["status"] == "ACTIVE"


def test_a_failed_look_says_that_nothing_was_done(office, prolific):
    prolific.go_down()
    assert "Nothing was changed or paid. Try again" in failed(office, "recruit", "pause")[1]


def test_a_call_that_hangs_is_given_up_with_all_its_tries_at_once(office, prolific, monkeypatch):
    monkeypatch.setattr(api, "CALL_SECONDS", 0.3)
    asked, released = [], threading.Event()
    prolific.on_request = lambda line: (asked.append(line), released.wait(60))
    with pytest.raises(InputError, match=r"did not answer within 0\.3 seconds"):
        office.ask(submissions.report)
    assert len(asked) <= 1
    released.set()


def test_a_sender_that_was_given_up_for_dead_and_sent_nothing_leaves_it_owed(
    office, prolific, wait
):
    office.finisher()
    seen = []
    proposal = office.ask(paying.propose_payment)
    prolific.on_reply = lambda line: (
        "PATCH" in line and (wait(minutes=5), seen.extend(office.states))
    )
    with pytest.raises(InputError, match="still owed"):
        confirm(proposal)
    assert (seen, office.states) == (["unknown"], ["owed"])
    assert logged(office, "pay")[0].outcome == "not done"


def test_the_server_reconciles_by_itself_and_then_leaves_prolific_alone(office, prolific, wait):
    office.finisher()
    timed_out, checked = office.finisher(), watching.Checks()
    prolific.fail(PAY_CALL, None, acts=True)
    with pytest.raises(NotKnownError):
        office.pay()
    timed_out.submission["status"] = "TIMED-OUT"

    def calls_after(**time):
        wait(**time)
        prolific.requests.clear()
        watching.check_due_waves(office.lab, checked)
        return prolific.requests

    assert calls_after(minutes=1) == []
    assert {line.split()[0] for line in calls_after(minutes=5)} == {"GET"}
    assert [(each.amount, each.state) for each in office.payments] == [
        *[(30, "paid")] * 2,
        (225, "owed"),
    ]
    assert logged(office, "pay")[0].outcome == "done"
    assert calls_after(minutes=1) == []
    assert calls_after(days=2) != []
    assert calls_after(days=2) == []


def test_every_workspace_and_project_is_read(make_office, prolific):
    prolific.workspaces = {f"other{n}": "Other" for n in range(20)} | prolific.workspaces
    prolific.projects = {f"p{n}": f"Project {n}" for n in range(201)}
    make_office("prolific", prolific={"project": "Project 200"}).do(drafting.propose_draft)
    assert prolific.study["project"] == "p200"
    assert prolific.count("workspaces/w1/projects") == 3


def test_a_proxy_comes_from_the_environment_and_the_system_is_never_asked(monkeypatch):
    def crash(*_):
        raise AssertionError

    monkeypatch.setattr("httpx._utils.getproxies", crash)
    monkeypatch.setenv("https_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", "school.example")
    url = httpx.URL("https://api.example")
    assert network.proxy(url) == "http://proxy.example:3128"
    assert network.proxy(httpx.URL("https://sona.school.example")) is None
    network.open_client(url, 1).close()


def test_a_stream_of_finishers_does_not_put_off_the_first_check(office, prolific, wait):
    office.finisher().submission["status"] = "TIMED-OUT"
    checked = watching.Checks()
    for _ in range(3):
        watching.check_due_waves(office.lab, checked)
        wait(minutes=3)
        office.finisher()
    assert "rest" in [each.kind for each in office.payments]


def test_a_running_server_settles_what_was_in_doubt_when_it_started(prolific, wait, tmp_path):
    study = """
        recruiter = "prolific"
        contact = "lab@dogs.example"
        participants = 2
        dogs = 1
        max_steps = 2
        quiz = []
        survey = []
        pay = { currency = "GBP", reward = 2.25 }
        bonus = { floor = 0.30 }
        texts = { consent = "plain.md", debrief = "plain.md" }
    """
    (tmp_path / "plain.md").write_text("Please take part.")
    server = Server(tmp_path, study, environment=prolific.environment)
    wait(minutes=-10)
    office = Office(start_lab(Config(server.data_dir, None, PUBLIC_URL), server.study), prolific)
    office.publish().finisher()
    prolific.fail(PAY_CALL, None, acts=True)
    with pytest.raises(NotKnownError):
        office.pay()
    with server:
        wait_until(lambda: server.rows("SELECT state FROM payments") == [("paid",)])
    assert logged(office, "pay")[0].outcome == "done"
    office.lab.database.close()


def test_a_payment_that_stops_between_batches_accounts_for_all_of_them(office, prolific):
    office.finisher()
    dropout = office.starter()
    dropout.submission["status"] = "RETURNED"
    office.do(adjusting.propose_part_payment, dropout.id, "1.25")
    prolific.fail(PAY_CALL, None)
    with pytest.raises(NotKnownError, match=r"\(£0.30\), now in doubt.*1 payment \(£1.25\)"):
        office.pay()


def test_a_draft_is_priced_at_the_fees_that_prolific_gave_for_it(make_office):
    office = make_office("prolific")
    assert "£30.00" in office.do(drafting.propose_draft)
    assert office.ask(drafting.propose_draft).figures["cost"] == 3000
