"""Go through any study, of any kind and in any language, and stop at each screen.

It needs only a browser's `run(script)` and `click(selector)`, so it serves every browser.
"""

import re
from itertools import count

from app.study.rendering import pages
from app.study.templates import write_template
from tests.support.servers import wait_until

LOOK = """
if (window.isLeaving || document.readyState !== "complete") return null;
const task = document.querySelector("#task")?.dataset;
const fault = document.documentElement.dataset.fault;
if (fault) return { name: `fault in the ${fault}` };
if (task) {
  const isWaiting = ["connecting", "saving", "leaving"].includes(task.phase);
  return isWaiting ? null : { name: task.phase, place: `${task.round}/${task.step}` };
}
if (document.querySelector("[data-figure]:not([data-drawn])")) return null;
const stage = document.querySelector("[name=stage]")?.value;
return { name: stage ?? (document.querySelector("[name=nonce]") ? "consent" : "last") };
"""

FILL = """
for (const field of document.querySelectorAll("form [name^=q_]")) {
  if (field.type === "textarea") field.value = "42";
  else if (field.closest(".question").querySelector(".rating")) continue;
  else if (field.type === "number") field.value = field.min;
  else field.checked = field.value === (right[field.name] ?? field.value);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
window.isLeaving = true;
return [...document.querySelectorAll(".rating")].map((slider) => slider.dataset.field);
"""

MARK_CONTROL = """
document.querySelector("[data-next]")?.removeAttribute("data-next");
const all = document.querySelectorAll(":is(#scene, #controls, #outcome) :is(button, input)");
const ready = [...all].filter((it) => it.offsetWidth && !it.disabled && it.ariaDisabled !== "true");
ready[turn % ready.length]?.setAttribute("data-next", "");
return ready.length > 0;
"""

MISFITS = """
const { clientWidth } = document.documentElement;
const faults = document.documentElement.scrollWidth > clientWidth ? ["the page is too wide"] : [];
const worded = "button, .button, .option, #caption, .counters, .map-title, #readout, .ends";
for (const part of document.querySelectorAll(worded)) {
  if (!part.offsetWidth) continue;
  const box = part.getBoundingClientRect();
  const isCut = part.clientWidth && part.scrollWidth > part.clientWidth + 1;
  if (isCut || box.right > clientWidth + 1) faults.push(part.outerHTML);
}
const scene = document.querySelector("#scene");
if (scene && scene.offsetWidth > scene.clientWidth) faults.push("the scene has a scroll bar");
return faults;
"""


def brief_template(template, folder, language="en"):
    """The text of a template's study file, cut down to one round of two steps in each block."""
    text = write_template(template, folder, language)[0].read_text(encoding="utf-8")
    text = re.sub(r"^(dogs|rounds|max_steps) = .*$", "", text, flags=re.MULTILINE)
    rounds = "rounds" if re.search("^task = ", text, re.MULTILINE) else "dogs"
    if re.search("^days = ", text, re.MULTILINE):
        return re.sub(
            "^days = .*", "dogs = 1\\ndays = { count = 2, steps = 1 }", text, flags=re.MULTILINE
        )
    return f"{rounds} = 1\nmax_steps = 2\n{text}"


def tour(browser, server):
    """Yield the name of each screen while it is on show, from consent to the last page."""
    seen, turns = None, count()
    for _ in range(300):
        screen = wait_until(lambda: browser.run(LOOK))
        assert not screen["name"].startswith("fault"), screen["name"]
        if screen != seen or "place" not in screen:
            seen, turns = screen, count()
            yield screen["name"]
        if screen["name"] == "last":
            return
        if "place" in screen:
            _press_a_control(browser, next(turns))
        else:
            right = _right_answers(browser, server) if screen["name"] == "quiz" else {}
            for slider in browser.run(f"const right = {right}; {FILL}"):
                browser.click(f"[data-field={slider}] [type=range]")
            browser.click("main form [type=submit]")
    raise AssertionError(f"The study never gets past {seen}.")


def _press_a_control(browser, turn):
    """Each in turn, until one of them answers the step."""
    wait_until(lambda: browser.run(f"const turn = {turn}; {MARK_CONTROL}"))
    browser.click("[data-next]")


def _right_answers(browser, server):
    token = browser.run("return location.pathname").rpartition("/")[2]
    [person] = server.rows("SELECT * FROM participants WHERE token = :token", token=token)
    study = server.study
    quiz = pages(study, study.schedule(person.condition, person.block_order)[0].condition).quiz
    return {f"q_{each.id}": str(each.values.index(each.answer)) for each in quiz}
