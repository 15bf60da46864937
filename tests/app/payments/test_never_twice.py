"""Whatever goes wrong, nobody is paid twice, and in the end everybody is paid."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from app.outcomes import NotKnownError
from app.payments import adjusting, paying, reconciling
from app.payments.prolific import sending
from app.recruiters.prolific.api import Api
from app.storage.database import Database
from app.storage.ledger import ChangedError
from teaching.errors import InputError
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import confirm
from tests.support.servers import PAWLAB, clean_environment


class Crash(BaseException):
    pass


def once_each(recruits):
    return {recruit.id: [30] for recruit in recruits}


def recover(office, wait):
    """Try everything at once while Prolific still lags, and again when it has caught up."""
    office.pay()
    wait(minutes=10)
    with suppress(InputError):
        release_all(office)
    office.pay()
    office.prolific.catch_up()
    wait(hours=1)
    release_all(office)
    office.pay()


def release_all(office):
    """The rashest thing that a researcher can say."""
    if (proposal := office.ask(reconciling.propose_unpaid, [])).carry_out:
        confirm(proposal)


def test_a_crash_before_or_after_any_call_or_commit_pays_once(
    make_office, prolific, wait, monkeypatch
):
    pay = {"currency": "GBP", "reward": 2.25, "spending_cap": 10_000}
    office = make_office("prolific", participants=100, pay=pay).publish()
    monkeypatch.setattr(sending, "BATCH_SIZE", 1)
    recruits, crash_points = [], []

    def crashing(original):
        def call(self, *arguments):
            pass_point()
            result = original(self, *arguments)
            pass_point()
            return result

        return call

    def pass_point():
        if next(points) == fatal:
            raise Crash

    for fatal in count():
        recruits += [office.finisher(), office.finisher()]
        proposal, points = office.ask(paying.propose_payment), count()
        prolific.lag()
        with monkeypatch.context() as patch, suppress(Crash):
            patch.setattr(Database, "write", crashing(Database.write))
            patch.setattr(Api, "_call_once", crashing(Api._call_once))
            confirm(proposal)
            break
        crash_points.append(tuple(office.states[-2:]))
        recover(office, wait)
        assert prolific.received == once_each(recruits), f"after a crash at point {fatal}"
        assert set(office.states) <= {"sent", "paid"}

    assert prolific.received == once_each(recruits)
    assert set(crash_points) == {
        *(("owed", "owed"), ("sending", "owed"), ("sent", "owed")),
        *(("sent", "sending"), ("sent", "sent")),
    }


@pytest.mark.parametrize(("call", "has_paid"), [("PATCH", False), ("/pay/", True)])
def test_kill_9_of_the_command_pays_once(office, prolific, wait, call, has_paid):
    recruits = [office.finisher(), office.finisher()]
    prolific.lag()

    def kill(line):
        if call in line:
            process.kill()
            process.wait()

    prolific.on_reply = kill
    environment = clean_environment(**office.environment, **prolific.environment)
    process = subprocess.Popen([*PAWLAB, "pay", "--confirm"], env=environment)
    assert process.wait() == -9
    assert bool(prolific.bonuses) == has_paid
    wait(minutes=4)
    assert office.states == ["unknown", "unknown"]

    prolific.on_reply = lambda line: None
    recover(office, wait)
    assert prolific.received == once_each(recruits)


@pytest.mark.parametrize(
    ("status", "acts"), [(None, True), (None, False), (429, True), (500, False), (504, True)]
)
def test_an_unclear_answer_is_never_retried_and_waits_for_evidence(
    office, prolific, wait, status, acts
):
    recruit = office.finisher()
    prolific.lag()
    prolific.fail(PAY_CALL, status, acts=acts)
    with pytest.raises(NotKnownError, match="now in doubt"):
        office.pay()
    assert office.pay() is None
    assert (prolific.count(PAY_CALL), office.states) == (1, ["unknown"])
    with pytest.raises(InputError, match="too soon"):
        release_all(office)

    prolific.catch_up()
    wait(days=7)
    assert office.pay() is None
    assert office.states == ["paid" if acts else "unknown"]
    recover(office, wait)
    assert prolific.received == once_each([recruit])


def test_a_timeout_is_unknown(office, prolific, monkeypatch):
    recruit, gave_up = office.finisher(), threading.Event()
    proposal = office.ask(paying.propose_payment)
    original = Api.pay_bonuses

    def impatiently(api, quote):
        api._seconds = 1
        prolific.on_reply = lambda line: (arrived.set(), gave_up.wait(60))
        original(api, quote)

    arrived = threading.Event()
    monkeypatch.setattr(Api, "pay_bonuses", impatiently)
    with pytest.raises(NotKnownError, match=r"did not answer within.*in doubt"):
        confirm(proposal)
    gave_up.set()
    assert arrived.wait(60)
    assert (office.states, prolific.received) == (["unknown"], once_each([recruit]))


def test_admins_who_pay_at_the_same_moment_pay_once(make_office, prolific, database_url):
    admins = [make_office("prolific", database_url) for _ in range(4)]
    admins[0].publish()
    recruits = [admins[0].finisher() for _ in range(3)]
    prolific.lag()
    together = threading.Barrier(len(admins))
    # Each has checked Prolific and holds a quote before any of them claims.
    prolific.on_reply = lambda line: "submissions/bonus" in line and together.wait(60)

    with ThreadPoolExecutor(len(admins)) as pool:
        attempts = [pool.submit(admin.pay) for admin in admins]
    errors = [attempt.exception() for attempt in attempts]
    assert errors.count(None) == 1
    assert all(isinstance(error, ChangedError) for error in errors if error)
    assert prolific.received == once_each(recruits)


def test_confirming_twice_pays_once(office, prolific):
    recruit = office.finisher()
    prolific.lag()
    proposal = office.ask(paying.propose_payment)
    confirm(proposal)
    with pytest.raises(ChangedError):
        confirm(proposal)
    assert prolific.received == once_each([recruit])


def test_a_sender_that_wakes_after_it_was_given_up_on_sends_nothing(office, prolific, wait):
    recruit = office.finisher()

    def sleep_while_another_admin_pays(line):
        if line.startswith("PATCH"):
            prolific.on_reply = lambda line: None
            wait(minutes=5)
            recover(office, wait)

    prolific.on_reply = sleep_while_another_admin_pays
    with pytest.raises(InputError, match="took too long"):
        office.pay()
    assert (office.states, prolific.received) == (["sent"], once_each([recruit]))


def test_a_bonus_paid_by_hand_on_prolific_is_not_paid_again(office, prolific, wait):
    exact, other, untouched = (office.finisher() for _ in range(3))
    prolific.bonuses += [(exact.submission["id"], 30), (other.submission["id"], 25)]
    office.pay()
    assert office.states == ["paid", "unknown", "sent"]
    assert "Prolific shows £0.25" in office.payments[1].note

    wait(hours=1)
    office.do(reconciling.propose_unpaid, [other.pseudonym])
    office.pay()
    assert prolific.received == {exact.id: [30], other.id: [25, 30], untouched.id: [30]}


def test_a_bonus_and_an_equal_part_payment_are_each_paid_once(office, prolific, wait):
    recruit = office.finisher()
    recruit.submission["status"] = "TIMED-OUT"
    office.do(adjusting.propose_part_payment, recruit.id, "0.30")
    prolific.lag()
    recover(office, wait)
    assert prolific.received == {recruit.id: [30, 30]}


def test_a_bonus_that_prolific_took_but_never_shows_comes_into_doubt(office, prolific, wait):
    office.finisher()
    prolific.lag()
    office.pay()
    wait(hours=23)
    assert office.ask(reconciling.reconcile).figures == {"unknown": 0}
    wait(hours=2)
    assert office.pay() is None
    assert office.states == ["unknown"]
