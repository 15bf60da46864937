"""Reloads, second tabs and lost connections lose nothing and double nothing."""

import re

import pytest
from playwright.sync_api import Error, expect

from tests.support.walkthrough import Keyboard, Walkthrough

ELSEWHERE = "another tab or window"


@pytest.fixture
def page(open_page):
    return open_page(reduced_motion="reduce")


@pytest.fixture
def careless_page(browser):
    """A page whose scripts may fail."""
    with browser.new_context(reduced_motion="reduce") as context:
        yield context.new_page()


def screen(page):
    """The move and the scanner, as a screen reader has them."""
    page.locator("#task[data-phase=answering]").wait_for()
    return page.locator("#announcement, .scanner li").all_text_contents()


def feedbacks(walk):
    return [trial.feedback for trial in walk.trials]


class Line:
    """Stands between the page and the server, and can cut the socket at a chosen message."""

    def __init__(self, page):
        self.cut_at = None
        self.is_dead = False
        self.ends = ()
        page.route_web_socket(re.compile("socket.io"), self.splice)

    def splice(self, browser):
        server = browser.connect_to_server()
        self.ends = browser, server
        # In Socket.IO, 42 starts an event and 43 an acknowledgement.
        browser.on_message(lambda message: self.relay(message, server, "42", "feedback"))
        server.on_message(lambda message: self.relay(message, browser, "43", "acknowledgement"))

    def relay(self, message, onward, prefix, kind):
        if self.is_dead and message.startswith(prefix):
            return
        if self.cut_at == kind and message.startswith(prefix):
            self.cut_at = None
            self.cut()
        else:
            onward.send(message)

    def cut(self):
        self.ends[0].close()


def test_reload_back_and_reopening_show_the_same_move(gallery, page, open_page):
    walk = Walkthrough(page, gallery, Keyboard).reach_task(f"{gallery.test_link}&condition=q0.9")
    walk.answer(-0.5)
    walk.answer(0.3)
    before, address = screen(page), page.url

    page.reload()
    assert screen(page) == before
    page.get_by_role("link", name="Withdraw").click()
    page.go_back()
    assert screen(page) == before
    page.go_back()
    assert screen(page) == before
    page.context.close()
    elsewhere = open_page(reduced_motion="reduce")
    elsewhere.goto(address)
    assert screen(elsewhere) == before
    assert feedbacks(walk) == [-0.5, 0.3]


def test_a_second_tab_follows_the_first(start, page):
    first = start(hands=Keyboard, page=page)
    second = Walkthrough(first.page.context.new_page(), first.server, Keyboard)
    second.page.goto(first.page.url)
    second.wait_for_move()
    first.answer(0.4)
    expect(second.page.locator("#banner")).to_contain_text(ELSEWHERE)
    assert screen(second.page) == screen(first.page)
    second.answer(-0.2)
    expect(first.page.locator("#step-count")).to_contain_text("Step 3 ")
    assert feedbacks(first) == [0.4, -0.2]


def test_a_stale_page_in_another_browser_changes_nothing_and_catches_up(start, page):
    first = start(hands=Keyboard)
    second = Walkthrough(page, first.server, Keyboard)
    second.page.goto(first.page.url)
    second.wait_for_move()
    first.answer(0.4)
    first.answer(0.1)
    second.answer(-1)
    expect(second.page.locator("#banner")).to_contain_text(ELSEWHERE)
    assert screen(second.page) == screen(first.page)
    assert feedbacks(first) == [0.4, 0.1]


@pytest.mark.parametrize("lost", ["feedback", "acknowledgement"])
def test_a_cut_before_or_after_the_commit_loses_and_doubles_nothing(start, page, lost):
    line = Line(page)
    walk = start("brief", Keyboard, page)
    for feedback in (0.3, -0.2):
        line.cut_at = lost
        walk.answer(feedback)
        assert line.cut_at is None
    expect(page.locator("#outcome")).to_contain_text("After 2 steps")
    assert feedbacks(walk) == [0.3, -0.2]


def test_a_half_made_choice_survives_a_reconnection_which_is_counted(start, page):
    line = Line(page)
    walk = start(hands=Keyboard, page=page)
    walk.choose(0.7)
    with page.expect_response(lambda response: "reconnects" in (response.request.post_data or "")):
        line.cut()
    page.keyboard.press("Enter")
    expect(page.locator("#step-count")).to_contain_text("Step 2 ")
    assert (feedbacks(walk), walk.person.reconnects) == ([0.7], 1)


def test_an_answer_on_a_silently_dead_line_is_called_unsaved_and_survives_a_reload(start, page):
    line = Line(page)
    walk = start(hands=Keyboard, page=page)
    line.is_dead = True
    walk.choose(0.4)
    page.keyboard.press("Enter")
    expect(page.locator("#banner")).to_contain_text("not saved yet")
    line.is_dead = False
    page.reload()
    expect(page.locator("#step-count")).to_contain_text("Step 2 ")
    assert feedbacks(walk) == [0.4]


def test_an_answer_given_offline_survives_a_reload_that_fails(start, page):
    walk = start(hands=Keyboard, page=page)
    page.context.set_offline(True)
    expect(page.locator("#banner")).to_contain_text("Reconnecting")
    walk.choose(0.4)
    page.keyboard.press("Enter")
    expect(page.locator("#banner")).to_contain_text("not saved yet")
    with pytest.raises(Error, match="DISCONNECTED"):
        page.reload()
    page.wait_for_function("location.protocol === 'chrome-error:'")
    page.context.set_offline(False)
    page.reload()
    expect(page.locator("#step-count")).to_contain_text("Step 2 ")
    assert feedbacks(walk) == [0.4]


def test_a_reload_skips_no_result_and_repeats_none(start):
    walk = start("brief", Keyboard)
    for name in ("Biscuit", "Pepper"):
        walk.train_dog("praise")
        walk.page.reload()
        expect(walk.page.locator("#caption")).to_have_text(f"{name} is out of steps.")
        walk.leave_outcome()
        walk.page.reload()
        expect(walk.page.locator("#give, [name=q_strategy]")).to_be_visible()


@pytest.mark.parametrize("file", ["participant/task.js", "feedback/task.js", "socket.io.esm"])
def test_a_script_that_fails_to_load_says_so(start, careless_page, file):
    page = careless_page
    start(page=page)
    page.route(re.compile(file), lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("did not load")).to_be_visible()


def test_a_browser_that_cannot_run_the_task_is_told_before_consent(gallery, careless_page):
    page = careless_page
    agree = page.get_by_role("button", name="I agree")
    page.goto(gallery.link)
    expect(page.locator(".welcome svg")).to_be_visible()
    assert page.get_by_role("alert").inner_text() == ""
    page.route(
        re.compile("feedback/task.js"),
        lambda route: route.fulfill(content_type="text/javascript", body="syntax of the future"),
    )
    page.reload()
    expect(page.get_by_text("did not load")).to_be_visible()
    expect(agree).to_be_hidden()
    page.add_init_script("CSS.supports = () => false")
    page.reload()
    expect(page.get_by_text("too old")).to_be_visible()
    expect(agree).to_be_hidden()


def test_a_fault_in_the_researchers_code_leads_on_to_the_last_page(start, gallery):
    walk = start("own", Keyboard)
    walk.answer(0.1)
    (gallery.folder / "fail").touch()
    try:
        walk.page.locator("#nothing").click()
        expect(walk.page.locator("[data-ending=error]")).to_be_visible()
    finally:
        (gallery.folder / "fail").unlink()
    expect(walk.page.locator("#completion-code")).to_have_text(walk.person.completion_code)


def test_the_task_works_where_websockets_are_blocked(start, page):
    page.route_web_socket(re.compile("socket.io"), lambda socket: socket.close())
    walk = start(hands=Keyboard, page=page)
    walk.answer(0.5)
    assert feedbacks(walk) == [0.5]


def test_the_page_says_that_the_server_is_away_and_carries_on_when_it_is_back(serve, page):
    server = serve("dogs = 1\nmax_steps = 1\nquiz = []\nsurvey = []")
    walk = Walkthrough(page, server, Keyboard).reach_task(server.link)
    banner = page.locator("#banner")

    server.kill()
    expect(banner).to_contain_text("Reconnecting")
    walk.choose(0.6)
    page.keyboard.press("Enter")
    server.start()
    expect(banner).to_have_text("Connected again.")
    expect(page.locator("#outcome")).to_be_visible()

    page.context.set_offline(True)
    expect(banner).to_contain_text("Reconnecting")
    page.locator("#onward").click()
    page.context.set_offline(False)
    expect(page.locator("#completion-code")).to_have_text(walk.person.completion_code)
    assert feedbacks(walk) == [0.6]
