"""The dashboard on a big study: how fast each page is, and what it costs participants."""

import argparse
import json
import time
from contextlib import ExitStack, closing
from statistics import median

import gevent
import httpx
from sqlalchemy import Text, func, literal, select

from app.admin.demo.past import add_past
from app.admin.downloads import jobs
from app.storage.tables.people import identities, participants
from app.storage.tables.responses import dogs, quiz_answers, survey_answers, trials
from app.study.rendering import pages
from benchmarks.clients import Browser, PawlabPlayer, WebSocket, consent_form
from benchmarks.load import pawlab_server, percentile, play
from tests.support.dashboard import PASSWORD, csrf_token, finisher, invite, lab_of, rows, ticket
from tests.support.postgres import Postgres

ORIGINALS = 250
PAGE_TARGET_MS = 200
STEP_TARGET_MS = 100
REPEATS = 5
# Longer than the paper's 40 steps, so that 10,000 people take a million.
STUDY = "max_steps = 75\n[bonus]\nper_dog = 0.25"


def fill(lab, people):
    """Simulate a few hundred participants, and copy them until there are enough."""
    add_past(lab, ORIGINALS)
    unique = ("pseudonym", "token", "id_hash", "external_id")
    numbered = ("id", "participant_id", "assignment_order")

    def copy(connection):
        for shift in range(ORIGINALS, people, ORIGINALS):
            for table in (participants, identities, trials, dogs, quiz_answers, survey_answers):
                changes = dict.fromkeys(numbered, shift) | dict.fromkeys(
                    unique, literal(str(shift), Text)
                )
                columns = [c + changes[c.name] if c.name in changes else c for c in table.c]
                originals = select(*columns).where(table.c[0] <= ORIGINALS)
                connection.execute(table.insert().from_select(table.c, originals))
        if not lab.database.is_sqlite:
            connection.execute(select(func.setval("participants_id_seq", people + ORIGINALS)))
            connection.exec_driver_sql("ANALYZE")

    lab.database.write(copy)


def milliseconds(client, path):
    return 1000 * client.get(f"/admin{path}").raise_for_status().elapsed.total_seconds()


def time_pages(client, lab):
    person = f"/participants/{finisher(lab).pseudonym}"
    form = {"csrf_token": csrf_token(client.get("/admin/audit").text), "wave": lab.study.wave}
    found = client.post(
        "/admin/participants", data=form | {"search": "simulated-0012"}, follow_redirects=True
    )
    lists = (
        "",
        "?page=150",
        "?sort=-successes",
        "?flag=any&sort=time",
        f"?{found.url.query.decode()}",
    )
    paths = [
        *("", *(f"/participants{query}" for query in lists)),
        *(person, f"{person}/dogs", f"{person}/dogs/1", f"{person}/erase"),
        *("/control", "/screens", "/recruiting", "/payments", "/data", "/purge", "/audit"),
    ]
    # With entry closed, the purge page adds up what is owed.
    client.post("/admin/control/entry", data=form | {"entry": "closed"})
    print(f"{'Page':52} first   median  (target: under {PAGE_TARGET_MS} ms)")
    for path in paths:
        first = milliseconds(client, path)
        # The first overview starts the process that works out baselines, which runs only once.
        while not path and "calculating" in client.get("/admin").text:
            time.sleep(0.2)
        usual = median(milliseconds(client, path) for _ in range(REPEATS))
        verdict = "" if usual < PAGE_TARGET_MS else "  MISSED"
        print(f"  /admin{path:42} {first:5.0f} ms {usual:5.0f} ms{verdict}")
    client.post("/admin/control/entry", data=form | {"entry": "open"})


def join(server, count):
    quiz = pages(server.study, "as").quiz
    answers = {f"q_{each.id}": each.options.index(each.answer) for each in quiz}
    for _ in range(count):
        with closing(Browser(server.port)) as browser:
            browser.visit("/join", consent_form(browser.visit("/join")))
            browser.visit(browser.path, {"stage": "instructions"})
            browser.visit(browser.path, answers | {"stage": "quiz"})
            yield browser.path.rpartition("/")[2]


def watch(port, auth, updates):
    with closing(WebSocket(port, "/socket.io/?EIO=4&transport=websocket")) as line:
        line.receive()
        line.send(f"40/admin,{json.dumps(auth)}".encode())
        while frame := line.receive():
            if frame == b"2":
                line.send(b"3")
            updates.extend([frame] * frame.startswith(b"42/admin"))


def time_steps(server, client, lab, players, seconds):
    groups = [list(join(server, players)) for _ in range(2)]

    def step_times():
        crowd = [PawlabPlayer(server.port, token) for token in groups.pop()]
        return play(crowd, seconds, interval=1)

    print(
        f"\n{players} people, each taking a step a second (target: p99 under {STEP_TARGET_MS} ms)"
    )
    print(f"  alone                          {step_times()}")
    page, updates = client.get("/admin").text, []
    auth = {"ticket": ticket(page), "view": "overview"}
    watcher = gevent.spawn(watch, server.port, auth, updates)
    client.post("/admin/data", data={"csrf_token": csrf_token(page), "kind": "export"})
    measured = step_times()
    watcher.kill()
    job = jobs.latest(lab.config)["export"]
    jobs.discard_all(lab.config)
    if job.state == "failed" or not updates:
        raise RuntimeError(f"Nothing was measured: {len(updates)} updates; export: {job.message}")
    verdict = "" if percentile(measured.latencies, 99) < STEP_TARGET_MS else "  MISSED"
    print(f"  with an overview and an export {measured}{verdict}")
    print(f"  The overview was sent {len(updates)} times. At the end the export was {job.state}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--players", type=int, default=100)
    # Three dogs take at least 12 steps, so nobody runs out.
    parser.add_argument("--seconds", type=int, default=10, choices=range(1, 12), metavar="1..11")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if options.postgresql else None
        server = stack.enter_context(pawlab_server(STUDY, url))
        lab = lab_of(server)
        stack.callback(lab.database.close)
        fill(lab, options.people)
        [(people,)], [(steps,)] = (
            rows(lab, f"SELECT count(*) FROM {t}") for t in (participants, trials)
        )
        print(f"{people:,} simulated participants and {steps:,} trials\n")
        client = stack.enter_context(httpx.Client(base_url=server.url, trust_env=False, timeout=60))
        link = invite(lab)
        form = {"password": PASSWORD, "again": PASSWORD}
        client.post(link, data=form | {"csrf_token": csrf_token(client.get(link).text)})
        time_pages(client, lab)
        time_steps(server, client, lab, options.players, options.seconds)


if __name__ == "__main__":
    main()
