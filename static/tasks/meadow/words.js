/** What the page says of a walk. */

/** @import { Ground, Move, Walk } from "./types" */

import { list, number, t } from "../../participant/language.js";
import { COLOURS, exitsOf, groundAt, placeOf } from "./walk.js";

/** @type {(ground: Ground) => string} */
export const nameOf = (ground) =>
  ({
    orange: t("Orange"),
    purple: t("Purple"),
    blue: t("Blue"),
    white: t("White"),
    goal: t("Flag"),
  })[ground];

/** @type {(move: Move) => string} */
export const labelOf = (move) =>
  ({
    up: t("Move up"),
    down: t("Move down"),
    left: t("Move left"),
    right: t("Move right"),
  })[move];

/** @type {(points: number) => string} */
export const signed = (points) => number(points, { signDisplay: "exceptZero" }).replace("-", "−");

/**
 * @param {Walk} walk
 * @param {boolean} watched
 */
export function captionOf(walk, watched) {
  if (watched) return t("Show your partner which colours are safe.");
  if (walk.part === "told") return t("Reach the flag with as many points as you can.");
  if (walk.part === "recall") return t("A new meadow. The same colours are safe as last round.");
  const ground = groundAt(walk.rows, placeOf(walk)) ?? "white";
  if (ground === "white") return t("Which colours are safe this time? Find out on your way.");
  const colour = nameOf(ground);
  return walk.gained
    ? t("{colour} is dangerous: you lost 2 points.", { colour })
    : t("{colour} is safe: you lost nothing.", { colour });
}

/**
 * The picture in words. A round's first step also has the rule and the whole meadow.
 * @param {Walk} walk
 */
export function spokenOf(walk) {
  const [column, row] = placeOf(walk).map((each) => each + 1);
  const around = exitsOf(walk).map(({ move, ground }) => `${labelOf(move)}: ${nameOf(ground)}.`);
  const here = [t("You are in row {row}, column {column}.", { row, column }), ...around];
  return [...(walk.route ? [] : [...ruleOf(walk), ...rowsOf(walk)]), ...here].join(" ");
}

/** @type {(walk: Walk) => string[]} */
const ruleOf = ({ dangerous }) =>
  (dangerous ? COLOURS : []).map(
    (colour) => `${nameOf(colour)}: ${dangerous?.includes(colour) ? t("Dangerous") : t("Safe")}.`,
  );

/** @type {(walk: Walk) => string[]} */
export const rowsOf = ({ rows }) =>
  rows.map((letters, y) => {
    const tiles = list([...letters].map((_, x) => nameOf(groundAt(rows, [x, y]) ?? "white")));
    return t("Row {row}: {tiles}.", { row: y + 1, tiles });
  });
