"""Nothing is submitted by accident, and everything that is meant gets through."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_violations
from tests.support.walkthrough import Keyboard, Mouse, Touch


def given(walk):
    """Every answer so far. One more goes through first, so that none can still be in flight."""
    walk.answer(-1)
    return [None if trial.do_nothing else trial.feedback for trial in walk.trials[:-1]]


def ready_for_step(walk, step):
    expect(walk.page.locator("#step-count")).to_contain_text(f"Step {step} ")
    expect(walk.page.locator("#nothing")).to_be_enabled()


def test_an_untouched_slider_is_no_answer(start):
    walk = start()
    ready_for_step(walk, 1)
    walk.page.get_by_role("slider").press("Enter")
    walk.page.locator("#give").click(force=True)
    expect(walk.page.locator("#reminder")).to_contain_text("Move the slider first")
    assert given(walk) == []


@pytest.mark.parametrize("size", [(320, 568), (640, 360)])
def test_a_reminder_covers_neither_the_caption_nor_the_controls(start, size):
    walk = start(viewport=dict(zip(("width", "height"), size, strict=True)))
    ready_for_step(walk, 1)
    walk.page.get_by_role("slider").press("Enter")
    reminder, panel = walk.page.locator("#reminder"), walk.page.locator(".panel").bounding_box()
    expect(reminder).to_contain_text("Move the slider first")
    expect(reminder).to_be_in_viewport(ratio=0.99)
    assert reminder.bounding_box()["y"] + reminder.bounding_box()["height"] <= panel["y"]


@pytest.mark.parametrize("hands", [Mouse, Keyboard])
def test_the_arrow_keys_and_enter_give_feedback_after_doing_nothing(start, hands):
    walk = start(hands=hands)
    walk.answer(None)
    ready_for_step(walk, 2)
    walk.page.keyboard.press("Shift+ArrowRight")
    walk.page.keyboard.press("Enter")
    ready_for_step(walk, 3)
    assert given(walk) == [None, 0.1]


def test_the_instructions_are_one_press_away_and_the_choice_waits(start):
    walk = start(hands=Keyboard)
    walk.choose(0.3)
    walk.page.get_by_role("button", name="Instructions").click()
    expect(walk.page.get_by_role("dialog")).to_contain_text("Giving feedback")
    expect(walk.page.locator("dialog .figure:empty")).to_have_count(0)
    assert accessibility_violations(walk.page) == []
    walk.page.keyboard.press("Escape")
    expect(walk.page.get_by_role("slider")).to_be_focused()
    walk.page.keyboard.press("Enter")
    ready_for_step(walk, 2)
    assert given(walk) == [0.3]


def test_a_slider_set_to_zero_is_recorded_apart_from_doing_nothing(start):
    walk = start()
    walk.answer(0)
    walk.choose(0.5)
    walk.answer(None)
    assert given(walk) == [0, None]


def test_a_double_click_answers_one_move(start):
    walk = start()
    walk.choose(1)
    walk.page.locator("#give").dblclick()
    walk.page.locator("#nothing").dblclick()
    assert given(walk) == [1, None]


def test_a_slow_double_click_does_not_answer_the_next_move(start):
    walk = start()
    walk.answer(None)
    ready_for_step(walk, 2)
    walk.page.mouse.down(click_count=2)
    walk.page.mouse.up(click_count=2)
    assert given(walk) == [None]


def test_a_held_key_answers_one_move(start):
    walk = start(hands=Keyboard)
    keyboard = walk.page.keyboard
    walk.choose(0.2)
    keyboard.down("Enter")
    ready_for_step(walk, 2)
    keyboard.press("End")
    keyboard.down("Enter")
    keyboard.up("Enter")

    walk.page.locator("#nothing").focus()
    keyboard.down("Enter")
    ready_for_step(walk, 3)
    keyboard.down("Enter")
    keyboard.up("Enter")
    assert given(walk) == [0.2, None]


def test_a_held_key_does_not_skip_a_dogs_outcome(start):
    walk = start("brief", Keyboard)
    walk.answer(1)
    walk.choose(1)
    walk.page.keyboard.down("Enter")
    expect(walk.page.locator("#onward")).to_be_focused()
    expect(walk.page.locator("#onward")).to_be_enabled()
    walk.page.keyboard.down("Enter")
    walk.page.keyboard.up("Enter")
    expect(walk.page.locator("#caption")).to_have_text("Biscuit is out of steps.")


def test_a_quick_person_need_not_wait_for_the_dog_to_finish_walking(start, open_page):
    page = open_page()
    # Slowed a thousandfold, the walk outlasts the test.
    walk = start(hands=Keyboard, page=page)
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0.001})
    walk.answer(0.1)
    walk.answer(0.2)
    assert page.evaluate("document.getAnimations().length") > 0
    assert [trial.feedback for trial in walk.trials] == [0.1, 0.2]


def test_a_response_is_timed_from_when_its_move_appeared(start):
    walk = start(hands=Keyboard)
    before_the_move = time.monotonic()
    walk.answer(0.1)
    with_the_move = time.monotonic()
    ready_for_step(walk, 2)
    thought = time.monotonic() - with_the_move
    walk.answer(0.1)
    whole = time.monotonic() - before_the_move
    assert thought * 1000 - 1 <= walk.trials[1].response_ms <= whole * 1000 + 1


def test_a_finger_can_give_gentle_feedback(start):
    walk = start(hands=Touch, **PHONE)
    for feedback in (0.02, -0.03, 0):
        walk.answer(feedback)
    assert given(walk) == [0.02, -0.03, 0]


def test_a_double_click_on_consent_enrols_one_person(gallery, page):
    [(before,)] = gallery.rows("SELECT count(*) FROM participants")
    page.goto(gallery.test_link)
    page.get_by_role("button", name="I agree").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("How it works")
    assert gallery.rows("SELECT count(*) FROM participants") == [(before + 1,)]


def test_enter_in_a_field_does_not_send_a_half_done_survey(start):
    walk = start("brief", Keyboard)
    walk.train_dogs("praise")
    walk.page.locator("[name=q_symmetry]").first.check()
    walk.page.locator("[name=q_strategy]").fill("Praise")
    walk.page.locator("[name=q_age]").press("Enter")
    walk.page.locator("[name=q_age]").fill("30")
    walk.submit("Finish the study")
    sql = "SELECT answer FROM survey_answers WHERE participant_id = :id AND question = 'age'"
    assert walk.server.rows(sql, id=walk.person.id) == [("30",)]
