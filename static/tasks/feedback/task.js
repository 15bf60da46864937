/** Training a dog: the garden and the scanner, with the feedback control below them. */

/** @import { Page, View } from "../../participant/types" */
/** @import { Move, Scanned, Settings } from "./types" */

import { find } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { dogNumbered, portrait } from "./animals.js";
import { Control } from "./control.js";
import { Scene } from "./scene.js";
import {
  describeDay,
  describeMove,
  describeOutcome,
  describeReading,
  describeRoute,
} from "./words.js";

export { figures } from "./figures.js";

/**
 * @param {Page<Settings>} page
 * @returns {View<Move & Scanned, Scanned>}
 */
export default function dogTask({ scene: settings, stage, controls, badge, live, answer }) {
  const scene = new Scene(stage, settings);
  const control = new Control(controls, settings, { onChoose: preview, onAnswer: answer });
  let tile = settings.garden.start;

  /** @param {number | null} position */
  function preview(position) {
    const shown = scene.preview(position);
    return shown && settings.scanner === "live"
      ? describeReading(settings.garden, shown, tile)
      : "";
  }

  // The panel and the page's frame line up with the scene, whose width follows the window's height.
  new ResizeObserver(([{ contentRect }]) => {
    if (live) document.body.style.setProperty("--scene-width", `${contentRect.width}px`);
  }).observe(find(".scene-frame", stage));

  return {
    show(turn) {
      tile = turn.tile;
      scene.setDog(turn.round);
      scene.showScanner(turn.scanner);
      scene.showMove(turn, { animate: live || Boolean(turn.animate) });
      badge.innerHTML = portrait(turn.round);
      control.open();
      return {
        caption: describeMove(dogNumbered(turn.round).name, turn),
        spoken: describeRoute(settings.garden, turn),
        progress: describeDay(settings, turn),
      };
    },
    interval({ day = 1, day_step }) {
      if (day_step !== 1) return null;
      return {
        caption: t("Day {day} is over.", { day: day - 1 }),
        verdict: "",
        onward: t("Start day {day}", { day }),
      };
    },
    end(outcome) {
      control.close();
      scene.showScanner(outcome.scanner);
      // A verdict would colour the ratings that may follow.
      if (settings.days) {
        const { name } = dogNumbered(outcome.round);
        return { caption: t("That is all for {name}.", { name }), verdict: "", neutral: true };
      }
      if (outcome.success) scene.celebrate();
      return describeOutcome(dogNumbered(outcome.round).name, outcome);
    },
    counter: (dog, dogs) =>
      settings.days && dogs === 1 ? "" : t("Dog {dog} of {dogs}", { dog, dogs }),
    onward: (dog) => t("Next dog: meet {name}", { name: dogNumbered(dog).name }),
  };
}
