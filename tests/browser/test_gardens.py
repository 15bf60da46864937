"""Any garden is drawn truthfully, and fits the window."""

import pytest
from playwright.sync_api import expect

from app.study.templates import write_template
from teaching.feedback.garden import DIRECTIONS
from tests.support.browser import LAPTOP, PHONE
from tests.support.servers import Server
from tests.support.walkthrough import Keyboard, Walkthrough


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def covers(locator, point):
    box, (x, y) = locator.bounding_box(), point
    return 0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"]


@pytest.mark.parametrize("condition", ["squirrels", "grid"])
def test_the_picture_and_the_caption_show_the_move_that_the_server_made(start, condition):
    walk = start(condition, Keyboard)
    page, tiles = walk.page, walk.page.locator(".tile")
    for _ in range(6):
        dog = walk.dog()
        move, action = dog.move, dog.task.garden.actions[dog.move.action]
        feet = middle(page.locator(".dog .shadow"))
        assert covers(page.locator(".house") if move.went_home else tiles.nth(move.landed), feet)
        expect(tiles.nth(move.tile)).to_have_class("tile current")

        caption = page.locator("#caption").inner_text()
        assert action in caption
        assert ("squirrel" in caption, ", but sli" in caption) == (move.squirrel, move.slipped)
        expect(page.locator(".squirrel .shadow")).to_have_count(int(move.squirrel))
        if move.squirrel:
            x, y = middle(page.locator(".squirrel .shadow"))
            (across, down), origin = DIRECTIONS[action], middle(tiles.nth(move.tile))
            assert (x - origin[0]) * across + (y - origin[1]) * down > 20
        # With no preference anywhere, the dog is never trained early.
        walk.answer(0)


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("condition", ["q0.9", "grid", "long"])
def test_the_scanner_the_dog_and_the_controls_are_in_view_together(start, condition, window):
    page = start(condition, **window).page
    for part in (".preference .current", ".plan .current", ".dog .shadow", ".chooser", "#give"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == window["viewport"]["width"]
    if window is LAPTOP:
        assert page.evaluate("document.documentElement.scrollHeight") == 640


@pytest.mark.parametrize("template", ["scanner", "flowers"])
def test_each_template_runs_from_consent_to_the_last_page(template, tmp_path, open_page):
    study_file, *_ = write_template(template, tmp_path)
    shortened = study_file.read_text().replace("dogs = 3", "dogs = 1")
    with Server(tmp_path, shortened.replace("max_steps = 40", "max_steps = 4")) as server:
        condition = server.study.conditions[-1].name
        walk = Walkthrough(open_page(reduced_motion="reduce"), server)
        walk.finish(f"{server.test_link}&condition={condition}", teacher="praise")
        assert (walk.person.condition, walk.person.stage) == (condition, "complete")


def test_a_grids_scanner_is_in_view_at_double_zoom(start):
    page = start("grid", viewport={"width": 640, "height": 320}).page
    for part in (".preference .current", ".plan .current", ".dog .shadow"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
