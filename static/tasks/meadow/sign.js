/** The sign beside the meadow: what is known of each colour, and who is watching. */

/** @import { Ground, Walk } from "./types" */

import { add, canvas, group } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { PARTNER, tile } from "./art.js";
import { COLOURS } from "./walk.js";
import { nameOf, signed } from "./words.js";

/**
 * A tile with its name and a word about it.
 * @param {Element} parent
 * @param {Ground} ground
 * @param {string} words
 */
export function addSample(parent, ground, words, tone = "") {
  const sample = add(parent, "span", `sample ${tone}`);
  group(canvas(sample, "meadow-art", [-50, -50, 100, 100]), "", tile(ground));
  add(sample, "span", "", nameOf(ground));
  add(sample, "strong", "", words);
}

/**
 * @param {HTMLElement} sign
 * @param {Pick<Walk, "dangerous" | "points">} walk
 * @param {{heading: string, watched?: boolean}} round
 */
export function drawSign(sign, { dangerous, points }, { heading, watched }) {
  sign.replaceChildren();
  add(sign, "span", "heading", heading);
  for (const colour of COLOURS) {
    if (!dangerous) addSample(sign, colour, "?", "unknown");
    else if (dangerous.includes(colour)) addSample(sign, colour, t("Dangerous"), "dangerous");
    else addSample(sign, colour, t("Safe"), "safe");
  }
  if (points !== undefined) {
    add(sign, "span", "aside", t("Points: {points}", { points: signed(points) }));
  } else if (watched) {
    const aside = add(sign, "span", "aside");
    group(canvas(aside, "meadow-art", [-36, -62, 72, 106]), "", PARTNER);
    aside.append(t("Your partner will watch"));
  }
}
