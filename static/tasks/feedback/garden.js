/** The garden, and the dog moving about in it. */

/** @import { Garden, Move, Point } from "./types" */

import { add, at, canvas, group, prefersStillness } from "../../participant/dom.js";
import { DOG, dogNumbered, SQUIRREL } from "./animals.js";
import { ANGLES, DIRECTIONS, TILE } from "./geometry.js";
import * as art from "./scenery.js";

/** How long a move takes to watch. */
export const MOVE_MS = 380;

// scene.css sizes the drawing from the same proportions.
const ROW = 80;
const MARGIN = { side: 30, top: 56, bottom: 14 };
const FEET = 20;

/** @type {Record<string, Point>} Along the tile's foot, where they cover least of the dog. */
const SIGN_PLACES = { left: [-35, 26], up: [-12, 28], down: [12, 28], right: [35, 26] };

/** @type {(cell: Point) => Point} */
const centre = ([column, row]) => [(column + 0.5) * TILE, (row + 0.5) * ROW];

/** @type {(point: Point) => string} */
const translate = ([x, y]) => `translate(${x}px, ${y}px)`;

/** @type {(viewBox: number[]) => number[]} */
const widened = ([x, y, width, height]) => [x - 4 * TILE, y, width + 8 * TILE, height];

export class GardenView {
  /**
   * @param {Element} parent
   * @param {Garden} garden
   * @param {boolean} signposts Whether each tile shows the way that the dog should learn.
   */
  constructor(parent, garden, signposts) {
    const [columns, rows] = garden.size;
    const viewBox = [
      -MARGIN.side,
      -MARGIN.top,
      columns * TILE + 2 * MARGIN.side,
      rows * ROW + MARGIN.top + MARGIN.bottom,
    ];
    this.garden = garden;
    this.svg = canvas(add(parent, "div", "lawn"), "garden", viewBox);
    group(this.svg, "backdrop", art.backdrop(widened(viewBox)) + hedges(garden));
    this.tiles = garden.cells.map((cell, tile) => {
      const ground = garden.flowers.includes(tile) ? art.FLOWER_BED : art.SLAB;
      return group(this.svg, "tile", at(centre(cell), ground));
    });
    this.tracks = group(this.svg, "tracks");
    // Only on the top row has the roof room to rise.
    const scale = garden.door[1] === 0 ? "translate(4 -7) scale(1.18)" : "scale(.8)";
    this.house = group(this.svg, "house", at(centre(garden.door), art.HOUSE, scale));
    this.dog = group(this.svg, "dog");
    this.confetti = group(this.dog, "confetti-origin");
    this.figure = group(group(this.dog, "footing"), "facing", DOG);
    if (signposts) group(this.svg, "signposts", signs(garden));
    this.squirrel = group(this.svg, "squirrel");
    this.rest(garden.start);
  }

  /** @param {number} number */
  setDog(number) {
    this.dog.dataset.coat = dogNumbered(number).coat;
  }

  /**
   * Stand the dog on a tile, with no move to show.
   * @param {number} tile
   */
  rest(tile) {
    this.#tidy();
    this.house.classList.remove("open");
    this.dog.style.transform = translate(centre(this.garden.cells[tile]));
  }

  /**
   * Leave the dog where the move ends, with its tracks on the tile that it left.
   * @param {Move} move
   * @param {boolean} animate
   */
  showMove(move, animate) {
    const { cells, door } = this.garden;
    const [across, down] = DIRECTIONS[move.action];
    const from = centre(cells[move.tile]);
    const to = centre(move.went_home ? door : cells[move.next_tile]);
    const blocked = !move.went_home && move.next_tile === move.tile;

    this.rest(move.tile);
    this.tiles[move.tile].classList.add("current");
    this.house.classList.toggle("open", move.went_home);
    // At home the dog has stepped back into the doorway, and so looks smaller.
    const end = translate(to) + (move.went_home ? " translate(2px, 11px) scale(0.68)" : "");
    this.dog.style.transform = end;
    if (across) this.figure.setAttribute("transform", `scale(${across} 1)`);
    this.tracks.innerHTML = move.slipped
      ? at(from, art.PUDDLE)
      : at(from, blocked ? art.BUMP : art.PAW_PRINTS, `rotate(${ANGLES[move.action]})`);
    if (move.squirrel) this.#showSquirrel(move.slipped ? from : to, across, down);

    if (!animate || prefersStillness()) return;
    /** @type {Point} */
    const lunge = [from[0] + across * 24, from[1] + down * 20];
    const path = blocked || move.slipped ? [from, lunge] : [from];
    const transform = [...path.map(translate), end];
    this.dog.animate({ transform }, { duration: MOVE_MS, easing: "ease" });
    this.#trot();
  }

  celebrate() {
    this.#tidy();
    const burst = group(this.confetti, "confetti", art.CONFETTI);
    if (prefersStillness()) return;
    burst.animate({ scale: [0.2, 1], opacity: [0, 1] }, { duration: 450, easing: "ease-out" });
    this.#swing(".trunk", { translate: ["0 0", "0 -12px", "0 0"] }, 420, 3);
    this.#swing(".tail", { rotate: ["0deg", "24deg", "0deg"] }, 200, 12);
  }

  #tidy() {
    for (const animation of this.dog.getAnimations({ subtree: true })) animation.cancel();
    for (const layer of [this.tracks, this.squirrel, this.confetti]) layer.replaceChildren();
    for (const tile of this.tiles) tile.classList.remove("current");
  }

  /**
   * Just beyond the dog, and looking back at it.
   * @param {Point} beside
   * @param {number} across
   * @param {number} down
   */
  #showSquirrel([x, y], across, down) {
    /** @type {Point} */
    const perch = [x + across * 56 + down * 18, y + FEET + (down < 0 ? -66 : down * 32)];
    this.squirrel.innerHTML = at(perch, SQUIRREL, `scale(${across > 0 ? -1 : 1} 1)`);
  }

  // Every movement ends by itself, so nothing distracts someone who is thinking.
  #trot() {
    const stride = ["0deg", "26deg", "0deg", "-26deg", "0deg"];
    this.#swing(".leg.stride", { rotate: stride }, MOVE_MS / 2, 2);
    this.#swing(".leg:not(.stride)", { rotate: [...stride].reverse() }, MOVE_MS / 2, 2);
    this.#swing(".trunk", { translate: ["0 0", "0 -4px", "0 0"] }, MOVE_MS / 2, 2);
    this.#swing(".ear", { rotate: ["0deg", "22deg", "0deg"] }, MOVE_MS / 2, 2);
    this.#swing(".tail", { rotate: ["0deg", "20deg", "0deg"] }, 280, 4);
  }

  /**
   * @param {string} parts
   * @param {PropertyIndexedKeyframes} frames
   * @param {number} duration
   * @param {number} iterations
   */
  #swing(parts, frames, duration, iterations) {
    for (const part of this.dog.querySelectorAll(parts)) {
      part.animate(frames, { duration, iterations, easing: "ease-in-out" });
    }
  }
}

/**
 * A hedge on every cell that is neither a tile nor the door, and bushes on every side that the
 * dog can walk into.
 * @param {Garden} garden
 */
function hedges({ actions, cells, door, size: [columns, rows] }) {
  const open = new Set([...cells, door].map(String));
  const edges = actions.includes("up") ? [-12, rows * ROW + 12] : [];
  let markup = "";
  for (const y of edges) {
    for (let x = 0; x <= columns * TILE; x += TILE / 4) markup += at([x, y], art.BUSH);
  }
  for (let row = 0; row < rows; row++) {
    for (const x of [-20, columns * TILE + 20]) {
      for (const y of [12, 38, 64]) markup += at([x, row * ROW + y], art.BUSH);
    }
    for (let column = 0; column < columns; column++) {
      if (!open.has(String([column, row]))) markup += at(centre([column, row]), art.HEDGE);
    }
  }
  return markup;
}

/** @param {Garden} garden */
function signs({ cells, targets, actions }) {
  /** @type {(tile: number, action: string) => string} */
  const sign = (tile, action) => {
    const post = at(SIGN_PLACES[action], art.SIGNPOST, `rotate(${ANGLES[action]})`);
    return at(centre(cells[tile]), post);
  };
  return targets.flatMap((wanted, tile) => wanted.map((way) => sign(tile, actions[way]))).join("");
}
