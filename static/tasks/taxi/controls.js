/** The buttons and their keys. None is ever disabled, since a failure may be the lesson. */

import { add, canvas } from "../../participant/dom.js";
import { arrow, STOPS } from "./art.js";
import { buttonLabels, parts } from "./words.js";

/**
 * Returns each key's button. Without `answer` it draws only a picture of them.
 * @param {Element} parent
 * @param {(action: string) => void} [answer]
 */
export function drawControls(parent, answer) {
  const controls = add(parent, "span", "taxi-controls");
  const [pad, stops] = [add(controls, "span", "taxi-pad"), add(controls, "span", "taxi-stops")];
  /** @type {Map<string, HTMLElement>} */
  const byKey = new Map();
  for (const [action, label] of Object.entries(buttonLabels())) {
    const { stop } = parts(action);
    const button = add(stop ? stops : pad, answer ? "button" : "span", "button");
    const key = stop
      ? String(stops.children.length)
      : `Arrow${action[0].toUpperCase()}${action.slice(1)}`;
    button.dataset.action = action;
    if (stop) {
      button.dataset.stop = stop;
      canvas(button, "", [-42, -42, 84, 84]).innerHTML = STOPS[stop].sign;
      add(button, "span", "", label);
      add(button, "kbd", "", key).ariaHidden = "true";
    } else {
      canvas(button, "", [-20, -20, 40, 40]).innerHTML = arrow(action);
      add(button, "span", "visually-hidden", label);
    }
    if (!answer) continue;
    button.setAttribute("aria-keyshortcuts", key);
    button.addEventListener("click", () => answer(action));
    byKey.set(key, button);
  }
  return byKey;
}

/** @param {Map<string, HTMLElement>} byKey */
export function listenForKeys(byKey) {
  document.addEventListener("keydown", (event) => {
    // By its place too, since some keyboards need Shift for a digit.
    const button = byKey.get(event.key) ?? byKey.get(event.code.replace("Digit", ""));
    const isElsewhere =
      event.target instanceof Element && event.target.closest("dialog, .taxi-groups");
    if (!button?.offsetWidth || isElsewhere || event.altKey || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    if (event.repeat) return;
    button.focus({ preventScroll: true });
    button.click();
  });
}
