"""The Recruiting and Payments pages."""

import io
import re

from app.factory import create_app
from tests.support.dashboard import Researcher, listed, words


def fingerprint(response):
    return re.search(r'name="confirmed" value="(\w+)"', response.text)[1]


def hidden_fields(response):
    form = response.text.partition("data-waits")[2]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))


def do(researcher, page, **form):
    return researcher.post(page, **form, confirmed=fingerprint(researcher.post(page, **form)))


def test_a_confirmation_holds_only_for_what_was_read_and_only_once(office, prolific):
    ada, bob = (Researcher(create_app(office.lab), name) for name in ("ada", "bob"))
    first = office.finisher()
    prolific.lag()
    stale = fingerprint(ada.post("/admin/payments", task="pay"))
    second = office.finisher()
    changed = ada.post("/admin/payments", task="pay", confirmed=stale)
    assert "Not done. This has changed" in changed.text
    assert prolific.bonuses == []
    assert "Pay £0.60" in changed.text

    clicks = [
        admin.post("/admin/payments", task="pay", confirmed=fingerprint(changed))
        for admin in (ada, ada, bob)
    ]
    assert ["Done. Prolific took" in click.text for click in clicks] == [True, False, False]
    assert prolific.received == {first.id: [30], second.id: [30]}
    assert office.rows("SELECT actor FROM audit_log WHERE action = 'pay'") == [("ada",)]

    prolific.requests.clear()
    for page in "/admin/payments", "/admin/recruiting", "/admin/audit":
        assert prolific.TOKEN not in ada.get(page).text
    assert prolific.requests == []


def test_a_sheet_is_downloaded_again_only_on_purpose_and_a_list_is_uploaded(
    make_office, database_url
):
    office = make_office("connect", database_url)
    researcher = Researcher(create_app(office.lab))
    office.finish("/join?participantId=C1")
    office.visitor().join("/join?participantId=C2")
    do(researcher, "/admin/payments", task="part", who="c2", amount="0,5")
    assert "£0.80" in do(researcher, "/admin/payments", task="pay").text

    sheet = researcher.post("/admin/payments/sheet")
    assert set(sheet.text.splitlines()[1:]) == {"C1,0.30,Bonus", "C2,0.50,Part payment"}
    assert researcher.post("/admin/payments/sheet").status_code == 400
    assert researcher.post("/admin/payments/sheet", again="on").text == sheet.text
    do(researcher, "/admin/payments", task="sheet paid")
    assert office.states == ["paid", "paid"]

    export = "ParticipantId,Answer\n" + "".join(f"{n:032X},{'x' * 1000}\n" for n in range(1500))
    upload = researcher.post("/admin/recruiting/block", file=(io.BytesIO(export.encode()), "a.csv"))
    assert "1,500 IDs from “ParticipantId”" in upload.text
    assert office.json("recruit")["blocked"] == 0
    researcher.post("/admin/recruiting/block", **hidden_fields(upload))
    assert "repeater" in office.visitor().open(f"/join?participantId={7:032X}").response.text


def test_purging_waits_for_the_ledger_and_erasing_keeps_its_amounts(office, prolific):
    researcher = Researcher(create_app(office.lab))
    erased, kept = office.finisher(), office.finisher()
    researcher.post("/admin/control/entry", entry="closed")
    assert "2 payments (£0.60)" in researcher.get("/admin/purge").text

    erase = f"/admin/participants/{erased.pseudonym}/erase"
    assert researcher.post(erase, confirm=erased.pseudonym).status_code == 400
    researcher.post(erase, confirm=erased.pseudonym, regardless="on")
    office.pay()
    assert researcher.post("/admin/purge", confirm="purge").status_code == 400
    researcher.post("/admin/payments", task="reconcile")
    assert researcher.post("/admin/purge", confirm="purge").status_code == 200
    assert [(p.amount, p.state, p.external_id) for p in office.payments] == [
        (30, "cancelled", None),
        (30, "paid", None),
    ]
    do(researcher, "/admin/recruiting", task="approve")
    assert prolific.rewards == {erased.id: 225, kept.id: 225}


def test_a_blind_wave_is_paid_in_full_and_no_page_or_command_shows_who_earned_what(
    make_office, prolific
):
    office = make_office(
        "prolific", blind=True, max_steps=60, bonus={"per_success": 0.37}
    ).publish()
    researcher = Researcher(office.app)
    winner, loser = office.finisher("optimal"), office.finisher("idle")
    shown = [researcher.get("/admin/payments").text, office.command("pay", "--json").output]
    assert all(each.pseudonym in text for each in (winner, loser) for text in shown)
    shown += [
        researcher.get(f"/admin/participants/{winner.pseudonym}/erase").text,
        researcher.post("/admin/payments", task="cancel", who=winner.id).text,
        researcher.post("/admin/payments", task="cap", amount="50").text,
        researcher.post("/admin/payments", task="pay").text,
        do(researcher, "/admin/payments", task="pay").text,
        *(office.command("pay", *each).output for each in (["reconcile"], ["ledger", "--json"])),
        researcher.get("/admin/audit").text,
    ]
    assert (prolific.received, office.states) == ({winner.id: [37]}, ["paid", "paid"])
    # The bonus, and it with fees, alone or on top of the places.
    assert not re.search(r"£3?0\.(37|49|50)|: (37|3050)\b", "".join(shown))

    researcher.post("/admin/control/entry", entry="closed", wave="main")
    assert "£0.37" in researcher.get("/admin/payments").text
    assert office.states == ["paid"]


def test_a_page_left_open_acts_on_its_own_wave_and_names_who_is_flagged(make_office):
    pilot = make_office("link", wave="pilot")
    hasty = pilot.person(pilot.finish(teacher="idle"))
    researcher = Researcher(pilot.app)
    for page in "/admin/payments", "/admin/recruiting":
        forms = researcher.get(page).text.partition("<main")[2].split("<form")[1:]
        assert forms
        assert all('name="wave" value="pilot"' in form for form in forms)

    researcher = Researcher(make_office("link", wave="main").app)
    review = researcher.post("/admin/payments", task="pay", wave="pilot")
    assert re.search(rf"Flagged.*{hasty.pseudonym} Idle.*Make the sheet", words(review.text))
    assert review.request.method == "GET"
    researcher.post("/admin/payments", **hidden_fields(review))
    assert pilot.states == ["on sheet"]


def test_a_typo_in_a_list_keeps_what_was_typed_and_one_id_can_be_taken_off(make_office):
    office, ids = make_office("connect"), ["a" * 32, "b" * 32]
    researcher = Researcher(office.app)
    typo = researcher.post("/admin/recruiting/block", ids=f"{ids[0]}\noops")
    assert "Line 2" in typo.text
    assert f"{ids[0]}\noops</textarea>" in typo.text
    preview = researcher.post("/admin/recruiting/block", ids="\n".join(ids))
    assert ids[1] in words(preview.text)
    researcher.post("/admin/recruiting/block", **hidden_fields(preview))
    assert "Took 1 ID off" in researcher.post("/admin/recruiting/unblock", id=ids[0]).text
    assert office.visitor().open(f"/join?participantId={ids[0]}").kind == "consent"
    assert "repeater" in office.visitor().open(f"/join?participantId={ids[1]}").response.text


def test_the_page_offers_only_what_can_work(office, make_office):
    office.json("recruit", "stop", "--confirm")
    stopped = Researcher(office.app).get("/admin/recruiting").text
    assert ("Add places…" in stopped, "Pause…" in stopped, "Stop…" in stopped) == (
        True,
        False,
        False,
    )
    sona = Researcher(make_office("sona", folder="sona").app).get("/admin/recruiting").text
    assert ("Keep out" in stopped, "Keep out" in sona) == (True, False)


def test_a_persons_page_shows_the_code_that_they_got_and_a_search_finds_it(make_office):
    office = make_office("connect")
    finisher = office.finish("/join?participantId=C1")
    person, researcher = office.person(finisher), Researcher(office.app)
    office.visitor().join("/join?participantId=C2")
    code = re.search(r'id="completion-code">(\w+)<', finisher.response.text)[1]
    page = researcher.get(f"/admin/participants/{person.pseudonym}").text
    assert (code in page, person.completion_code in page) == (True, False)
    assert listed(researcher.post("/admin/participants", search=code)) == [person.pseudonym]


def test_a_persons_page_says_what_they_are_owed_unless_that_is_an_outcome(make_office):
    for blind, amount in (False, "£0.30"), (True, "hidden"):
        office = make_office("link", folder=f"blind-{blind}", blind=blind)
        name = office.person(office.finish()).pseudonym
        researcher = Researcher(office.app)
        page = researcher.get(f"/admin/participants/{name}").text
        assert f"Bonus {amount} owed" in words(page, "payments")
        assert "pay the £2.25 reward yourself" in words(researcher.get("/admin/payments").text)
