"""Random histories of a study on Prolific, against a plain account of what each person is due."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import pytest

from app.backup import back_up, restore_backup
from app.config import Config
from app.payments import adjusting, paying, reconciling
from app.payments.prolific import submissions, watching
from app.recruiters.prolific.api import Api
from app.storage import people
from teaching.errors import InputError
from teaching.progress import quietly
from tests.support.dashboard import Researcher, words
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import confirm

REWARD, BONUS, PART = 225, 30, 80
STEPS = 35
MOVES = {
    "start": 4,
    "finish": 5,
    "fail": 1,
    "drop_out": 3,
    "add_part": 3,
    "approve": 2,
    "pay": 4,
    "lose_reply": 2,
    "lose_money": 1,
    "kill": 2,
    "let_time_pass": 3,
    "release": 2,
    "back_up": 1,
    "restore": 1,
    "erase": 1,
    "purge": 1,
}


class Killed(BaseException):
    pass


@dataclass
class Known:
    """What the live database has been told of one person. A restore takes it back."""

    recruit: object
    finished: bool = False
    part: int = 0
    erased: bool = False


class History:
    def __init__(self, make_office, wait, monkeypatch, folder, seed):
        self.make_office, self.wait, self.monkeypatch = make_office, wait, monkeypatch
        self.folder, self.rng = folder, Random(seed)
        self.known, self.checked, self.saved, self.restores = {}, watching.Checks(), None, 0
        self.due = Counter()
        """By ID. What was earned in time that a restore lost is still due."""
        self.open_office("data").publish()
        self.prolific = self.office.prolific
        for _ in range(5):
            self.start()

    def open_office(self, folder):
        pay = {"currency": "GBP", "reward": 2.25, "spending_cap": 1000}
        self.office = self.make_office("prolific", folder=folder, participants=50, pay=pay)
        self.researcher = Researcher(self.office.app)
        return self.office

    def someone(self, test):
        chosen = [each for each in self.known.values() if not each.erased and test(each)]
        return self.rng.choice(chosen) if chosen else None

    def attempt(self, propose, *arguments):
        with suppress(InputError):
            proposal = self.office.ask(propose, *arguments)
            return proposal.carry_out and confirm(proposal)

    # What participants do

    def start(self):
        recruit = self.office.starter()
        self.known[recruit.id] = Known(recruit)

    def finish(self, end=None):
        if not (person := self.someone(lambda each: not each.finished)):
            return
        visitor = self.office.visitor().open(f"/p/{person.recruit.visitor.token}")
        page = (end or self.office.train)(visitor).response.text
        person.finished, self.due[person.recruit.id] = True, REWARD + BONUS
        if person.recruit.submission["status"] == "ACTIVE" and "app.prolific.com" in page:
            self.prolific.follow_exit(person.recruit.submission, page)

    def fail(self):
        def end_in_an_error(visitor):
            id = self.office.person(visitor).id
            self.office.lab.database.write(lambda db: people.depart(db, id, "error"))
            return visitor.reload()

        self.finish(end_in_an_error)

    def drop_out(self):
        if person := self.someone(lambda each: each.recruit.submission["status"] == "ACTIVE"):
            person.recruit.submission["status"] = self.rng.choice(["RETURNED", "TIMED-OUT"])

    # What the researcher does, and what befalls it

    def add_part(self):
        person = self.someone(lambda each: not (each.finished or each.part))
        if person and self.attempt(adjusting.propose_part_payment, person.recruit.id, "0.80"):
            person.part = PART
            self.due[person.recruit.id] = max(self.due[person.recruit.id], PART)

    def approve(self):
        self.attempt(submissions.propose_approval)

    def pay(self):
        if self.prolific.shown > len(self.prolific.bonuses):
            self.prolific.lag()
        self.attempt(paying.propose_payment)

    def lose_reply(self):
        status = self.rng.choice([None, 504, 400])
        self.prolific.fail(PAY_CALL, status, acts=status != 400 and self.rng.random() < 0.5)
        self.pay()
        self.prolific.faults.clear()

    def lose_money(self):
        self.prolific.losing = True
        self.pay()
        self.prolific.losing = False

    def kill(self):
        pay, pays_first = Api.pay_bonuses, self.rng.random() < 0.5

        def die(api, quote):
            if pays_first:
                pay(api, quote)
            raise Killed

        with self.monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(Api, "pay_bonuses", die)
            self.pay()

    def let_time_pass(self, hours=None):
        self.prolific.catch_up()
        self.wait(hours=hours or self.rng.choice([2, 25]))
        self.researcher = Researcher(self.office.app)
        watching.check_due_waves(self.office.lab, self.checked)

    def release(self):
        """The rashest thing that a researcher can say."""
        self.attempt(reconciling.propose_unpaid, [])

    def back_up(self):
        file = self.folder / f"backup-{self.rng.random()}.zip"
        back_up(self.office.lab.database, self.office.lab.secret, file, quietly)
        self.saved = file, {id: replace(each) for id, each in self.known.items()}

    def restore(self):
        if not self.saved:
            return
        self.restores += 1
        file, known = self.saved
        restore_backup(file, Config(self.folder / f"restored-{self.restores}"), quietly)
        self.known, self.checked = (
            {id: replace(each) for id, each in known.items()},
            watching.Checks(),
        )
        self.open_office(f"restored-{self.restores}")

    def erase(self):
        if person := self.someone(lambda each: True):
            name = person.recruit.pseudonym
            page = f"/admin/participants/{name}/erase"
            assert self.researcher.post(page, confirm=name, regardless="on").status_code == 200
            person.erased = True

    def purge(self):
        entry = {"wave": self.office.study.wave}
        self.researcher.post("/admin/control/entry", entry="closed", **entry)
        if self.researcher.post("/admin/purge", confirm="purge").status_code == 200:
            assert self.on_the_page() == {}
        self.researcher.post("/admin/control/entry", entry="open", **entry)

    # What must hold

    def receipts(self, id):
        return sum(self.prolific.received.get(id, ())) + self.prolific.rewards[id]

    def on_the_page(self):
        """What the Payments page shows as unsettled, by pseudonym."""
        text = words(self.researcher.get("/admin/payments").text)
        unsettled = Counter()
        for name, amount in re.findall(r"(p-\w+) [\w ]+ £([\d.]+) (?:owed|sen|unknown)", text):
            unsettled[name] += round(float(amount) * 100)
        return unsettled

    def unpaid(self, person):
        """Without a reward that Prolific holds for them, which approving pays."""
        due = REWARD + BONUS if person.finished else person.part
        status = person.recruit.submission["status"]
        held = REWARD if status == "AWAITING REVIEW" else 0
        return due - held - self.receipts(person.recruit.id)

    def check_receipts(self):
        for id in {*self.prolific.received, *self.prolific.rewards}:
            assert self.receipts(id) <= self.due[id]

    def check_the_page(self):
        shown = self.on_the_page()
        for person in (each for each in self.known.values() if not each.erased):
            assert self.unpaid(person) <= shown[person.recruit.pseudonym]

    def check_the_audit_log(self):
        entries = self.office.rows(
            "SELECT outcome, detail FROM audit_log WHERE action IN ('pay', 'found paid')"
        )
        sums = [re.search(r"£([\d.]+)", text)[1] for outcome, text in entries if outcome == "done"]
        logged = sum(round(float(each) * 100) for each in sums)
        paid = sum(cents for _, cents in self.prolific.bonuses)
        # A restore loses entries, and with them the people who came after its backup.
        assert logged <= paid if self.restores else logged == paid

    def settle(self):
        for _ in range(2):
            self.let_time_pass(25)
            self.office.ask(reconciling.reconcile)
            self.let_time_pass(2)
            self.release()
            self.approve()
            self.pay()
        self.let_time_pass(2)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 22])
def test_nobody_gets_too_much_and_every_debt_and_payment_is_on_record(
    make_office, wait, monkeypatch, tmp_path, seed
):
    history = History(make_office, wait, monkeypatch, tmp_path, seed)
    # Half the histories have no restore, and so must account for every cent.
    moves = {move: weight for move, weight in MOVES.items() if move != "restore" or seed % 2}
    for move in history.rng.choices(list(moves), list(moves.values()), k=STEPS):
        print(move)
        getattr(history, move)()
        history.check_receipts()
        if move == "let_time_pass":
            history.check_the_page()

    history.settle()
    history.check_receipts()
    history.check_the_page()
    assert history.prolific.bonuses
    history.check_the_audit_log()
    if not history.restores:
        finishers = [each for each in history.known.values() if each.finished and not each.erased]
        assert {history.receipts(each.recruit.id) for each in finishers} == {REWARD + BONUS}
