"""The taxi template in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_violations
from tests.support.dashboard import sign_in
from tests.support.servers import Server
from tests.support.taxi import exact_actions, taxi_template

QUIZ = ("has learned what works", "As few as", "for the other stop", "sees it fail", "I get into")
NEEDS = {"literal": "and also actions that fail", "cooperative": "Only actions that work"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taxi")
    with Server(folder, taxi_template(folder)) as server:
        yield server


def reach_task(page, server, learner):
    page.goto(f"{server.test_link}&condition={learner}")
    page.locator("main form button").first.press("Enter")
    expect(page.locator("[data-figure=mind] .taxi-card")).to_have_count(6)
    page.locator("main form button").first.press("Enter")
    for words in (*QUIZ, NEEDS[learner]):
        page.get_by_label(words).press("Space")
    page.locator("main form [type=submit]").press("Enter")


def button_for(page, action, step):
    page.wait_for_selector(f"#task[data-phase=answering][data-step='{step}']")
    return page.locator(f"#controls [data-action='{action}']")


def buttons_asked_for(page):
    """By the side of its picture on which each yellow card has its frame."""
    frames = page.locator("#scene [data-state=here] .taxi-situation [stroke='#1660d0']")
    places = frames.evaluate_all("all => all.map((it) => it.parentNode.getAttribute('transform'))")
    return {"pickup(P,L1)" if "200" in place else "pickup(P,L0)" for place in places}


def test_a_mouse_and_a_finger_show_failures_and_a_reload_keeps_the_cards(server, open_page):
    page = open_page(**PHONE, reduced_motion="reduce")
    reach_task(page, server, "literal")
    for step, action in enumerate(exact_actions("literal"), 1):
        button = button_for(page, action, step)
        if step == 6:
            page.reload()
            expect(page.locator("#caption")).to_have_text(
                "A useful failure! The taxi is not at the café."
            )
            cards = page.locator("#scene .taxi-answer")
            expect(cards).to_have_text(
                ["Not sure", "Not sure", "It fails", "Show me!", "Not sure", "Not sure"]
            )
            expect(page.locator("#controls")).to_be_in_viewport(ratio=1)
            assert accessibility_violations(page) == []
        if action.startswith("pickup"):
            assert action in buttons_asked_for(page)
        button.click() if step % 2 else button.tap()
    expect(page.locator("#verdict")).to_have_text("You taught it in 27 steps.")
    expect(page.locator("#scene [data-state=known]")).to_have_count(6)


def test_the_keyboard_alone_gives_a_lesson_and_its_replay_has_a_shortest_one(server, page):
    sizes, network = [], page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    reach_task(page, server, "cooperative")
    for step, action in enumerate(["up", "down", *exact_actions("cooperative")], 1):
        page.keyboard.press(button_for(page, action, step).get_attribute("aria-keyshortcuts"))
    expect(page.locator("#verdict")).to_have_text("You taught it in 17 steps.")
    assert 30_000 < sum(sizes) < 100_000

    [(person,)] = server.rows("SELECT pseudonym FROM participants WHERE condition = 'cooperative'")
    sign_in(page, server)
    page.goto(f"{server.url}/admin/participants/{person}/rounds")
    expect(page.locator("figcaption")).to_have_text(
        ["This lesson: 17 steps", "A shortest lesson: 15 steps"]
    )
    expect(page.locator(".route .wasted")).to_have_count(1)
    assert accessibility_violations(page) == []
