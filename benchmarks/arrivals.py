"""A launch burst, from the link to the first move: `python -m benchmarks.arrivals`.

Each simulated arrival has an empty cache, fetches every script and style that its pages need,
and answers each form either at once or after five seconds. A person takes far longer.
"""

import re
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from itertools import product
from urllib.parse import urljoin

import click
import gevent

from app.study.rendering import pages
from benchmarks.clients import Browser, PawlabPlayer, consent_form
from benchmarks.load import pawlab_server, percentile
from tests.support.postgres import Postgres

REFERENCE = re.compile(r"""(?:src=|href=|from |import )["']([./][^"']+\.(?:js|css|svg))["']""")


def forms(server, consent_page):
    """Each page that an arrival is to reach, and the form that leads there."""
    quiz = pages(server.study, "q0").quiz
    answers = {f"q_{question.id}": question.options.index(question.answer) for question in quiz}
    return {
        "instructions": consent_form(consent_page),
        "quiz": {"stage": "instructions"},
        "task": {"stage": "quiz", "attempts": 0, **answers},
    }


def files_by_page(server):
    """Walk the study once to learn which files each page is the first to need."""
    seen = set()

    def needs(path, content):
        for reference in REFERENCE.findall(content.decode()):
            if (file := urljoin(path, reference)) not in seen:
                seen.add(file)
                yield file
                yield from needs(file, fetcher.visit(file))

    with closing(Browser(server.port)) as browser, closing(Browser(server.port)) as fetcher:
        page = browser.visit("/join")
        files = {"consent": list(needs("/join", page))}
        onward = forms(server, page)
        for name, form in onward.items():
            files[name] = list(needs("/", browser.visit(browser.path, form)))
    return files, onward


def burst(server, people, seconds, reading):
    files, onward = files_by_page(server)
    waits, players = defaultdict(list), []

    @contextmanager
    def timed(name):
        started = time.perf_counter()
        yield
        waits[name].append(time.perf_counter() - started)

    def load(browser, name, path, form=None):
        with timed(name):
            page = browser.visit(path, form, compressed=name != "consent")
            path = browser.path
            for file in files[name]:
                browser.visit(file, compressed=True)
        return path, page

    def arrive():
        with closing(Browser(server.port)) as browser:
            path, page = load(browser, "consent", "/join")
            for name, form in (onward | {"instructions": consent_form(page)}).items():
                gevent.sleep(reading)
                path, _ = load(browser, name, path, form)
        with timed("first move"):
            players.append(PawlabPlayer(server.port, path.rpartition("/")[2]))

    before = sum(server.worker.cpu_times()[:2])
    arrivals = [gevent.spawn_later(seconds * place / people, arrive) for place in range(people)]
    gevent.joinall(arrivals)
    cpu = 1000 * (sum(server.worker.cpu_times()[:2]) - before) / people
    for player in players:
        player.websocket.close()
    print(f"  {len(players)} of {people} reached their first move, at {cpu:.1f} ms of CPU each")
    for name, times in waits.items():
        print(
            f"  {name:<13} with {len(files.get(name, ())):2} files: median "
            f"{percentile(times, 50):6.1f} ms, p99 {percentile(times, 99):6.1f} ms"
        )


@click.command()
@click.option("--people", type=click.IntRange(1, 1400), default=500)
@click.option("--seconds", type=click.IntRange(1, 60), default=5)
def main(people, seconds):
    with Postgres() as postgres:
        for name, reading in product(("SQLite", "PostgreSQL"), (5, 0)):
            print(f"{name}: {people} arrivals in {seconds} s, with {reading} s on each page")
            url = postgres.new_database() if name == "PostgreSQL" else None
            with pawlab_server(f"participants = {people + 1}", url) as server:
                burst(server, people, seconds, reading)


if __name__ == "__main__":
    main()
