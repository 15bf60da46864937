/** What the garden and the scanner share: directions, and the width of a tile. */

/** @import { Point } from "./types" */

/** A tile's width in drawing units. The scanner's columns line up with the garden's. */
export const TILE = 100;

/** @type {Record<string, Point>} */
export const DIRECTIONS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };

/** @type {Record<string, number>} Degrees to turn artwork that points right. */
export const ANGLES = { left: 180, right: 0, up: -90, down: 90 };
