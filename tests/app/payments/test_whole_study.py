"""A study the size of the paper's, on a real server, from its draft to its last cent."""

import re

from app.bots.crowd import make_bots, send_bots
from app.config import Config
from app.lab import start_lab
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import PUBLIC_URL, Office

STUDY = """
recruiter = "prolific"
contact = "lab@dogs.example"
participants = 330
dogs = 1
max_steps = 10
quiz = []
survey = []
pay = { currency = "GBP", reward = 2.25, spending_cap = 1200 }
bonus = { per_dog = 0.25, per_step_saved = 0.03, floor = 0.07, cap = 0.33 }
texts = { consent = "../plain.md", instructions = "../plain.md", debrief = "../plain.md" }
"""


def test_330_people_are_recruited_approved_and_paid_to_the_cent(serve, prolific, tmp_path):
    (tmp_path / "plain.md").write_text("{{ bonus }}")
    server = serve(STUDY, environment=prolific.environment)
    office = Office(start_lab(Config(server.data_dir, None, PUBLIC_URL), server.study))
    office.json("recruit", "create", "--confirm")
    assert office.json("recruit", "publish", "--confirm")["cost"] == 330 * 300

    places = [prolific.take_place() for _ in range(330)]
    bots = make_bots(330, server.study, "optimal", seed=1, look_up=server.place_of)
    send_bots(bots, [server.url + link for _, link in places], at_once=20)
    promised = {}
    for (submission, _), bot in zip(places, bots, strict=True):
        prolific.follow_exit(submission, bot.last_page)
        promised[submission["participant"]] = [int(re.search(r"£0\.(\d\d)<", bot.last_page)[1])]
    assert prolific.count(r"GET .*/submissions/\w+/") == 330
    assert office.rows("SELECT count(*) FROM participants WHERE NOT is_test") == [(330,)]

    assert office.findings() == {"ready": 330}
    office.json("recruit", "approve", "--confirm")
    assert office.findings() == {"approved": 330}
    prolific.lag()
    prolific.fail(r"GET .*/submissions/", 429, times=3)
    paid = office.json("pay", "--confirm")
    assert office.json("pay", "--confirm")["payments"] == 0

    runs = office.rows("SELECT external_id, success, steps FROM identities NATURAL JOIN dogs")
    earned = {id: [min(33, 25 + 3 * (10 - steps)) if won else 7] for id, won, steps in runs}
    assert prolific.received == promised == earned
    assert len({cents for (cents,) in earned.values()}) >= 3
    assert prolific.rewards == dict.fromkeys(earned, 225)
    assert prolific.count(PAY_CALL) == 2
    ledger = office.json("pay", "ledger")
    assert ledger["sent"] == paid["amount"] == sum(cents for (cents,) in earned.values())
    assert ledger["spent"] == 500_000 - prolific.balance

    office.json("export", tmp_path / "export")
    exported = "".join(file.read_text() for file in (tmp_path / "export").rglob("*.*"))
    stored = b"".join(file.read_bytes() for file in server.data_dir.glob("pawlab.*"))
    audited = str(office.rows("SELECT * FROM audit_log"))
    assert prolific.TOKEN.encode() not in stored
    for secret in prolific.TOKEN, places[0][0]["entered_code"], *earned, *prolific.submissions:
        assert secret not in exported + server.log + audited
    office.lab.database.close()
