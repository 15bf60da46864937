/** Four arrow buttons, and the keys that stand for them. */

/** @import { Move } from "./types" */

import { add, canvas, group } from "../../participant/dom.js";
import { ARROW } from "./art.js";
import { MOVES } from "./walk.js";
import { labelOf } from "./words.js";

/** @type {Record<string, Move>} */
const KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

/**
 * Returns a function that says which moves are open.
 * @param {HTMLElement} parent
 * @param {(move: Move, click?: MouseEvent) => void} onMove
 * @param {boolean} live
 */
export function addPad(parent, onMove, live) {
  const pad = add(parent, "div", "pad");
  const buttons = MOVES.map((move) => {
    const button = add(pad, "button", `button ${move}`);
    button.setAttribute("aria-label", labelOf(move));
    group(canvas(button, "", [-12, -12, 24, 24]), "", ARROW);
    button.addEventListener("click", (click) => onMove(move, click));
    // An Enter that is still held from "Next round" would otherwise walk on by itself.
    button.addEventListener(
      "keydown",
      (key) => key.repeat && key.key === "Enter" && key.preventDefault(),
    );
    return { move, button };
  });

  /** @param {KeyboardEvent} event */
  function press(event) {
    const move = KEYS[event.key];
    const isElsewhere = parent.hidden || document.querySelector("dialog[open]");
    if (!move || isElsewhere || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) onMove(move);
  }
  if (live) document.addEventListener("keydown", press);

  /** @param {Move[]} open */
  return function allow(open) {
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    for (const { move, button } of buttons) {
      button.setAttribute("aria-disabled", String(!open.includes(move)));
    }
  };
}
