"""Every debt is a row, and is closed once, or reopened if that was a slip."""

import sqlite3
from contextlib import closing, suppress
from shutil import copytree

import pytest

from app.config import Config
from app.outcomes import NotKnownError
from app.payments import adjusting, paying, reconciling, sheets
from app.payments.prolific import submissions
from app.payments.settlement import outstanding
from app.resources import ROOT
from app.storage import controls, erasure, studies
from app.storage.database import open_database
from teaching.errors import InputError
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import confirm


def hand_out(office):
    return sheets.hand_out(office.lab, office.study, "tester", again=False).text.splitlines()


def ledger(office):
    return [(each.kind, each.amount, each.state) for each in office.payments]


def unsettled(office):
    with office.lab.database.read() as connection:
        return outstanding(connection)


def part_paid(office, verdict="paid"):
    stuck = office.visitor().reach_task("/join?participant=007")
    office.do(adjusting.propose_part_payment, "007", "1.25")
    office.pay()
    assert hand_out(office)[1].startswith("007,")
    office.train(stuck)
    office.do(sheets.propose_closing, verdict)
    return stuck


def test_someone_who_was_refused_a_code_keeps_both_parts_of_the_reward(make_office):
    office = make_office("link", bonus=None)
    stuck = part_paid(office, "unpaid")
    assert ledger(office) == [("part", 125, "owed"), ("rest", 100, "owed")]
    assert "completion-code" not in stuck.reload().response.text


def test_the_rest_of_a_reward_that_is_not_stated_waits_for_its_amount(make_office):
    office = make_office("link", bonus=None, pay={})
    part_paid(office)
    assert office.ask(paying.propose_payment).figures["held"] == 1
    assert "1 payment" in unsettled(office)
    office.do(adjusting.propose_part_payment, "007", "1.75")
    assert office.ask(paying.propose_payment).figures["amount"] == 175


def test_a_rest_that_an_earlier_release_left_to_be_paid_by_hand_starts_in_doubt(make_office):
    office = make_office("link", bonus=None)
    office.lab.database.write(lambda db: studies.set_fact(db, "rests by hand until", "1"))
    part_paid(office)
    assert ledger(office) == [("part", 125, "paid"), ("rest", 100, "unknown")]


def test_the_upgrade_notes_who_had_finished_after_a_part_payment(tmp_path):
    config = Config(copytree(ROOT / "tests/releases/0.1.0/data", tmp_path / "old"))
    config.sqlite_file.chmod(0o600)
    with closing(sqlite3.connect(config.sqlite_file)) as old, old:
        old.execute("DELETE FROM payments WHERE kind = 'part'")
        (id,) = old.execute("SELECT min(id) FROM participants WHERE stage = 'complete'").fetchone()
        old.execute(
            "INSERT INTO payments VALUES (999, ?, 'part', 50, 'USD', 'paid', '', NULL, '[]', ?)",
            (id, "2026-01-01 00:00:00"),
        )
    with closing(open_database(config)) as database, database.read() as connection:
        assert studies.get_fact(connection, "rests by hand until") == str(id)


def test_a_finisher_after_a_purge_is_owed_until_a_person_has_paid_them(make_office):
    office = make_office("connect")
    late = office.visitor().reach_task("/join?participantId=C1")
    office.lab.database.write(lambda db: erasure.purge_ids(db, "tester"))
    assert "send your ID" in office.train(late).response.text
    assert "ID has been removed" in office.command("pay").output
    assert "£0.30" in unsettled(office)
    assert office.json("pay", "decide", "paid", "C1", "--confirm")["done"]
    assert not office.json("pay", "decide", "paid", "C1", "--confirm")["done"]
    assert unsettled(office) is None
    assert "send your ID" not in late.reload().response.text


def test_a_blind_waves_sheet_pays_what_was_earned_and_its_download_is_reported(make_office):
    office = make_office("connect", blind=True, max_steps=60, bonus={"per_success": 0.37})
    office.finish("/join?participantId=C1", "optimal")
    office.finish("/join?participantId=C2", "idle")
    assert "2 payments (sum hidden)" in office.pay()
    assert hand_out(office)[1:] == ["C1,0.37,Bonus"]
    assert office.rows("SELECT kind FROM audit_log WHERE action = 'blind sheet'") == [("change",)]


def test_a_sheet_that_nobody_has_is_not_marked_paid_and_a_marking_can_be_undone(make_office):
    office = make_office("link")
    people = [office.person(office.finish()) for _ in range(2)]
    office.do(adjusting.propose_cancelling, [people[0].pseudonym])
    office.pay()
    with pytest.raises(InputError, match="Nobody has downloaded"):
        office.ask(sheets.propose_closing, "paid")
    assert hand_out(office)[1] == f",{people[1].completion_code},0.30,{people[1].pseudonym},Bonus"
    office.do(sheets.propose_closing, "paid")

    office.json("pay", "undo", "--confirm")
    assert office.states == ["cancelled", "unknown"]
    office.json("pay", "undo", people[0].pseudonym, "--confirm")
    office.json("pay", "decide", "unpaid", "--confirm")
    assert office.states == ["owed", "owed"]


def test_what_prolific_shows_as_paid_cannot_be_undone(office):
    office.finisher()
    office.pay()
    office.json("pay", "reconcile")
    assert (office.json("pay", "undo", "--confirm")["done"], office.states) == (False, ["paid"])


def test_an_approval_leaves_no_part_of_the_reward_to_pay(office, prolific):
    finisher, late = office.finisher(), office.finisher()
    with pytest.raises(InputError, match="gets the whole reward"):
        office.ask(adjusting.propose_part_payment, finisher.id, "1")
    late.submission["status"] = "TIMED-OUT"
    assert office.findings() == {"ready": 1, "unrewarded": 1}
    assert ledger(office)[-1] == ("rest", 225, "owed")
    late.submission["status"] = "APPROVED"
    office.pay()
    assert ledger(office)[-1] == ("rest", 225, "cancelled")
    assert prolific.received == {finisher.id: [30], late.id: [30]}


def test_a_rejected_finisher_is_paid_a_reward_only_if_a_researcher_adds_it(office, prolific):
    rejected = office.finisher()
    rejected.submission["status"] = "REJECTED"
    assert office.pay() is None
    office.do(adjusting.propose_part_payment, rejected.id, "2.25")
    office.pay()
    assert prolific.received == {rejected.id: [225]}


def test_a_bonus_that_prolific_has_not_shown_is_neither_paid_nor_settled(office, prolific, wait):
    office.finisher()
    prolific.losing = True
    office.pay()
    assert "£0.30" in unsettled(office)
    wait(hours=25)
    assert office.states == ["unknown"]
    assert office.rows("SELECT outcome FROM audit_log WHERE action = 'pay'") == [("not known",)]


def test_a_cancelled_part_payment_is_not_reopened_for_someone_who_has_their_code(make_office):
    office = make_office("connect", bonus=None)
    stuck = office.visitor().reach_task("/join?participantId=C1")
    office.do(adjusting.propose_part_payment, "C1", "1.25")
    office.do(adjusting.propose_cancelling, ["C1"])
    read_before = office.ask(adjusting.propose_undo, [])
    assert "completion-code" in office.train(stuck).response.text

    with pytest.raises(InputError, match="just changed"):
        confirm(read_before)
    assert office.ask(adjusting.propose_undo, ["C1"]).carry_out is None
    assert ledger(office) == [("part", 125, "cancelled")]


def test_nor_for_someone_whose_whole_reward_is_in_the_ledger(make_office, prolific):
    survey = [{"id": "comments", "prompt": "Any comments?", "kind": "text"}]
    office = make_office("prolific", survey=survey).publish()
    slow = office.starter()
    office.do(adjusting.propose_part_payment, slow.id, "1.25")
    office.do(adjusting.propose_cancelling, [slow.id])
    office.train(slow.visitor)
    slow.submission["status"] = "TIMED-OUT"
    office.pay()
    assert prolific.received == {slow.id: [225]}
    assert office.ask(adjusting.propose_undo, []).carry_out is None


def test_no_exclusion_takes_the_reward_from_someone_who_stopped_at_the_survey(
    make_office, prolific
):
    survey = [{"id": "comments", "prompt": "Any comments?", "kind": "text"}]
    office = make_office("prolific", survey=survey).publish()
    idle, excluded = office.starter(), office.starter()
    office.train(idle.visitor, "idle")
    person = office.person(office.train(excluded.visitor))
    office.lab.database.write(lambda db: controls.decide(db, "tester", person, "exclude", "Odd"))
    idle.submission["status"] = "TIMED-OUT"
    prolific.submit(excluded.submission, "NOCODE")
    office.do(submissions.propose_approval)
    office.pay()
    assert (prolific.rewards, prolific.received) == ({excluded.id: 225}, {idle.id: [225]})


def test_nor_does_an_erasure(make_office, prolific):
    survey = [{"id": "comments", "prompt": "Any comments?", "kind": "text"}]
    office = make_office("prolific", survey=survey).publish()
    erased = office.starter()
    person = office.person(office.train(erased.visitor))
    prolific.submit(erased.submission, "NOCODE")
    office.lab.database.write(lambda db: erasure.erase(db, "tester", person))
    office.do(submissions.propose_approval)
    assert prolific.rewards == {erased.id: 225}


@pytest.mark.parametrize("answered", [True, False])
def test_in_a_blind_wave_a_bonus_of_nothing_keeps_step_with_its_batch(
    make_office, prolific, answered
):
    bonus = {"per_success": 0.25}
    office = make_office("prolific", blind=True, bonus=bonus, max_steps=40).publish()
    office.finisher("optimal")
    office.finisher("idle")
    assert [each.amount for each in office.payments] == [25, 0]
    prolific.lag()
    prolific.fail(PAY_CALL, None, acts=True, times=0 if answered else 1)
    with suppress(NotKnownError):
        office.pay()
    office.ask(reconciling.reconcile)
    assert office.states == ["sent" if answered else "unknown"] * 2
    prolific.catch_up()
    assert "Prolific now shows 2 payments" in office.ask(reconciling.reconcile).lines[0]
    assert office.states == ["paid"] * 2
