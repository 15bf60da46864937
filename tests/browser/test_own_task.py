"""The own-task template in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_violations
from tests.support.own_task import own_task, teach_every_robot
from tests.support.servers import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    with Server(folder, own_task(folder).read_text()) as server:
        yield server


def test_a_phone_shows_the_robots_doubt_and_a_reload_keeps_it(server, open_page):
    page = open_page(**PHONE)
    page.goto(f"{server.test_link}&condition=doubt-shown")
    for _ in ("consent", "instructions"):
        page.locator("main form button").first.tap()
    page.locator("[data-phase=answering] .cards button").first.tap()
    expect(page.locator(".unsure")).to_have_count(11)
    page.reload()
    expect(page.locator(".unsure")).to_have_count(11)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert accessibility_violations(page) == []


def test_the_keyboard_alone_teaches_every_robot_with_two_cards(server, page):
    page.goto(f"{server.test_link}&condition=doubt-hidden")
    teach_every_robot(page)
    token = page.url.split("/")[4].partition("?")[0]
    theirs = "SELECT steps FROM dogs JOIN participants ON id = participant_id WHERE token = :token"
    assert server.rows(theirs, token=token) == [(2,)] * 3
