/** Pictures for the instructions, and for the first and last pages. */

/** @import { Figure } from "../../participant/types" */
/** @import { Settings, Walk } from "./types" */

import { add, canvas, group } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { PARTNER, RABBIT, WELCOME } from "./art.js";
import { drawField } from "./field.js";
import { addSample, drawSign } from "./sign.js";
import { COLOURS } from "./walk.js";
import { signed } from "./words.js";

/** No round has this meadow, so that the picture suggests no route. */
const ROWS = ["..bbo.", ".obpo.", "SoopbG", ".ppob.", ".bpoo."];

/** @type {(element: HTMLElement, walk: Walk, heading: string) => void} */
function example(element, walk, heading) {
  const frame = add(element, "span", "meadow");
  drawField(frame)(walk);
  drawSign(add(frame, "span", "sign"), walk, { heading });
}

/** @type {Record<string, Figure<Settings>>} */
export const figures = {
  welcome: (element) => group(canvas(element, "meadow-art", [0, 0, 480, 130]), "", WELCOME),
  round: (element) => group(canvas(element, "meadow-art walked", [-36, -62, 72, 106]), "", RABBIT),
  meadow(element) {
    const walk = { part: "told", rows: ROWS, route: "", dangerous: ["purple"] };
    example(element, /** @type {Walk} */ (walk), t("This round"));
  },
  explore(element) {
    const walk = { part: "explore", rows: ROWS, route: "RRU", gained: -2, points: -2 };
    example(element, /** @type {Walk} */ (walk), t("Practice"));
  },
  points(element) {
    const row = add(element, "span", "samples");
    addSample(row, "white", signed(0));
    for (const colour of COLOURS) addSample(row, colour, t("0 or −2"));
    addSample(row, "goal", signed(10));
  },
  partner(element) {
    const frame = add(element, "span", "watching");
    group(canvas(frame, "meadow-art", [-36, -62, 72, 106]), "", PARTNER);
    const row = add(frame, "span", "samples");
    for (const colour of COLOURS) addSample(row, colour, "?");
  },
};
