/** The scene in words, for captions and screen readers. */

/** @import { Garden, Move, Point, Scan } from "./types" */

import { verdict } from "./values.js";

const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * People count from 1, from the top left.
 * @param {Garden} garden
 * @param {Point} cell
 */
function placeName(garden, [column, row]) {
  return garden.size[1] === 1 ? `tile ${column + 1}` : `row ${row + 1} column ${column + 1}`;
}

/**
 * @param {Garden} garden
 * @param {number} tile
 */
export function tileName(garden, tile) {
  const name = placeName(garden, garden.cells[tile]);
  return garden.flowers.includes(tile) ? `${name} (flowers)` : name;
}

/** @param {Garden} garden */
export function describeGarden(garden) {
  const tiles = garden.targets.map((targets, tile) => {
    const ways = targets.map((action) => garden.actions[action]).join(" or ");
    return `${tileName(garden, tile)}: ${ways || "any way"}`;
  });
  const door = garden.size[1] === 1 ? placeBeside(garden) : placeName(garden, garden.door);
  return (
    `A garden of ${tiles.length} tiles, counted from the left. The door is at ${door}. ` +
    `The dog starts on ${tileName(garden, garden.start)}. The way to teach is ${tiles.join("; ")}.`
  );
}

/** @param {Garden} garden */
function placeBeside({ door: [column], size: [columns] }) {
  if (column === 0) return "the left end";
  return column === columns - 1 ? "the right end" : `position ${column + 1}`;
}

/**
 * What the dog did, to follow its name.
 * @param {Move} move
 */
export function describeMove({ action, squirrel, slipped, went_home, tile, next_tile }) {
  const went = squirrel ? `saw a squirrel and ran ${action}` : `went ${action}`;
  if (slipped) {
    return `${squirrel ? went : `tried to go ${action}`}, but ${went_home ? "slid home" : "slipped"}.`;
  }
  if (went_home) return `${went}, and is home.`;
  return next_tile === tile ? `${went}, into the hedge.` : `${went}.`;
}

/**
 * @param {Garden} garden
 * @param {Move} move
 */
export function describeRoute(garden, move) {
  const end = move.went_home ? "the door" : tileName(garden, move.next_tile);
  return `From ${tileName(garden, move.tile)} to ${end}.`;
}

/**
 * @param {Garden} garden
 * @param {Scan} scan
 * @param {number} tile
 */
export function describeReading(garden, { values, plans }, tile) {
  const plan = plans[tile];
  const ways = plan.map((action) => garden.actions[action]).join(" and ");
  const mark = { free: "any plan will do", taught: "on target", untaught: "not on target" };
  const preferences = garden.actions.map(
    (action, index) => `${action} ${NUMBER.format(values[tile][index])}`,
  );
  return (
    `${tileName(garden, tile)}: plan ${plan.length > 1 ? `tied between ${ways}` : ways}, ` +
    `${mark[verdict(garden, tile, plan)]}. Preference ${preferences.join(", ")}.`
  );
}

/**
 * How a dog's training ended: a headline, and a sentence to follow it.
 * @param {string} name
 * @param {{success: boolean, steps: number}} outcome
 */
export function describeOutcome(name, { success, steps }) {
  const taken = `${steps} ${steps === 1 ? "step" : "steps"}`;
  return success
    ? [`${name} has learned the way home!`, `Training took ${taken}.`]
    : [`${name} is out of steps.`, `After ${taken}, ${name} has not learned the whole way home.`];
}
