/** Teaching a robot by driving a taxi: the town, the robot's cards, and the buttons below them. */

/** @import { Page, View } from "../../participant/types" */
/** @import { Moment, Settings } from "./types" */

import { add } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { Cards } from "./cards.js";
import { drawControls, listenForKeys } from "./controls.js";
import { drawPortrait } from "./figures.js";
import { Town } from "./town.js";
import { describeOutcome, describeStep, describeTown, stopAt } from "./words.js";

export { figures } from "./figures.js";

/**
 * @param {Page<Settings>} page
 * @returns {View<Moment, Moment>}
 */
export default function taxiTask({ scene: { size, robot }, stage, controls, badge, live, answer }) {
  const frame = add(add(stage, "div", "taxi-stage"), "div", "taxi-scene");
  const town = new Town(add(frame, "div", "taxi-ground"), size);
  const cards = robot && new Cards(frame, robot);
  const byKey = drawControls(controls, answer);
  if (live) {
    listenForKeys(byKey);
    new ResizeObserver(([{ contentRect }]) => {
      document.body.style.setProperty("--scene-width", `${contentRect.width}px`);
    }).observe(frame);
  }

  /** @type {(moment: Moment & {round: number}, animate: boolean) => string} */
  function draw(moment, animate) {
    town.show(moment, { animate });
    badge.replaceChildren();
    drawPortrait(badge, moment.round);
    const herStop = moment.passenger === "taxi" ? stopAt(moment.taxi, size) : moment.passenger;
    return moment.mind && cards ? cards.show(moment.mind, herStop === "L1") : "";
  }

  return {
    show(turn) {
      const thoughts = draw(turn, live || Boolean(turn.animate));
      return {
        caption: describeStep(turn, size),
        spoken: `${describeTown(turn, size)} ${thoughts}`,
      };
    },
    end(outcome) {
      draw(outcome, live);
      if (outcome.success) town.celebrate();
      return describeOutcome(outcome);
    },
    counter: (round, rounds) => t("Robot {round} of {rounds}", { round, rounds }),
    onward: () => t("Next robot"),
  };
}
