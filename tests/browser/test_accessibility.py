import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAPTOP, PHONE, accessibility_violations
from tests.support.walkthrough import Keyboard, Walkthrough


def audit(page):
    assert accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    expect(page.get_by_role("contentinfo")).to_contain_text("Contact:")


def audit_wide_too(page):
    page.set_viewport_size(LAPTOP["viewport"])
    audit(page)
    page.set_viewport_size(PHONE["viewport"])
    audit(page)


def test_no_page_of_the_study_breaks_wcag(short_study, open_page):
    page = open_page(viewport=PHONE["viewport"], reduced_motion="reduce")
    walk = Walkthrough(page, short_study)
    page.goto(short_study.link)
    audit(page)
    walk.consent()
    expect(page.locator(".figure:empty")).to_have_count(0)
    audit_wide_too(page)
    walk.read_instructions()
    walk.take_quiz(wrong=["goal", "door"])
    walk.take_quiz(wrong=["goal"])
    page.get_by_text("Read the instructions again").click()
    page.get_by_text("I would rather stop here").click()
    expect(page.get_by_role("alert")).to_contain_text("1 answer needs another look")
    audit(page)
    walk.take_quiz()
    expect(page.locator("#nothing")).to_be_enabled()
    page.get_by_role("slider").press("Enter")
    audit(page)
    walk.choose(-0.5)
    audit_wide_too(page)
    walk.train_dog()
    audit(page)
    walk.leave_outcome()
    page.locator("[name=q_symmetry]").first.check()
    page.locator("[name=q_strategy]").fill(" ")
    walk.submit("Finish the study")
    expect(page.get_by_role("alert")).to_contain_text("Question 2")
    audit(page)
    walk.take_survey()
    audit(page)


def test_no_way_out_breaks_wcag(serve, open_page):
    server = serve("desktop_only = true")
    page = open_page(**PHONE)
    walk = Walkthrough(page, server)
    for address in ("/join?test=wrong", "/p/nobody"):
        page.goto(server.url + address)
        audit(page)
    page.goto(server.link)
    expect(page.get_by_text("needs a desktop or laptop")).to_be_visible()
    walk.submit("No, thank you")
    audit(page)
    page.goto(server.link)
    walk.consent()
    expect(page.locator("[data-reason=device]")).to_be_visible()
    audit(page)

    page = open_page()
    page.goto(server.link)
    walk = Walkthrough(page, server).consent()
    page.get_by_role("link", name="Withdraw").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Withdraw from the study?")
    audit(page)
    walk.submit("Withdraw")
    expect(page.get_by_role("main")).to_contain_text(walk.person.pseudonym)
    audit(page)


@pytest.mark.parametrize("condition", ["grid", "long", "buttons", "hidden"])
def test_no_garden_or_display_breaks_wcag(start, condition):
    walk = start(condition, **PHONE)
    walk.choose(1)
    audit(walk.page)


def test_the_connection_notice_and_a_failed_dog_break_nothing(start, open_page):
    walk = start("brief", page=open_page(reduced_motion="reduce"))
    walk.train_dog("praise")
    walk.page.context.set_offline(True)
    expect(walk.page.locator("#banner")).to_contain_text("Reconnecting")
    audit(walk.page)


def test_a_screen_reader_hears_the_move_and_what_the_feedback_would_do(start):
    walk = start("q0", Keyboard)
    page, action = walk.page, ["left", "right"][walk.dog().move.action]
    heard = page.get_by_role("status").filter(has_text="Step 1.")
    expect(heard).to_have_text(re.compile(f"Biscuit .*{action}.* From tile 4 to "))
    expect(page.get_by_role("slider")).to_be_focused()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not set")
    walk.choose(0.5)
    spoken = page.get_by_role("slider").get_attribute("aria-valuetext")
    assert spoken.startswith(f"+0.50. tile 4: plan {action}")
    assert f"{action} 0.45" in spoken
    readings = page.get_by_role("list", name="Brain scanner").get_by_role("listitem")
    expect(readings.first).to_contain_text("tile 1: plan tied between left and right")


@pytest.mark.parametrize(("motion", "moves"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion_stills_the_dog(start, open_page, motion, moves):
    walk = start(hands=Keyboard, page=open_page(reduced_motion=motion))
    animations = walk.page.context.new_cdp_session(walk.page)
    animations.send("Animation.setPlaybackRate", {"playbackRate": 0.001})
    walk.answer(0.1)
    assert walk.page.evaluate("document.getAnimations().length > 0") == moves
