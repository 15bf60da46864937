/** The meadow from above: its tiles, the route so far, and the rabbit. */

/** @import { Move, Walk } from "./types" */

import { at, canvas, group } from "../../participant/dom.js";
import { RABBIT, tile } from "./art.js";
import { exitsOf, groundAt, placeOf, placesOf } from "./walk.js";
import { signed } from "./words.js";

/** @type {(place: number[]) => number[]} */
const middle = (place) => place.map((each) => 100 * each + 50);

/**
 * @param {Element} parent
 * @param {(move: Move, click: MouseEvent) => void} [onPick] For a click on a tile next to the rabbit.
 */
export function drawField(parent, onPick) {
  const picture = canvas(parent, "field meadow-art", [-8, -14, 616, 522]);
  const [tiles, trail, targets] = ["tiles", "trail", "targets"].map((name) => group(picture, name));
  const walker = group(picture, "walker");
  let drawn = "";

  /** @param {Walk} walk */
  function drawTiles({ rows }) {
    if (drawn === rows.join()) return;
    drawn = rows.join();
    const places = rows.flatMap((letters, y) => [...letters].map((_, x) => [x, y]));
    tiles.innerHTML = places
      .map((it) => at(middle(it), tile(groundAt(rows, it) ?? "white")))
      .join("");
  }

  /**
   * @param {Walk} walk
   * @param {{hop?: boolean, over?: boolean}} how
   */
  return function show(walk, { hop = false, over = false } = {}) {
    drawTiles(walk);
    const line = `<polyline points="${placesOf(walk).map(middle).join(" ")}"/>`;
    trail.innerHTML = walk.route ? line + line : "";
    targets.replaceChildren();
    for (const { move, place } of onPick && !over ? exitsOf(walk) : []) {
      const frame = `<rect x="-46" y="-47" width="92" height="92" rx="15"/>`;
      const target = group(targets, `target ${move}`, at(middle(place), frame));
      target.addEventListener("click", (click) => onPick?.(move, click));
    }
    const [x, y] = middle(placeOf(walk));
    const hasMoved = hop && Boolean(walk.route);
    walker.classList.toggle("hopping", hasMoved);
    walker.style.translate = `${x}px ${y}px`;
    walker.innerHTML = RABBIT + (walk.route ? bubble(walk.gained) : "");
  };
}

/** @param {number | undefined} points */
function bubble(points) {
  if (points === undefined) return "";
  const tone = points < 0 ? "loss" : "gain";
  const shape = `<rect x="-31" y="-17" width="62" height="34" rx="17"/><text y="9">${signed(points)}</text>`;
  return `<g class="bubble ${tone}">${at([0, 36], shape)}</g>`;
}
