/** Where a route has been, and what lies around its end. A place is a column and a row. */

/** @import { Colour, Ground, Move, Walk } from "./types" */

/** @type {Colour[]} */
export const COLOURS = ["orange", "purple", "blue"];
/** @type {Record<string, Ground>} */
const GROUNDS = { o: "orange", p: "purple", b: "blue", ".": "white", S: "white", G: "goal" };
/** @type {Record<string, number[]>} */
const OFFSETS = { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] };
/** @type {Move[]} */
export const MOVES = ["up", "left", "down", "right"];

/** @type {(rows: string[], place: number[]) => Ground | undefined} */
export const groundAt = (rows, [x, y]) => GROUNDS[rows[y]?.[x]];

/**
 * @param {number[]} place
 * @param {string} move Its word or its letter.
 */
export function beyond([x, y], move) {
  const [across, down] = OFFSETS[move[0].toUpperCase()];
  return [x + across, y + down];
}

/**
 * The start, and then each place entered.
 * @param {Pick<Walk, "rows" | "route">} walk
 */
export function placesOf({ rows, route }) {
  const row = rows.findIndex((letters) => letters.includes("S"));
  const places = [[rows[row].indexOf("S"), row]];
  for (const move of route) places.push(beyond(places[places.length - 1], move));
  return places;
}

/** @type {(walk: Walk) => number[]} */
export const placeOf = (walk) => placesOf(walk)[walk.route.length];

/**
 * The moves that stay in the meadow, each with the tile that it leads to.
 * @param {Walk} walk
 */
export function exitsOf(walk) {
  return MOVES.flatMap((move) => {
    const place = beyond(placeOf(walk), move);
    const ground = groundAt(walk.rows, place);
    return ground ? [{ move, place, ground }] : [];
  });
}
