"""Backup, pay, restore, pay: once."""

import sqlite3
from contextlib import closing
from shutil import copy

import pytest

from app.payments import adjusting, paying, reconciling, sheets
from app.payments.prolific import drafting, publishing, submissions
from teaching.errors import InputError
from tests.support.recruiting import confirm


def by_command(office, tmp_path):
    assert office.command("backup", tmp_path / "backup.zip").exit_code == 0
    restored = office.command("restore", tmp_path / "backup.zip", "--data", tmp_path / "restored")
    assert restored.exit_code == 0, restored.output


def by_copying_the_folder(office, tmp_path):
    config = office.lab.config
    (tmp_path / "restored").mkdir()
    copy(config.secret_file, tmp_path / "restored")
    with (
        closing(sqlite3.connect(config.sqlite_file)) as live,
        closing(sqlite3.connect(tmp_path / "restored" / config.sqlite_file.name)) as copied,
    ):
        live.backup(copied)


def carry_on(office, recruit):
    return office.visitor().open(f"/p/{recruit.visitor.token}")


@pytest.mark.parametrize("back_up", [by_command, by_copying_the_folder])
def test_payments_made_after_a_backup_are_not_made_again(
    office, make_office, prolific, wait, tmp_path, back_up
):
    entered = office.finisher()
    assert office.states == ["owed"]
    not_entered, never_paid = office.finisher(), office.finisher()
    mid_task, dropout = office.starter(), office.starter()
    back_up(office, tmp_path)

    prolific.lag()
    prolific.follow_exit(mid_task.submission, office.train(mid_task.visitor).response.text)
    dropout.submission["status"] = "RETURNED"
    never_paid.submission["status"] = "PROCESSING"
    office.do(adjusting.propose_part_payment, dropout.id, "1")
    office.pay()
    paid = {entered.id: [30], not_entered.id: [30], mid_task.id: [30], dropout.id: [100]}
    assert prolific.received == paid

    never_paid.submission["status"] = "APPROVED"
    restored = make_office("prolific", folder="restored")
    assert restored.pay() is None
    restored.train(carry_on(restored, mid_task))
    restored.do(adjusting.propose_part_payment, dropout.id, "1")
    assert restored.pay() is None
    assert restored.states == ["unknown"] * 5
    with pytest.raises(InputError, match="too soon"):
        restored.do(reconciling.propose_unpaid, [])

    prolific.catch_up()
    wait(hours=1)
    restored.do(reconciling.propose_unpaid, [])
    newcomer = restored.finisher()
    restored.pay()
    assert prolific.received == paid | {never_paid.id: [30], newcomer.id: [30]}


def test_two_copies_of_one_database_do_not_both_pay(office, make_office, prolific, tmp_path):
    recruit = office.finisher()
    by_copying_the_folder(office, tmp_path)
    copied = make_office("prolific", folder="restored")
    prolific.lag()
    mine, theirs = office.ask(paying.propose_payment), copied.ask(paying.propose_payment)
    confirm(mine)
    with pytest.raises(InputError, match="just changed"):
        confirm(theirs)
    assert prolific.received == {recruit.id: [30]}


def test_a_study_published_after_the_backup_is_not_published_again(make_office, prolific, tmp_path):
    office = make_office("prolific")
    by_command(office, tmp_path)
    office.publish()
    restored = make_office("prolific", folder="restored")
    assert "already published" in restored.do(drafting.propose_draft)
    assert restored.ask(publishing.propose_publish).carry_out is None
    assert len(prolific.studies) == 1


def test_after_a_restore_no_sheet_holds_anyone_until_a_person_decides(make_office, tmp_path):
    office = make_office("connect")
    office.finish("/join?participantId=C1")
    office.pay()
    office.finish("/join?participantId=C2")
    office.finish("/join?participantId=C3")
    by_command(office, tmp_path)

    restored = make_office("connect", folder="restored")
    assert sheets.find_open(restored.lab, restored.study) is None
    assert restored.json("pay", "--confirm")["unknown"] == 3
    restored.json("pay", "decide", "unpaid", "C3", "--confirm")
    restored.json("pay", "decide", "paid", "--confirm")
    restored.pay()
    assert (
        sheets.find_open(restored.lab, restored.study).text == "ID,Amount,Message\nC3,0.30,Bonus\n"
    )


def test_a_sheet_warns_of_those_who_may_have_been_paid_in_the_lost_time(make_office, tmp_path):
    office = make_office("connect")
    by_command(office, tmp_path)
    lost = office.finish("/join?participantId=C1")
    assert "restore" not in " ".join(office.ask(paying.propose_payment).lines)

    restored = make_office("connect", folder="restored")
    assert "before you start again" in restored.visitor().open(f"/p/{lost.token}").response.text
    restored.finish("/join?participantId=C1")
    assert "1 person here joined after a restore" in restored.ask(paying.propose_payment).lines[-1]

    (tmp_path / "again").mkdir()
    by_command(restored, tmp_path / "again")
    moved = make_office("connect", folder="again/restored")
    moved.do(reconciling.propose_unpaid, [])
    assert "1 person here joined after a restore" in str(moved.ask(paying.propose_payment).lines)


def test_a_folder_that_went_to_postgresql_never_falls_back_on_sqlite(
    make_office, postgres, tmp_path
):
    office = make_office("link")
    assert office.command("backup", tmp_path / "backup.zip").exit_code == 0
    moving = {"env": {"DATABASE_URL": postgres.new_database()}}
    assert office.command("restore", tmp_path / "backup.zip", **moving).exit_code == 0

    assert "DATABASE_URL is not set" in office.command("pay").output
    with pytest.raises(InputError, match="is in PostgreSQL"):
        make_office("link")
    assert office.command("pay", **moving).exit_code == 0


def test_a_debt_that_was_paid_at_another_amount_is_shown_and_not_owed_again(
    office, make_office, prolific, wait, tmp_path
):
    dropout = office.starter()
    dropout.submission["status"] = "RETURNED"
    office.do(adjusting.propose_part_payment, dropout.id, "0.50")
    by_command(office, tmp_path)
    office.do(adjusting.propose_cancelling, [dropout.id])
    office.do(adjusting.propose_part_payment, dropout.id, "1")
    office.pay()

    restored = make_office("prolific", folder="restored")
    assert "Prolific shows £1.00 for them" in restored.command("pay", "reconcile").output
    wait(hours=2)
    assert "one by one" in restored.command("pay", "decide", "unpaid", "--confirm").output
    restored.pay()

    assert prolific.received == {dropout.id: [100]}
    assert "was restored" in restored.command("recruit", "reconcile").output


@pytest.mark.parametrize("back_up", [by_command, by_copying_the_folder])
def test_people_who_finished_in_the_time_that_a_restore_lost_are_approved(
    office, make_office, prolific, tmp_path, back_up
):
    mid_task = office.starter()
    back_up(office, tmp_path)
    prolific.follow_exit(mid_task.submission, office.train(mid_task.visitor).response.text)
    newcomer, guesser = office.finisher(), office.starter()
    prolific.submit(guesser.submission, "GUESS")
    office.pay()

    restored = make_office("prolific", folder="restored")
    assert restored.findings() == {"lost": 2, "no_data": 1}
    cheat = restored.starter()
    prolific.submit(cheat.submission, newcomer.submission["entered_code"])
    assert restored.findings() == {"lost": 2, "no_data": 2}
    restored.do(submissions.propose_approval)
    assert prolific.rewards == {mid_task.id: 225, newcomer.id: 225}
    assert restored.findings() == {"lost_approved": 2, "no_data": 2}
    assert "2 places went to people" in restored.ask(submissions.propose_refill).lines[0]


def test_reconciling_names_every_other_wave_that_a_restore_left_in_doubt(make_office, tmp_path):
    make_office("link", wave="pilot").finish()
    by_command(make_office("link", wave="main"), tmp_path)
    restored = make_office("link", folder="restored", wave="main")
    assert "add --wave pilot" in restored.command("pay", "reconcile").output
