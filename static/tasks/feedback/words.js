/** The scene in words, for captions and screen readers. */

/** @import { Garden, Move, Point, Scan, Settings } from "./types" */

import { list, number, plural, t } from "../../participant/language.js";
import { verdict } from "./values.js";

/** @type {Record<string, string>} */
const WAYS = { left: t("left"), right: t("right"), up: t("up"), down: t("down") };

/** @type {(garden: Garden, actions: number[]) => string[]} */
const wayNames = (garden, actions) => actions.map((action) => WAYS[garden.actions[action]]);

/**
 * People count from 1, from the top left.
 * @param {Garden} garden
 * @param {Point} cell
 */
function placeName(garden, [across, down]) {
  const [column, row] = [across + 1, down + 1];
  if (garden.size[1] === 1) return t("tile {column}", { column });
  return t("row {row} column {column}", { row, column });
}

/**
 * @param {Garden} garden
 * @param {number} tile
 */
function tileName(garden, tile) {
  const place = placeName(garden, garden.cells[tile]);
  return garden.flowers.includes(tile) ? t("{place} (flowers)", { place }) : place;
}

/** @param {Garden} garden */
export function describeGarden(garden) {
  const count = garden.cells.length;
  const lessons = garden.targets.map((targets, tile) => {
    const [place, ways] = [tileName(garden, tile), list(wayNames(garden, targets), "disjunction")];
    if (garden.hides_targets) return garden.flowers.includes(tile) ? `${place}.` : "";
    if (!ways) return t("On {place}, any way will do.", { place });
    return t("On {place}, the way to teach is {ways}.", { place, ways });
  });
  return [
    plural("A garden of {count} tile.", "A garden of {count} tiles, counted from the left.", count),
    describeDoor(garden),
    t("The dog starts on {place}.", { place: tileName(garden, garden.start) }),
    ...lessons,
  ].join(" ");
}

/** @param {Garden} garden */
function describeDoor(garden) {
  const [[column], [columns, rows]] = [garden.door, garden.size];
  if (rows === 1 && column === 0) return t("The door is at the left end.");
  if (rows === 1 && column === columns - 1) return t("The door is at the right end.");
  return t("The door is at {place}.", { place: placeName(garden, garden.door) });
}

/**
 * @param {string} name
 * @param {Move} move
 */
export function describeMove(name, { action, squirrel, slipped, went_home, tile, next_tile }) {
  const who = { name, way: WAYS[action] };
  if (slipped && went_home) {
    return squirrel
      ? t("{name} saw a squirrel and ran {way}, but slid home.", who)
      : t("{name} tried to go {way}, but slid home.", who);
  }
  if (slipped) {
    return squirrel
      ? t("{name} saw a squirrel and ran {way}, but slipped.", who)
      : t("{name} tried to go {way}, but slipped.", who);
  }
  if (went_home) {
    return squirrel
      ? t("{name} saw a squirrel and ran {way}, and is home.", who)
      : t("{name} went {way}, and is home.", who);
  }
  if (next_tile === tile) {
    return squirrel
      ? t("{name} saw a squirrel and ran {way}, into the hedge.", who)
      : t("{name} went {way}, into the hedge.", who);
  }
  return squirrel ? t("{name} saw a squirrel and ran {way}.", who) : t("{name} went {way}.", who);
}

/**
 * @param {Garden} garden
 * @param {Move} move
 */
export function describeRoute(garden, move) {
  const start = tileName(garden, move.tile);
  if (move.went_home) return t("From {start} to the door.", { start });
  return t("From {start} to {end}.", { start, end: tileName(garden, move.next_tile) });
}

/**
 * @param {Garden} garden
 * @param {Scan} scan
 * @param {number} tile
 */
export function describeReading(garden, { values, plans }, tile) {
  const plan = { place: tileName(garden, tile), ways: list(wayNames(garden, plans[tile])) };
  const preferences = garden.actions.map(
    (action, index) =>
      `${WAYS[action]} ${number(values[tile][index], { maximumSignificantDigits: 3 })}`,
  );
  return [
    plans[tile].length > 1
      ? t("{place}: plan tied between {ways}.", plan)
      : t("{place}: plan {ways}.", plan),
    {
      unjudged: "",
      free: t("Any plan will do."),
      taught: t("On target."),
      untaught: t("Not on target."),
    }[verdict(garden, tile, plans[tile])],
    t("Preference: {values}.", { values: list(preferences, "unit") }),
  ].join(" ");
}

/**
 * @param {string} name
 * @param {{success: boolean, steps: number}} outcome
 */
export function describeOutcome(name, { success, steps }) {
  if (success) {
    return {
      caption: t("{name} has learned the way home!", { name }),
      verdict: plural("Training took {count} step.", "Training took {count} steps.", steps),
    };
  }
  return {
    caption: t("{name} is out of steps.", { name }),
    verdict: plural(
      "After {count} step, {name} has not learned the whole way home.",
      "After {count} steps, {name} has not learned the whole way home.",
      steps,
      { name },
    ),
  };
}

/**
 * Where a dog has got to, if it is trained in days.
 * @param {Settings} settings
 * @param {Move} move
 */
export function describeDay({ days = 1, day_steps: steps }, { day = 1, day_step: step = 1 }) {
  if (steps === 1) return days === 1 ? "" : t("Day {day} of {days}", { day, days });
  return days === 1 ? undefined : t("Day {day} of {days}, step {step}", { day, days, step });
}
