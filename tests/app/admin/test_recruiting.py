"""The Recruiting and Payments pages."""

import io
import re

from app.factory import create_app
from tests.support.dashboard import Researcher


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
