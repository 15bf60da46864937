/** Everything that the taxi task says. */

/** @import { Moment, Stop } from "./types" */

import { plural, t } from "../../participant/language.js";

/** @type {(action: string | null) => {name: string, stop: Stop | undefined}} */
export function parts(action) {
  const stop = /** @type {Stop | undefined} */ (action?.match(/L[01]/)?.[0]);
  return { name: action?.split("(")[0] ?? "", stop };
}

export const stopName = (/** @type {Stop} */ stop) => (stop === "L0" ? t("Café") : t("Park"));

/** @returns {Record<string, string>} */
export const buttonLabels = () => ({
  up: t("Drive up"),
  left: t("Drive left"),
  down: t("Drive down"),
  right: t("Drive right"),
  "pickup(P,L0)": t("Pick up at the café"),
  "pickup(P,L1)": t("Pick up at the park"),
  "dropoff(P,L0)": t("Drop off at the café"),
  "dropoff(P,L1)": t("Drop off at the park"),
});

/** @returns {Record<string, string>} */
export const headings = () => ({
  pickup: t("Does picking up at a stop work if…"),
  dropoff: t("Does dropping off at a stop work if…"),
  up: t("Does driving up work if…"),
  down: t("Does driving down work if…"),
  left: t("Does driving left work if…"),
  right: t("Does driving right work if…"),
});

/**
 * Each card's words, by its ID or else by its case.
 * @returns {Record<string, string>}
 */
export const situations = () => ({
  "pickup:L0": t("She waits at the café, and the taxi is there?"),
  "pickup:L1": t("She waits at the park, and the taxi is there?"),
  "taxi-away": t("She waits at that stop, but the taxi is away?"),
  "passenger-away": t("The taxi is at that stop, but she is at the other?"),
  "both-away": t("Both at one stop, but you press the other’s button?"),
  aboard: t("The taxi is at that stop, with her already aboard?"),
  "dropoff:L0": t("She is in the taxi, at the café?"),
  "dropoff:L1": t("She is in the taxi, at the park?"),
  elsewhere: t("She is in the taxi, away from that stop?"),
  waiting: t("Both are at that stop, but she is not in the taxi?"),
  "wall-up": t("There is a wall just above?"),
  "wall-down": t("There is a wall just below?"),
  "wall-left": t("There is a wall just to the left?"),
  "wall-right": t("There is a wall just to the right?"),
  "clear-up": t("There is no wall just above?"),
  "clear-down": t("There is no wall just below?"),
  "clear-left": t("There is no wall just to the left?"),
  "clear-right": t("There is no wall just to the right?"),
});

/** @type {(taxi: number[], size: number) => Stop | undefined} */
export function stopAt([x, y], size) {
  if (x === y && x === 0) return "L0";
  return x === y && x === size - 1 ? "L1" : undefined;
}

/** @type {(moment: Moment, size: number) => string} */
function whyItFailed({ action, taxi, passenger }, size) {
  const { name, stop } = parts(action);
  if (!stop) return t("The wall is in the way.");
  if (stopAt(taxi, size) !== stop) {
    return stop === "L0" ? t("The taxi is not at the café.") : t("The taxi is not at the park.");
  }
  if (!action?.includes("(P,")) return "";
  if (name === "dropoff") return t("She is not in the taxi.");
  return passenger === "taxi" ? t("She is already in the taxi.") : t("Nobody is waiting here.");
}

/** @type {(moment: Moment, size: number) => string} */
export function describeStep(moment, size) {
  if (!moment.action) return t("The robot is watching. What will you show it?");
  const taught = Boolean(moment.mind?.settled.length);
  if (!moment.worked) {
    return `${taught ? t("A useful failure!") : t("That failed.")} ${whyItFailed(moment, size)}`;
  }
  /** @type {Record<string, string>} */
  const done = {
    up: t("You drove up."),
    down: t("You drove down."),
    left: t("You drove left."),
    right: t("You drove right."),
    pickup: t("She got in."),
    dropoff: t("She got out."),
  };
  const said = done[parts(moment.action).name];
  return taught ? `${said} ${t("The robot learned from that!")}` : said;
}

/** @type {(moment: Moment, size: number) => string} */
export function describeTown({ taxi, passenger }, size) {
  const places = { L0: t("The taxi is at the café."), L1: t("The taxi is at the park.") };
  const stop = stopAt(taxi, size);
  const square = { column: taxi[0] + 1, row: size - taxi[1], size };
  const where = t(
    "The taxi is in column {column} and row {row} of {size}, from the top left.",
    square,
  );
  const whereabouts = {
    L0: t("The passenger waits at the café."),
    L1: t("The passenger waits at the park."),
    taxi: t("The passenger is in the taxi."),
  };
  return `${stop ? places[stop] : where} ${whereabouts[passenger]}`;
}

/** @param {number} count */
export const leftToLearn = (count) =>
  count ? plural("{count} card to go", "{count} cards to go", count) : t("All learned");

/** @param {{success: boolean, steps: number}} outcome */
export function describeOutcome({ success, steps }) {
  if (!success) {
    return { caption: t("Out of steps."), verdict: t("The robot has not learned everything yet.") };
  }
  return {
    caption: t("The robot has got it!"),
    verdict: plural("You taught it in {count} step.", "You taught it in {count} steps.", steps),
  };
}
