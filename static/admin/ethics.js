/** Turns the printed screens into stills: the task shows a step and its endings, and nothing responds. */

import { embedded, find, sceneSettings } from "../participant/dom.js";
import { mount } from "../participant/kind.js";
import { t } from "../participant/language.js";

const turn = embedded("first-turn");
const settings = sceneSettings();
const view = mount({ stage: find("#scene"), controls: find("#controls"), badge: find("#badge") });
find("#task").dataset.phase = "answering";
find("#caption").textContent = view.show(turn).caption;
find("#round-count").textContent = view.counter(turn.round);
find("#step-count").textContent = t("Step {step} of {steps}", {
  step: 1,
  steps: settings.max_steps,
});

const unseen = mount({ stage: document.createElement("div") });
const panel = find("#task .panel");
for (const { last, outcome } of embedded("endings")) {
  unseen.show(last);
  const { caption, verdict } = unseen.end(outcome);
  const ending = /** @type {HTMLElement} */ (panel.cloneNode(true));
  find("#controls", ending).remove();
  find(".counters", ending).remove();
  find("#caption", ending).textContent = caption;
  find("#verdict", ending).textContent = verdict;
  find("#outcome", ending).hidden = false;
  find("#outcome", ending).dataset.success = String(outcome.success);
  find("#onward", ending).removeAttribute("aria-describedby");
  find("#task").append(ending);
}
find("#outcome", panel).remove();

for (const offer of document.querySelectorAll("details.give-up")) offer.setAttribute("open", "");
for (const link of document.querySelectorAll(".screen a.button")) link.removeAttribute("href");
addEventListener("submit", (event) => event.preventDefault());
