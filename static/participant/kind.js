/** Loads the module that draws the study's kind of task, for the task page and the dashboard. */

/** @import { Caption, Frame, Kind, Page, Turn } from "./types" */

import { add, embedded, sceneSettings } from "./dom.js";
import { number, plural, t } from "./language.js";

/** @type {Frame} */
export const frame = embedded("frame");

/** @type {Kind} */
const kind = await import(frame.script);

// The page's security policy refuses a new style element, but lets a sheet of ours grow.
if (kind.style) {
  const sheet = document.styleSheets[document.styleSheets.length - 1];
  sheet.insertRule(`@media all { ${kind.style} }`, sheet.cssRules.length);
}

/**
 * Start a view in `stage`. Without `answer` it is read-only, and a part left out is never seen.
 * @param {{stage: HTMLElement} & Partial<Page<unknown>>} parts
 */
export function mount(parts) {
  const unseen = () => document.createElement("div");
  const page = {
    scene: sceneSettings(),
    controls: unseen(),
    badge: unseen(),
    live: Boolean(parts.answer),
    answer() {},
    ...{ add, t, plural, number },
    ...parts,
  };
  for (const part of [page.stage, page.controls, page.badge]) part.replaceChildren();
  const view = kind.default(page);
  return {
    /** @type {(turn: Turn) => Caption} */
    show(turn) {
      const said = view.show(turn);
      return typeof said === "string" ? { caption: said } : said;
    },
    end: view.end.bind(view),
    interval: view.interval?.bind(view),
    /** @type {(round: number) => string} */
    counter(number) {
      const [round, rounds] = [number - frame.practice, frame.rounds];
      if (round < 1) return t("Practice");
      return view.counter?.(round, rounds) ?? t("Round {round} of {rounds}", { round, rounds });
    },
    /** @type {(round: number) => string} */
    onward: (round) => view.onward?.(round) ?? t("Next round"),
  };
}

/**
 * A state or an outcome from the server, with its round under the name `round`.
 * @template {object} Message
 * @param {Message} message
 * @returns {Message & {round: number}}
 */
export function withRound(message) {
  return { ...message, round: Number(Reflect.get(message, frame.round_key)) };
}

/** @param {ParentNode} parent */
export function drawFigures(parent) {
  const figures = new Map(Object.entries(kind.figures ?? {}));
  for (const element of parent.querySelectorAll("[data-figure]:not([data-drawn])")) {
    if (!(element instanceof HTMLElement)) continue;
    element.dataset.drawn = "";
    const draw = figures.get(element.dataset.figure ?? "");
    // A name that is no figure's still shows the researcher's description.
    if (draw) draw(element, sceneSettings());
    else element.append(element.getAttribute("aria-label") ?? "");
  }
}
