"""What is drawn, measured on the screen, against the learner replayed from the database."""

import json
import math

import pytest
from playwright.sync_api import expect

from teaching.feedback.learners import plan
from tests.support.browser import PHONE
from tests.support.walkthrough import Keyboard

READ_SCANNER = """() => {
    const scale = document.querySelector(".preference .cell").getScreenCTM().a;
    const plans = [...document.querySelectorAll(".plan .cell")];
    return [...document.querySelectorAll(".preference .cell")].map((cell, tile) => {
        const arrows = [...cell.querySelectorAll(".arrow")];
        const length = (shaft) => shaft.getTotalLength() * scale;
        return {
            plan: plans[tile].dataset.plan.split(" "),
            ticked: plans[tile].querySelector(".tick") !== null,
            signs: arrows.map((arrow) => arrow.dataset.sign),
            pixels: arrows.map((arrow) => length(arrow.firstChild)),
        };
    });
}"""

SWEEP = f"""(slider) => JSON.stringify(Array.from({{ length: 201 }}, (_, notch) => {{
    slider.value = (notch - 100) / 100;
    slider.dispatchEvent(new Event("input"));
    return ({READ_SCANNER})();
}}))"""


def unit(page):
    """Pixels in a hundredth of a tile."""
    return page.locator(".preference .cell").first.evaluate("(cell) => cell.getScreenCTM().a")


def assert_shows(scanner, task, mind, pixels_a_unit):
    garden, rows = task.garden, task.learner.values(mind)
    for tile, (cell, row) in enumerate(zip(scanner, rows, strict=True)):
        values = task.learner.shown(row)
        shares = [math.log1p(abs(value) / 0.05) / math.log1p(10 / 0.05) for value in values]
        if task.learner.shows_probabilities:
            shares = values
        assert cell == {
            "plan": [garden.actions[action] for action in plan(row)],
            "ticked": bool(garden.targets[tile]) and garden.is_taught(tile, plan(row)),
            "signs": ["positive" if v > 0 else "negative" if v < 0 else "zero" for v in values],
            "pixels": pytest.approx([(3 + 30 * s) * pixels_a_unit for s in shares], abs=1),
        }


@pytest.mark.parametrize("condition", ["q0", "q0.1", "q0.45", "q0.9", "as", "own", "grid"])
def test_the_preview_is_the_scanner_that_the_feedback_commits(start, condition):
    # This window draws the corridor at its largest, where a pixel is the hardest to meet.
    walk = start(condition, Keyboard, viewport={"width": 1000, "height": 760})
    page, scale = walk.page, unit(walk.page)
    for feedback in (1, -0.1, 0.3):
        walk.choose(feedback)
        previewed = page.evaluate(READ_SCANNER)
        step = len(walk.trials) + 1
        page.keyboard.press("Enter")
        expect(page.locator("#step-count")).to_contain_text(f"Step {step + 1} ")
        dog = walk.dog()
        assert_shows(previewed, dog.task, dog.mind, scale)
        assert_shows(page.evaluate(READ_SCANNER), dog.task, dog.mind, scale)

    for notch, scanner in enumerate(json.loads(page.get_by_role("slider").evaluate(SWEEP))):
        assert_shows(scanner, dog.task, dog.respond((notch - 100) / 100).mind, scale)


@pytest.mark.parametrize("condition", ["q0.9", "as"])
def test_a_full_reward_moves_an_arrow_by_a_fifth_of_the_longest(start, condition):
    walk = start(condition, Keyboard)
    page, move = walk.page, walk.dog().move
    before = page.evaluate(READ_SCANNER)[move.tile]["pixels"][move.action]
    walk.choose(1)
    after = page.evaluate(READ_SCANNER)[move.tile]["pixels"][move.action]
    assert after - before >= 33 * unit(page) / 5


def test_pointing_at_do_nothing_previews_it(start):
    walk = start("q0", Keyboard)
    # Only a move that has a value already has one to lose.
    while not (dog := walk.dog()).mind[dog.move.tile][dog.move.action]:
        walk.answer(-1)
    walk.page.locator("#nothing").hover()
    assert_shows(
        walk.page.evaluate(READ_SCANNER), dog.task, dog.respond(None).mind, unit(walk.page)
    )
    walk.page.locator("#caption").hover()
    assert_shows(walk.page.evaluate(READ_SCANNER), dog.task, dog.mind, unit(walk.page))


@pytest.mark.parametrize("condition", ["after", "buttons-after", "buttons"])
def test_only_a_live_scanner_moves_before_the_feedback_is_given(start, condition):
    walk = start(condition)
    page, before = walk.page, walk.dog()
    after = before.respond(-1.0)
    walk.choose(-1)
    expected = after if condition == "buttons" else before
    assert_shows(page.evaluate(READ_SCANNER), before.task, expected.mind, unit(page))
    walk.answer(-1)
    assert_shows(page.evaluate(READ_SCANNER), before.task, after.mind, unit(page))


@pytest.mark.parametrize("condition", ["hidden", "buttons-hidden"])
def test_a_hidden_scanner_is_neither_drawn_nor_read_out(start, condition):
    walk = start(condition, Keyboard)
    walk.answer(1)
    walk.choose(-1)
    assert [trial.feedback for trial in walk.trials] == [1]
    assert "preference" not in walk.page.content().lower()


DRAW = """async ([values, arrows, probabilities]) => {
    const { script } = JSON.parse(document.querySelector("#frame").textContent);
    const { Scene } = await import(script.replace("task.js", "scene.js"));
    const settings = JSON.parse(document.querySelector("#scene-settings").textContent);
    const scene = new Scene(document.querySelector("#scene"), { ...settings, ...arrows });
    scene.showScanner({ values, plans: values.map(() => [0]), probabilities });
}"""


def test_values_of_a_hundredth_and_of_nine_are_both_legible_on_a_phone(start):
    page = start(**PHONE).page
    page.evaluate(DRAW, [[[-0.01, 0.01], [-9, 9], [0, 0], [-1e6, 1e6]], {}])
    arrows = page.locator(".arrow")
    widths = [arrow.bounding_box()["width"] for arrow in arrows.all()]
    assert 7 < widths[1] < widths[3] / 2
    assert widths[6] + widths[7] < 100 * unit(page)
    expect(arrows.nth(4)).to_be_hidden()
    # The sign shows in the line and the head as well as in the colour.
    expect(arrows.nth(0).locator(".tip")).to_have_css("fill", "rgb(255, 255, 255)")
    expect(arrows.nth(1).locator(".tip")).not_to_have_css("fill", "rgb(255, 255, 255)")
    expect(arrows.nth(2).locator(".shaft")).not_to_have_css("stroke-dasharray", "none")
    expect(arrows.nth(3).locator(".shaft")).to_have_css("stroke-dasharray", "none")


def test_a_study_stored_without_a_scale_for_probabilities_keeps_its_display(start):
    page = start().page
    page.evaluate(DRAW, [[[0.5, 0.5]] * 4, {"probability_scale": None}, True])
    share = math.log1p(0.5 / 0.05) / math.log1p(10 / 0.05)
    assert page.evaluate(READ_SCANNER)[0]["pixels"][0] == pytest.approx(
        (3 + 30 * share) * unit(page), abs=0.01
    )


def test_arrows_follow_the_studys_scale(start):
    page = start().page
    for scale, share in {"linear": 0.25, "sqrt": 0.5, "log": math.log(2) / math.log(5)}.items():
        page.evaluate(DRAW, [[[1, 4]] * 4, {"arrows": {"scale": scale, "full": 4, "knee": 1}}])
        lengths = [(3 + 30 * share) * unit(page), 33 * unit(page)]
        assert page.evaluate(READ_SCANNER)[0]["pixels"] == pytest.approx(lengths, abs=0.01)
