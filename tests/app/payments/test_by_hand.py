"""Where the researcher pays, Pawlab must say who has earned what."""

import csv

import pytest

from app.payments import adjusting, sheets
from app.recruiters import recruiter_of
from app.storage import erasure
from tests.support.dashboard import Researcher, words


def download(office, *, again=False):
    return sheets.hand_out(office.lab, office.study, "tester", again=again)


def pay_a_sheet(office):
    office.pay()
    rows = list(csv.DictReader(download(office).text.splitlines()))
    office.do(sheets.propose_closing, "paid")
    return rows


@pytest.mark.parametrize(("recruiter", "key"), [("link", "participant"), ("sona", "survey_code")])
def test_no_row_has_a_code_for_someone_whose_reward_is_paid_in_parts(
    make_office, sona, recruiter, key
):
    office, who = make_office(recruiter), sona.sign_up()
    visitor = office.visitor().reach_task(f"/join?{key}={who}")
    office.do(adjusting.propose_part_payment, who, "1")
    pay_a_sheet(office)
    office.train(visitor)

    rows = {(row["for"], row["amount"], row["completion_code"]) for row in pay_a_sheet(office)}
    assert rows == {("Bonus", "0.30", ""), ("Rest of the reward", "1.25", "")}
    page = Researcher(office.app).get(f"/admin/participants/{office.person(visitor).pseudonym}")
    assert "not against a code" in words(page.text)
    assert sona.credited == [who] * (recruiter == "sona")


def test_cancelling_a_part_that_has_become_a_finishers_reward_says_so(make_office):
    office = make_office("connect")
    visitor = office.visitor().reach_task("/join?participantId=C1")
    office.do(adjusting.propose_part_payment, "C1", "1")
    assert len(office.ask(adjusting.propose_cancelling, ["C1"]).lines) == 1
    office.pay()
    download(office)
    office.train(visitor)
    office.do(sheets.propose_closing, "unpaid")
    assert "only the rest" in office.ask(adjusting.propose_cancelling, ["C1"], "part").lines[-1]


def test_a_withdrawal_after_finishing_is_told_from_one_before(make_office):
    office = make_office("connect")
    after = office.finish("/join?participantId=C1")
    before = office.visitor().reach_task("/join?participantId=C2")
    researcher, pages = Researcher(office.app), []
    for visitor in (after, before):
        researcher.post(f"/p/{visitor.token}/withdraw")
        home = f"/admin/participants/{office.person(visitor).pseudonym}"
        pages.append(words(researcher.get(home).text + researcher.get(f"{home}/erase").text))

    for sign in ("Withdrew after finishing", "Reward Earned", "have earned the £2.25 reward"):
        assert [sign in page for page in pages] == [True, False], sign


def test_a_second_copy_of_a_sheet_counts_nobody_who_was_erased_since_the_first(make_office):
    office = make_office("connect")
    erased, _ = (office.finish(f"/join?participantId=C{n}") for n in (1, 2))
    office.pay()
    download(office)
    office.lab.database.write(lambda each: erasure.erase(each, "ada", office.person(erased)))

    copy = download(office, again=True)
    assert copy.text == "ID,Amount,Message\nC2,0.30,Bonus\n"
    assert copy.summary.endswith("1 payment (£0.30)")
    office.do(sheets.propose_closing, "paid")
    assert office.states == ["cancelled", "paid"]


def test_a_personal_link_still_leads_to_the_code_after_a_purge(make_office):
    office = make_office("link", personal_links=True)
    link = recruiter_of(office.lab).personal_link("/join", "s1")
    code = office.person(office.finish(link)).completion_code
    office.lab.database.write(lambda connection: erasure.purge_ids(connection, "ada"))
    assert code in office.visitor().open(link).response.text


def test_a_second_wave_hides_no_debt_and_takes_no_credit_of_the_first(
    make_office, sona, monkeypatch
):
    pilot = make_office("sona", wave="pilot")
    late = pilot.visitor().reach_task(f"/join?survey_code={sona.sign_up()}")
    main, address = make_office("sona"), sona.environment["SONA_CREDIT_URL"]
    monkeypatch.setenv("SONA_CREDIT_URL", address.replace("=123&", "=456&"))
    main.train(main.visitor().open(f"/p/{late.token}"))

    assert "Wave pilot has unsettled payments" in main.command("pay").output
    assert "Wave pilot has people waiting" in main.command("recruit", "credit").output
    assert "pilot (unsettled)" in Researcher(main.app).get("/admin/recruiting").text
    assert "came from study 123" in main.command("recruit", "credit", "--wave", "pilot").output
    monkeypatch.setenv("SONA_CREDIT_URL", address)
    main.json("recruit", "credit", "--wave", "pilot", "--confirm")
    assert sona.credited == sona.signed_up
