"""Quality counts rise for what they name, and not for other ways of using a computer."""

from tests.support.walkthrough import Keyboard

# A headless browser never hides a tab, so the test says that it has.
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def reported(page, name):
    return page.expect_response(lambda response: name in (response.request.post_data or ""))


def test_leaving_the_tab_counts_but_losing_focus_does_not(start):
    walk = start()
    walk.page.evaluate("dispatchEvent(new Event('blur')), dispatchEvent(new Event('focus'))")
    with reported(walk.page, "absences"):
        walk.page.evaluate(SET_HIDDEN, True)
        walk.answer(None)
        walk.page.evaluate(SET_HIDDEN, False)
    assert walk.person.absences == 1
    assert walk.person.absent_ms > 0


def test_a_scripted_click_and_an_automated_browser_are_noted(start):
    walk = start()
    with reported(walk.page, "scripted_events"):
        walk.page.locator("#give").evaluate("(button) => button.click()")
    assert (walk.person.scripted_events, walk.person.webdriver) == (1, True)


def test_only_text_from_elsewhere_counts_as_a_paste(start):
    walk = start("brief", Keyboard)
    walk.train_dogs("praise")
    page, box = walk.page, walk.page.locator("[name=q_strategy]")
    box.focus()
    page.keyboard.insert_text("Dictated words")
    box.dispatch_event("input")
    for keys in ("a", "x", "v"):
        page.keyboard.press(f"ControlOrMeta+{keys}")
    assert box.input_value() == "Dictated words"

    box.blur()
    page.get_by_role("heading", level=1).select_text()
    page.keyboard.press("ControlOrMeta+c")
    with reported(page, "pastes") as report:
        box.press("ControlOrMeta+v")
    assert "words" not in report.value.request.post_data
    assert (walk.person.pastes, walk.person.scripted_events) == (1, 0)
