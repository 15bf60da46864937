/** A dog's steps in figures: the table of them all, and the readout of the one on show. */

/** @import { Lesson, Step } from "./types" */

import { add, find, sceneSettings } from "../participant/dom.js";

const NOTHING = "–";
const NOTICEABLE_REGRET = 0.005;

/** @param {number | null} value */
export function signed(value) {
  if (value === null) return "Nothing";
  return `${["−", "", "+"][Math.sign(value) + 1]}${Math.abs(value).toFixed(2)}`;
}

/** @param {Step | undefined} step */
export function showReadout(step) {
  find("#given").textContent = step ? signed(step.feedback) : NOTHING;
  find("#optimal").textContent = step?.score ? signed(step.score.optimal_feedback) : NOTHING;
  find("#regret").textContent = step?.score ? step.score.regret.toFixed(2) : NOTHING;
  find("#took").textContent = step ? `${(step.response_ms / 1000).toFixed(1)} s` : NOTHING;
}

export class StepTable {
  #body = find("#steps");
  /** @type {import("../tasks/feedback/types").Garden} */
  #garden = sceneSettings().garden;

  /** @param {(index: number) => void} onChoose */
  constructor(onChoose) {
    this.#body.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("tr");
      if (row) onChoose(row.sectionRowIndex);
    });
  }

  clear() {
    this.#body.replaceChildren();
  }

  /**
   * Add the rows that are missing.
   * @param {Lesson} lesson
   */
  extend({ steps, no_regret }) {
    for (const step of steps.slice(this.#body.childElementCount)) this.#addRow(step);
    const regret = steps.reduce((sum, { score }) => sum + (score?.regret ?? 0), 0);
    find("#sum").textContent = no_regret ? "" : `Regret ${regret.toFixed(1)} in all`;
    find("#replay").classList.toggle("unscored", Boolean(no_regret));
    find("#no-regret").hidden = !no_regret;
    find("#no-regret").textContent = `Optimal feedback and regret are left out. ${no_regret}`;
  }

  /** @param {number} index */
  highlight(index) {
    this.#body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.#body.children[index] ?? this.#body.lastElementChild;
    const frame = this.#body.closest(".scroll");
    if (!row || !frame) return;
    if (index < this.#body.childElementCount) row.setAttribute("aria-current", "step");
    // Only the table scrolls: on a phone, the page must stay on the garden.
    const [inner, outer] = [row.getBoundingClientRect(), frame.getBoundingClientRect()];
    if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom) {
      frame.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  }

  /** @param {Step} step */
  #addRow({ move, feedback, score }) {
    const row = add(this.#body, "tr");
    const number = this.#body.childElementCount;
    add(add(row, "td"), "button", "", String(number)).ariaLabel = `Step ${number}`;
    const [across, down] = this.#garden.cells[move.tile].map((place) => place + 1);
    add(row, "td", "muted", this.#garden.size[1] > 1 ? `${down}, ${across}` : String(across));
    const cause = move.slipped ? "slip" : move.squirrel ? "squirrel" : "";
    add(add(row, "td", "", move.action), "span", "hint", cause && ` ${cause}`);
    const track = add(add(row, "td", "track-cell"), "span", "track");
    /** @type {(className: string, value: number) => void} */
    const mark = (className, value) =>
      add(track, "span", className).style.setProperty("--value", String(value));
    if (score) mark("optimal-mark", score.optimal_feedback);
    if (feedback !== null) mark("given-mark", feedback);
    add(row, "td", "numeric", signed(feedback));
    if (!score) return;
    add(row, "td", "numeric", signed(score.optimal_feedback));
    const cost = score.regret < NOTICEABLE_REGRET ? "muted" : "costly";
    add(row, "td", `numeric ${cost}`, score.regret.toFixed(2));
  }
}
