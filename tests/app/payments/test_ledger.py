"""What is owed, to whom, and the limits on paying it."""

import re
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import Config
from app.lab import start_lab
from app.money import decimal, read_amount
from app.payments import adjusting, budget, paying, sheets
from app.payments.forecast import bonus_forecast, pay_lines, pay_warnings
from app.payments.prolific import sending
from app.payments.settlement import before_erasing, outstanding
from app.storage.ledger import ChangedError
from app.study.loading import build_study
from app.study.recruiting import Played
from teaching.errors import InputError
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import SHORT_STUDY, Office, confirm

RULE = {"per_dog": 0.25, "per_step_saved": 0.01, "floor": 0.1, "cap": 1.2}


@given(st.integers(0, 10**8))
def test_an_amount_survives_being_written_and_read(amount):
    assert read_amount(decimal(amount), "GBP") == amount
    assert read_amount(f" £{decimal(amount).replace('.', ',')} ", "GBP") == amount


@pytest.mark.parametrize("typed", ["1,500", "1.500", "-1", "1e3", "nan", "", "$1", "50p", "٣"])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(InputError, match="is not an amount in GBP"):
        read_amount(typed, "GBP")


def test_the_rule_is_explained_from_the_numbers_that_it_pays_by():
    study = build_study({"bonus": RULE})
    amounts = re.findall(r"\$\d\.\d\d", study.pay_facts()["bonus"])
    assert amounts == ["$0.25", "$0.01", "$0.10", "$1.20"]
    runs = [[Played(False, 9)], [Played(True, 0)], [Played(True, 14.5)] * 2, [Played(True, 29)] * 3]
    earned = [study.bonus.earned(run) for run in runs]
    assert earned == [10, 25, 79, 120]
    assert build_study({}).pay_facts()["bonus"] is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bonus": {"per_dog": 0.005}}, "`bonus.per_dog`: .*whole number of cents"),
        ({"bonus": {"per_dog": 1, "floor": 2, "cap": 1}}, "below `floor`"),
        ({"bonus": {}}, "pays nothing"),
        ({"pay": {"reward": 225}}, "`pay.reward`: .*200"),
        ({"prolific": {"token": "secret"}}, "unknown key"),
    ],
)
def test_a_faulty_rule_names_the_key(settings, cause):
    with pytest.raises(InputError, match=cause):
        build_study(settings)


def test_a_rule_has_one_version_under_either_name_and_a_currency_in_any_case():
    old = build_study({"bonus": {"per_dog": 0.25}, "pay": {"currency": "GBP"}})
    new = build_study({"bonus": {"per_success": 0.25}, "pay": {"currency": "gbp"}})
    assert old.version == new.version
    assert '"per_dog"' in new.document
    assert "per_point" not in new.document


def test_points_are_paid_to_the_nearest_cent_and_never_below_nothing():
    study = build_study({"bonus": {"per_point": 0.005}})
    assert "$0.05 for every 10 points" in study.pay_facts()["bonus"]
    scores = [(0.1, 0.2, 0.7), (40, -9), (5, -9)]
    earned = [study.bonus.earned([Played(False, 0, each) for each in run]) for run in scores]
    assert earned == [1, 16, 0]
    with pytest.raises(InputError, match="has no score"):
        bonus_forecast(study)


def test_each_round_is_paid_under_its_own_limit_and_practice_is_not(make_office, monkeypatch):
    levels = {"short": {"max_steps": 60}, "long": {"max_steps": 90}}
    factors = [{"name": "limit", "within": True, "levels": levels}]
    monkeypatch.delitem(SHORT_STUDY, "conditions")
    office = make_office(
        "link",
        factors=factors,
        practice={"dogs": 1, "max_steps": 90},
        bonus={"per_step_saved": 0.01},
    )
    office.finish(teacher="optimal")
    rounds = office.rows("SELECT practice, success, steps FROM dogs ORDER BY dog")
    assert [(practice, won) for practice, won, _ in rounds] == [(1, 1), (0, 1), (0, 1)]
    assert [each.amount for each in office.payments] == [150 - rounds[1].steps - rounds[2].steps]
    assert "Practice does not count." in office.study.pay_facts()["bonus"]


def test_check_shows_how_pay_would_differ_by_condition():
    study = build_study({"recruiter": "prolific", "pay": {"reward": 1.5}, "bonus": {"per_dog": 1}})
    shown = "\n".join(pay_lines(study, bonus_forecast(study)))
    # Three dogs, at the paper's 56.14% and 28.43%.
    assert re.search(r"q0 +\$1.68.*q0.9 +\$0.85.*q0 pays about \$0.83 more than q0.9", shown, re.S)
    assert "$6.00 an hour" in shown
    assert "raise `reward` to $2.00" in pay_warnings(study)[0]

    conditions = [{"name": "short", "max_steps": 8}, {"name": "long", "max_steps": 60}]
    own = "\n".join(bonus_forecast(build_study({"conditions": conditions, "bonus": RULE})))
    assert re.search("simulated.*long pays about .* more than short", own, re.S)


def test_each_is_owed_what_their_last_page_showed_under_their_own_version(make_office):
    office = make_office("link", bonus=RULE, dogs=2, max_steps=40)
    early = office.visitor().reach_task()
    office = make_office("link", bonus={"floor": 2})
    page = office.train(early, "optimal").response.text
    steps = [steps for (steps,) in office.rows("SELECT steps FROM dogs WHERE success")]
    expected = max(10, min(120, sum(25 + 40 - each for each in steps)))
    assert f"<strong>£{decimal(expected)}</strong>" in page
    office.finish()
    office.visitor().reach_task()
    assert [payment.amount for payment in office.payments] == [expected, 200]


def test_a_dry_run_only_reads(office, prolific):
    office.finisher()
    prolific.requests.clear()
    assert "dry run" in office.command("pay").output
    assert {line.split()[0] for line in prolific.requests} == {"GET"}
    assert office.states == ["owed"]


def test_a_quote_for_another_amount_pays_nothing(office, prolific):
    office.finisher()
    prolific.quote_factor = 100
    with pytest.raises(
        InputError, match=r"quoted £30.00 .* Nothing was sent for 1 payment \(£0.30\)"
    ):
        office.pay()
    assert (prolific.count(PAY_CALL), office.states) == (0, ["owed"])


def test_the_cap_counts_places_and_fees_and_stops_the_whole_run(office, prolific, monkeypatch):
    monkeypatch.setattr(sending, "BATCH_SIZE", 1)
    office.finisher(), office.finisher()
    office.do(budget.propose_cap, "30.79")
    with pytest.raises(InputError, match=r"£30.80, over its cap of £30.79"):
        office.pay()
    assert prolific.bonuses == []
    office.do(budget.propose_cap, "30.80")
    office.pay()
    assert office.json("pay", "ledger")["spent"] == 500_000 - prolific.balance == 3080


def test_a_clear_refusal_leaves_the_payment_owed(office, prolific):
    recruit = office.finisher()
    prolific.balance = 0
    with pytest.raises(InputError, match=r"Insufficient funds.*still owed"):
        office.pay()
    prolific.balance = 100
    office.pay()
    assert prolific.received == {recruit.id: [30]}


def test_nothing_is_paid_unless_prolific_can_be_checked(office, prolific, monkeypatch):
    office.finisher()
    prolific.fail(r"GET .*/submissions/\w+/", 503, times=4)
    with pytest.raises(InputError, match="503"):
        office.pay()
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    with pytest.raises(InputError, match="Set PROLIFIC_API_TOKEN"):
        office.pay()
    assert (prolific.bonuses, office.states) == ([], ["owed"])


def test_a_part_payment_waits_until_the_whole_reward_is_out_of_reach(office, prolific):
    stuck = office.starter()
    with pytest.raises(InputError, match=r"from £0.01 to £2.25"):
        office.ask(adjusting.propose_part_payment, stuck.id, "75")
    twice = office.ask(adjusting.propose_part_payment, stuck.id.upper(), "0.75")
    confirm(twice)
    with pytest.raises(ChangedError):
        confirm(twice)
    with pytest.raises(InputError, match="already has a part payment"):
        office.ask(adjusting.propose_part_payment, stuck.id, "0.75")
    assert office.json("pay", "--confirm")["held"] == 1

    stuck.submission["status"] = "RETURNED"
    stale = office.ask(paying.propose_payment)
    office.json("pay", "cancel", stuck.pseudonym, "--confirm")
    office.json("pay", "part", stuck.pseudonym, "1", "--confirm")
    with pytest.raises(ChangedError):
        confirm(stale)
    office.pay()
    assert prolific.received == {stuck.id: [100]}


def test_tests_and_simulated_participants_are_never_paid(make_office, prolific, tmp_path):
    office = make_office("prolific")
    test = office.person(office.finish(office.lab.test_link("")))
    with pytest.raises(InputError, match="tests are never paid"):
        office.ask(adjusting.propose_part_payment, test.pseudonym, "1")

    demo = Office(start_lab(Config(tmp_path / "demo"), office.study, simulated=True))
    demo.finish("/join?PROLIFIC_PID=5f01&SESSION_ID=5f02")
    assert "simulated" in demo.command("pay", "--confirm").output
    assert (office.payments, demo.payments, prolific.requests) == ([], [], [])
    demo.lab.database.close()


def test_a_sheet_is_handed_out_once_and_its_payments_go_on_no_other(
    make_office, database_url, tmp_path
):
    office, file = make_office("connect", database_url), tmp_path / "sheet.csv"
    office.finish("/join?participantId=C1")
    rival = office.ask(paying.propose_payment)
    office.json("pay", "--confirm")
    with pytest.raises(ChangedError):
        confirm(rival)
    office.finish("/join?participantId=C2")
    assert "still open" in office.command("pay", "--confirm").output

    office.json("pay", "sheet", file)
    assert file.read_text() == "ID,Amount,Message\nC1,0.30,Bonus\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "downloaded already" in office.command("pay", "sheet", tmp_path / "again.csv").output
    office.json("pay", "sheet", tmp_path / "again.csv", "--again")
    assert (tmp_path / "again.csv").read_text() == file.read_text()

    office.json("pay", "close", "paid", "--confirm")
    assert "no open sheet" in office.command("pay", "sheet", tmp_path / "3.csv", "--again").output
    office.pay()
    assert sheets.find_open(office.lab, office.study).text.splitlines()[1:] == ["C2,0.30,Bonus"]
    office.do(sheets.propose_closing, "unpaid")
    assert office.states == ["paid", "owed"]
    office.pay()
    sheets.hand_out(office.lab, office.study, "tester", again=False)
    office.do(sheets.propose_closing, "partly")
    assert (office.pay(), office.states) == (None, ["paid", "unknown"])


def test_an_earlier_wave_is_paid_under_its_own_name(make_office):
    make_office("link", wave="pilot").finish()
    office = make_office("link", wave="main")
    assert office.json("pay")["payments"] == 0
    assert office.json("pay", "--wave", "pilot")["payments"] == 1
    assert "pilot" in office.command("pay", "--wave", "pliot").output


@pytest.mark.parametrize(
    ("commands", "state"), [(0, "cancelled"), (1, "cancelled"), (2, "on sheet")]
)
def test_erasing_keeps_the_amount_and_writes_off_what_has_not_left(
    make_office, tmp_path, commands, state
):
    office = make_office("connect")
    person = office.person(office.finish("/join?participantId=C1"))
    for command in [["--confirm"], ["sheet", tmp_path / "sheet.csv"]][:commands]:
        office.json("pay", *command)
    with office.lab.database.read() as connection:
        assert "1 payment (£0.30)" in outstanding(connection, person.id)
        assert outstanding(connection, person.id + 1) is None
    office.lab.database.write(lambda connection: before_erasing(connection, person.id))
    assert [(each.amount, each.state) for each in office.payments] == [(30, state)]


def test_a_batch_with_one_changed_payment_claims_none(make_office, prolific, database_url):
    office = make_office("prolific", database_url).publish()
    _, cancelled, _ = (office.finisher() for _ in range(3))
    stale = office.ask(paying.propose_payment)
    office.do(adjusting.propose_cancelling, [cancelled.id])
    with pytest.raises(ChangedError):
        confirm(stale)
    assert (office.states, prolific.bonuses) == (["owed", "cancelled", "owed"], [])


def test_a_part_payment_is_on_the_plain_links_sheet_with_no_completion_code(make_office):
    office = make_office("link")
    office.visitor().join("/join?participant=S1")
    office.do(adjusting.propose_part_payment, "S1", "0.75")
    office.pay()
    assert sheets.find_open(office.lab, office.study).text.splitlines()[1].startswith("S1,,0.75,")
