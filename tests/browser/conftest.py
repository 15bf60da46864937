import re

import httpx
import pytest

from tests.support.browser import watched_pages
from tests.support.servers import Server
from tests.support.walkthrough import Mouse, Walkthrough

# Every update also fades the other tiles, so a preview has to cover the whole scanner.
FORGETFUL = """
import os
from teaching.feedback.learners import Learner, exact

class Forgetful(Learner):
    def newborn(self, garden):
        return [[exact(0)] * len(garden.actions) for _ in garden.tiles]

    def learn(self, mind, move, feedback):
        assert not os.path.exists(FAIL)
        faded = [[value * (1 - abs(exact(feedback)) / 2) for value in row] for row in mind]
        faded[move.tile][move.action] += exact(feedback)
        return faded

    def values(self, mind):
        return mind
"""

GALLERY = r"""
dogs = 2
quiz = []
contact = "lab@example.org"
conditions = [
    { name = "q0", learner = { kind = "q-learning", gamma = 0 } },
    { name = "q0.1", learner = { kind = "q-learning", gamma = 0.1 } },
    { name = "q0.45", learner = { kind = "q-learning", gamma = 0.45 } },
    { name = "q0.9" },
    { name = "as", learner = { kind = "action-signaling" } },
    { name = "own", learner = { kind = "python", file = "forgetful.py", name = "Forgetful" } },
    { name = "grid", garden = { drawing = "v> v #\n> > H\nS^ * .", slip = 0.5 }, epsilon = 0.5 },
    { name = "long", garden = { tiles = 30, start = 15 } },
    { name = "squirrels", epsilon = 1 },
    { name = "brief", max_steps = 2 },
    { name = "after", scanner = "after" },
    { name = "hidden", scanner = "hidden" },
    { name = "buttons", control = "buttons" },
    { name = "buttons-after", control = "buttons", scanner = "after" },
    { name = "buttons-hidden", control = "buttons", scanner = "hidden" },
]
"""


@pytest.fixture(scope="session")
def gallery(tmp_path_factory):
    """One server with a condition for each learner, garden and display, and no quiz."""
    folder = tmp_path_factory.mktemp("gallery")
    (folder / "forgetful.py").write_text(FORGETFUL.replace("FAIL", repr(str(folder / "fail"))))
    with Server(folder, GALLERY) as server:
        yield server


@pytest.fixture(scope="session")
def short_study(tmp_path_factory):
    """Every page of the paper's study, with one dog and two tiles."""
    with Server(tmp_path_factory.mktemp("short"), "dogs = 1\n[garden]\ntiles = 2") as server:
        yield server


def enrol(link):
    """Pass the pages before the task without a browser, and return the participant's address."""
    with httpx.Client(follow_redirects=True, trust_env=False, verify=False, timeout=60) as client:
        page = client.get(link)
        for _ in ("consent", "instructions"):
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text))
            page = client.post(page.url, data=hidden | {"decision": "agree"})
        return str(page.url)


@pytest.fixture(scope="module")
def shared_page(browser):
    """One page for each kind of window, since a new profile costs more than most tests."""
    pages = {}
    with watched_pages(browser) as open_page:

        def shared_page(**options):
            if str(options) not in pages:
                # With no graphics card, drawing the dog's walk is costly too.
                pages[str(options)] = open_page(reduced_motion="reduce", **options)
            return pages[str(options)]

        yield shared_page


@pytest.fixture
def start(gallery, shared_page):
    """`start("as")` is a participant facing their first move in that condition of the gallery.

    A test that changes its page's network, tabs or clock brings its own `page`.
    """

    def start(condition="q0.9", hands=Mouse, page=None, **options):
        page = page or shared_page(**options)
        page.goto(enrol(f"{gallery.test_link}&condition={condition}"))
        walk = Walkthrough(page, gallery, hands)
        walk.wait_for_move()
        return walk

    return start
