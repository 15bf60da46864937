"""The days template and Ho et al.'s other experiments, as a participant meets them."""

import re

import pytest
from playwright.sync_api import expect

from app.study.templates import write_template
from tests.support.browser import PHONE, accessibility_violations
from tests.support.servers import Server
from tests.support.walkthrough import Walkthrough

SCRIPTED = """
dogs = 1
quiz = []
scanner = "hidden"
labels = { Shock = -1, Scold = -0.5, Nothing = 0, Praise = 0.5, Biscuit = 1 }
conditions = [{ name = "all", learner = { kind = "scripted", script = ["left right", "right"] } }]
"""


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    folder = tmp_path_factory.mktemp("days")
    study = write_template("days", folder)[0].read_text()
    with Server(folder, study.replace("count = 10, steps = 10", "count = 2, steps = 3")) as server:
        yield server


def test_two_days_with_labelled_buttons_and_ratings_after_each(days, open_page):
    page = open_page(reduced_motion="reduce", **PHONE)
    walk = Walkthrough(page, days).reach_task(days.test_link)
    expect(page.locator("#control .option")).to_have_text(
        ["Shock", "Scold", "Do nothing", "Praise", "Treat"]
    )
    expect(page.locator(".signposts, .scanner, #nothing:visible")).to_have_count(0)
    expect(page.locator("#give")).to_be_in_viewport(ratio=1)
    assert accessibility_violations(page) == []
    for day, sliders in ((1, 2), (2, 3)):
        for step, feedback in enumerate((-2, 0, 2), 1):
            expect(page.locator("#step-count")).to_have_text(f"Day {day} of 2, step {step}")
            walk.choose(feedback)
            walk.hands.give()
        if day == 2:
            expect(page.locator("#caption")).to_contain_text("That is all")
            walk.submit("Continue")
        expect(page.get_by_text(f"After day {day},")).to_be_visible()
        expect(page.locator("[type=range]")).to_have_count(sliders)
        for slider in page.locator("[type=range]").all():
            slider.press("End")
        page.get_by_role("radio", name="Yes").check()
        walk.submit(re.compile("Continue"))
    given = [(trial.day, trial.feedback, trial.do_nothing) for trial in walk.trials]
    assert given == [(day, value, not value) for day in (1, 2) for value in (-2, 0, 2)]
    assert len(days.rows("SELECT * FROM ratings")) == 7


def test_without_ratings_a_night_parts_the_days_and_the_debrief_owns_up(tmp_path, open_page):
    with Server(tmp_path, f"survey = []{SCRIPTED}") as server:
        page = open_page(reduced_motion="reduce")
        walk = Walkthrough(page, server).reach_task(server.test_link)
        expect(page.locator(".ends")).to_contain_text("ScoldNothingPraise")
        walk.answer(0.5)
        walk.answer(None)
        expect(page.locator("#caption")).to_have_text("Day 1 is over.")
        page.get_by_role("button", name="Start day 2").click()
        walk.wait_for_move()
        walk.answer(1)
        walk.submit("Continue")
        expect(page.get_by_text("were fixed in advance")).to_be_visible()
        expect(page.get_by_text("Ran out of steps")).to_have_count(0)
