/** The instructions' pictures. */

/** @import { Figure } from "../../participant/types" */
/** @import { Settings } from "./types" */

import { add, at, canvas } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import * as art from "./art.js";
import { Card, Cards, drawAnswer, drawSituation } from "./cards.js";
import { drawControls } from "./controls.js";
import { Town } from "./town.js";
import { buttonLabels } from "./words.js";

/** @type {(parent: Element, round: number) => void} */
export function drawPortrait(parent, round) {
  const picture = canvas(parent, "taxi-portrait", [-42, -52, 84, 84]);
  picture.innerHTML = art.robotHead(round);
  parent.prepend(picture);
}

/** @type {Record<string, Figure<Settings>>} */
export const figures = {
  welcome(element) {
    canvas(element, "", [0, 0, 480, 130]).innerHTML = [
      `<path d="M0 76q60 -30 130 -8t170 -8t180 10v60h-480z" fill="${art.GRASS}"/>
      <path d="M0 98h480v32h-480z" fill="#aab3bf"/>
      <path d="M0 115h480" stroke="#fff" stroke-width="2.5" stroke-dasharray="16 14"/>`,
      at([62, 60], art.CAFE, "scale(.72)"),
      at([122, 70], art.PASSENGER, "scale(.85)"),
      at([436, 60], art.PARK, "scale(.72)"),
      at([226, 92], art.TAXI, "scale(-1.15 1.15)"),
      at([338, 44], art.robot(1), "scale(.66)"),
    ].join("");
  },
  round: (element) => drawPortrait(element, Number(element.dataset.round)),
  town(element, { size }) {
    const middle = Math.floor(size / 2);
    const town = new Town(add(element, "span", "taxi-ground"), size);
    town.show({ taxi: [middle, middle], passenger: "L0", action: null, worked: false });
  },
  controls: (element) => drawControls(element),
  tries(element) {
    const row = add(element, "span", "taxi-row");
    for (const works of [true, false]) {
      const card = add(row, "span", "taxi-card");
      drawSituation(card, works ? "pickup:L0" : "pickup:taxi-away");
      add(card, "span", "taxi-question", buttonLabels()["pickup(P,L0)"]);
      const words = works ? t("It works") : t("It fails");
      drawAnswer(add(card, "span", "taxi-answer"), works ? "works" : "fails", words);
    }
  },
  mind(element, { robot }) {
    if (!robot) return;
    const open = robot.questions.filter(({ works }) => works || !robot.assumes).map(({ id }) => id);
    new Cards(element, robot, { scrolls: false }).show({ open, here: [], settled: [] });
  },
  cards(element, { robot }) {
    if (!robot) return;
    const question =
      robot.questions.find(({ works }) => works === robot.assumes) ?? robot.questions[0];
    const row = add(element, "span", "taxi-row");
    /** @type {[open: string[], here: string[], meaning: string][]} */
    const stages = [
      [[question.id], [], t("Not learned yet")],
      [[question.id], [question.id], t("One press would show it")],
      [[], [], t("Learned")],
    ];
    for (const [open, here, meaning] of stages) {
      const item = add(row, "span", "taxi-example");
      new Card(item, question, robot.assumes).show({ open, here, settled: [] });
      add(item, "span", "", meaning);
    }
  },
};
