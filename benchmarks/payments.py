"""Reconciling, approving and paying, against a fake Prolific that takes a while to answer."""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from app.config import Config
from app.lab import start_lab
from app.payments import reconciling
from app.payments.prolific import submissions
from app.recruiters import id_lists, keep_out
from app.storage import assignment, identities, studies
from app.storage.identities import Arrival
from app.storage.tables.people import participants
from app.study.loading import build_study
from tests.support.prolific import FakeProlific
from tests.support.recruiting import PUBLIC_URL, SHORT_STUDY, Office, confirm

LISTED_IDS = 100_000


def add_finishers(office, people):
    lab, prolific = office.lab, office.prolific

    def add(connection):
        wave = studies.load_wave(connection, lab.study.wave)
        for _ in range(people):
            submission, _ = prolific.take_place()
            prolific.submit(submission, "NOCODE")
            who, session = submission["participant"], submission["id"]
            person = assignment.enrol(
                connection, lab.study, wave, token=who, device="desktop", is_test=False
            )
            identities.claim(
                connection, person.id, "prolific", lab.id_hash(who), Arrival(who, session)
            )
        connection.execute(participants.update().values(stage="complete"))

    lab.database.write(add)


def measure(name, prolific, work):
    calls, started = len(prolific.requests), time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    print(f"  {name:<28} {seconds:6.2f} s  {len(prolific.requests) - calls:6,} calls")


def run(people, delay, folder):
    (folder / "plain.md").write_text("{{ bonus }}")
    pay = {"currency": "GBP", "reward": 2.25, "spending_cap": 100_000}
    settings = SHORT_STUDY | {"recruiter": "prolific", "participants": people, "pay": pay}
    lab = start_lab(Config(folder / "data", None, PUBLIC_URL), build_study(settings, folder))
    with FakeProlific() as prolific:
        os.environ.update(prolific.environment)
        prolific.balance = 10**8
        office = Office(lab, prolific).publish()
        add_finishers(office, people)
        prolific.on_request = lambda line: time.sleep(delay)
        print(f"{people:,} participants, {delay * 1000:.0f} ms a call")
        measure("Reconcile", prolific, lambda: office.ask(submissions.report))
        measure("Approve", prolific, lambda: office.do(submissions.propose_approval))
        measure("Check and pay", prolific, office.pay)
        measure("Confirm that it arrived", prolific, lambda: office.ask(reconciling.reconcile))
        measure("Pay, with nothing due", prolific, office.pay)
        assert len(prolific.bonuses) == len(prolific.received) == people
        listed = "\n".join(prolific.new_id() for _ in range(LISTED_IDS)).encode()
        measure(
            f"Keep out {LISTED_IDS:,} IDs",
            prolific,
            lambda: confirm(keep_out.propose_adding(lab, id_lists.read_ids(listed, "prolific"))),
        )
    lab.database.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[330, 2000])
    parser.add_argument("--delay", type=float, default=0.05, help="seconds for each call")
    options = parser.parse_args()
    for people in options.people:
        with TemporaryDirectory() as folder:
            run(people, options.delay, Path(folder))
