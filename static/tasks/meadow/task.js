/** Crossing the meadow: the field and its sign, with four arrows below them. */

/** @import { Page, View } from "../../participant/types" */
/** @import { Move, Settings, Walk } from "./types" */

import { add } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { drawField } from "./field.js";
import { addPad } from "./pad.js";
import { drawSign } from "./sign.js";
import { exitsOf } from "./walk.js";
import { captionOf, rowsOf, signed, spokenOf } from "./words.js";

export { figures } from "./figures.js";

/**
 * @param {Page<Settings>} page
 * @returns {View<Walk, Walk>}
 */
export default function meadowTask({ scene, stage, controls, live, answer }) {
  const frame = add(stage, "div", "meadow");
  const showField = drawField(frame, live ? walk : undefined);
  const sign = add(frame, "div", "sign");
  const layout = add(frame, "p", "visually-hidden");
  const allow = addPad(controls, walk, live);
  /** @type {Move[]} */
  let open = [];
  let isAtStart = true;

  /**
   * @param {Move} move
   * @param {MouseEvent} [click]
   */
  function walk(move, click) {
    // The arrows appear where "Next round" was, under the second half of a double click.
    const isBounce = isAtStart && click?.detail === 2;
    if (open.includes(move) && !isBounce) answer(move);
  }

  /** @type {(shown: Walk & {round: number}, how: {hop: boolean, over?: boolean}) => void} */
  function draw(shown, how) {
    const heading =
      shown.round > scene.practice
        ? t("This round")
        : t("Practice {round} of {rounds}", { round: shown.round, rounds: scene.practice });
    showField(shown, how);
    drawSign(sign, shown, { heading, watched: scene.watched });
    layout.textContent = rowsOf(shown).join(" ");
  }

  return {
    show(turn) {
      draw(turn, { hop: live || Boolean(turn.animate) });
      open = exitsOf(turn).map(({ move }) => move);
      isAtStart = !turn.route;
      allow(open);
      return { caption: captionOf(turn, scene.watched), spoken: spokenOf(turn) };
    },
    end(outcome) {
      const { success, points } = outcome;
      draw(outcome, { hop: true, over: true });
      return {
        caption: success ? t("You reached the flag!") : t("You ran out of steps."),
        verdict:
          points === undefined
            ? t("Points are hidden in this round.")
            : t("Points: {points}", { points: signed(points) }),
      };
    },
  };
}
