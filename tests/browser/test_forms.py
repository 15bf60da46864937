"""Back, reloads and mistakes on the pages round the task."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_violations
from tests.support.servers import Server
from tests.support.visitor import Visitor
from tests.support.walkthrough import Walkthrough

STUDY = """
dogs = 1
max_steps = 1
survey = [{ id = "how", prompt = "How?", kind = "text", required = true }]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("forms"), STUDY) as server:
        yield server


def press(page, name):
    with page.expect_navigation():
        page.get_by_text(name, exact=True).click()


def pass_quiz(server, visitor):
    right = {f"q_{q.id}": str(q.options.index(q.answer)) for q in server.study.quiz}
    return visitor.submit(**right)


def test_agreeing_again_after_back_or_a_reload_needs_no_cookie_to_be_the_same_run(server, page):
    page.goto(server.link)
    press(page, "I agree to take part")
    address = page.url
    for reloads in (False, True):
        page.context.clear_cookies()
        page.go_back()
        if reloads:
            page.reload()
        press(page, "I agree to take part")
        assert page.url == address


def test_a_failed_quiz_opens_at_its_mistakes_and_unsent_answers_outlast_a_reload(server, page):
    page.goto(str(Visitor(server.url).join().submit().response.url))
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").first.check()
    for _ in range(2):
        press(page, "Check my answers")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.get_by_role("alert")).to_be_focused()
        page.get_by_role("alert").get_by_role("link").last.click()
    changed = page.locator("fieldset").first.get_by_role("radio").last
    changed.check()
    page.reload()
    expect(changed).to_be_checked()


@pytest.mark.parametrize("storage", ["allowed", "blocked"])
def test_a_typed_answer_outlasts_an_error_and_a_look_at_withdraw(server, page, storage):
    if storage == "blocked":
        page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() {throw 1}})")
    visitor = pass_quiz(server, Visitor(server.url).join().submit())
    with visitor.socket() as socket:
        socket.finish()
    page.goto(str(visitor.response.url))
    box = page.get_by_role("textbox")
    box.fill(" ")
    press(page, "Finish the study")
    expect(page.get_by_role("alert")).to_be_visible()
    box.fill("With patience")
    for leave in (page.go_back, lambda: press(page, "Go back to the study")):
        press(page, "Withdraw")
        expect(page.locator("#pay")).to_contain_text("completion code")
        leave()
        expect(box).to_have_value("With patience")


def test_a_rating_follows_the_result_and_its_slider_starts_unset(serve, open_page):
    server = serve("""dogs = 2\nmax_steps = 1\nquiz = []
        [[ratings]]\nid = "a"\nprompt = "Well?"\nkind = "slider"\nrequired = true
        [[ratings]]\nid = "b"\nprompt = "It was"\nkind = "matrix"\nrows = { fun = "Fun" }""")
    page = open_page(**PHONE, reduced_motion="reduce")
    page.goto(str(Visitor(server.url).reach_task().response.url))
    walk, slider = Walkthrough(page, server), page.get_by_role("slider", name="Well?")
    for use in (slider.tap, lambda: slider.press("ArrowLeft")):
        walk.wait_for_move()
        walk.answer(None)
        page.reload()
        with page.expect_navigation(url=lambda address: "result" not in address):
            page.locator("#onward").click()
        expect(slider).to_have_attribute("aria-valuetext", "Click or tap the line to answer")
        assert not page.evaluate("document.forms[0].checkValidity()")
        assert accessibility_violations(page) == []
        use()
        page.reload()
        expect(page.locator(".rating .value")).to_have_text(re.compile(r"^\d+$"))
        press(page, "Continue")
    assert server.rows("SELECT round, answer FROM ratings ORDER BY 1") == [(1, "50"), (2, "49")]


def test_a_page_that_is_being_read_keeps_its_place(server, page):
    page.clock.install()
    page.goto(str(Visitor(server.url).join().response.url))
    with page.expect_response("**/reading") as beat:
        page.clock.run_for(61_000)
    assert beat.value.status == 204
