/** Turns the printed screens into stills: the task shows a move and both endings, and nothing responds. */

/** @import { Turn } from "../scene/types" */

import { find, sceneSettings } from "../participant/dom.js";
import { dogNumbered, portrait } from "../scene/animals.js";
import { Scene } from "../scene/scene.js";
import { describeMove, describeOutcome } from "../scene/words.js";

/** @type {Turn} */
const turn = JSON.parse(find("#first-move").textContent ?? "");
const settings = sceneSettings();
const scene = new Scene(find("#scene"), settings);
scene.showScanner(turn.scanner);
scene.showMove(turn, { animate: false });
find("#task").dataset.phase = "answering";
find("#portrait").innerHTML = portrait(1);
find("#caption").textContent = `${dogNumbered(1).name} ${describeMove(turn)}`;
find("#dog-count").textContent = `Dog 1 of ${settings.dogs}`;
find("#step-count").textContent = `Step 1 of ${settings.max_steps}`;

const panel = find("#task .panel");
for (const success of [true, false]) {
  const steps = success ? Math.min(12, settings.max_steps) : settings.max_steps;
  const [caption, verdict] = describeOutcome(dogNumbered(1).name, { success, steps });
  const ending = /** @type {HTMLElement} */ (panel.cloneNode(true));
  find("#control", ending).remove();
  find(".counters", ending).remove();
  find("#caption", ending).textContent = caption;
  find("#verdict", ending).textContent = verdict;
  find("#outcome", ending).hidden = false;
  find("#outcome", ending).dataset.success = String(success);
  find("#onward", ending).removeAttribute("aria-describedby");
  find("#task").append(ending);
}
find("#outcome", panel).remove();

for (const offer of document.querySelectorAll("details.give-up")) offer.setAttribute("open", "");
for (const link of document.querySelectorAll(".screen a.button")) link.removeAttribute("href");
addEventListener("submit", (event) => event.preventDefault());
