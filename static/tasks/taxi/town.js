/** The town: its squares and stops, the taxi, the passenger and the watching robot. */

/** @import { Moment, Stop } from "./types" */

import { at, canvas, group, prefersStillness } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import * as art from "./art.js";
import { parts, stopName } from "./words.js";

/** @type {Record<string, number[]>} */
const NUDGES = { up: [0, -16], down: [0, 16], left: [-14, 0], right: [14, 0] };

export class Town {
  /**
   * @param {Element} parent
   * @param {number} size
   */
  constructor(parent, size) {
    this.size = size;
    const side = 100 * size;
    // What stands around the wall keeps its size on screen, however many squares there are.
    const scale = size / 5;
    const [wide, high] = [132 * scale, 30 * scale];
    const view = [-wide, -high, side + 2 * wide, side + 2 * high];
    this.picture = canvas(parent, "taxi-town", view);
    /** @type {(x: number, y: number, markup: string) => string} */
    const outside = (x, y, markup) => at([x * scale, y * scale], markup, `scale(${scale})`);
    const scenery = group(
      this.picture,
      "",
      `<rect x="-8" y="-8" width="${side + 16}" height="${side + 16}" rx="20" fill="#aab3bf"
        stroke="${art.WALL}" stroke-width="14"/>
      <rect x="-8" y="-8" width="${side + 16}" height="${side + 16}" rx="20" fill="none"
        stroke="#e5ad96" stroke-width="10" stroke-dasharray="3 30"/>
      ${this.#squares()}
      ${outside(-73, 425, `${art.CAFE}<text y="80"/>`)}${outside(569, 66, `${art.PARK}<text y="80"/>`)}
      ${outside(556, 470, FLOWERS)}${outside(590, 330, FLOWERS)}${outside(-90, 280, FLOWERS)}`,
    );
    const [cafe, park] = scenery.querySelectorAll("text");
    [cafe.textContent, park.textContent] = [stopName("L0"), stopName("L1")];
    this.trail = group(this.picture, "");
    this.frame = group(this.picture, "", art.FRAME);
    this.frame.setAttribute("display", "none");
    this.taxi = group(this.picture, "taxi-cab");
    this.body = group(this.taxi, "");
    this.facing = group(this.body, "", at([0, 12], art.TAXI));
    this.passenger = group(this.picture, "");
    this.mark = group(this.picture, "");
    const watcher = group(this.picture, "", outside(-73, 112, `<g class="taxi-robot"/>${BUBBLE}`));
    this.robot = /** @type {Element} */ (watcher.querySelector(".taxi-robot"));
    for (const text of watcher.querySelectorAll("text")) text.textContent = t("Aha!");
  }

  /** @param {number[]} cell */
  centre([x, y]) {
    return [100 * x + 50, 100 * (this.size - y) - 50];
  }

  /** @param {Stop} stop */
  #centreOf(stop) {
    return this.centre(stop === "L0" ? [0, 0] : [this.size - 1, this.size - 1]);
  }

  #squares() {
    const line = [...Array(this.size).keys()];
    const roads = line.flatMap((x) =>
      line.map((y) => at(this.centre([x, y]), art.square(art.ROAD))),
    );
    const stops = /** @type {Stop[]} */ (["L0", "L1"]).map((stop) => {
      const { ground, sign } = art.STOPS[stop];
      return at(
        this.#centreOf(stop),
        `${art.square(ground)}<g opacity=".3" transform="scale(.8)">${sign}</g>`,
      );
    });
    return [...roads, ...stops].join("");
  }

  /** @param {Moment & {round?: number}} moment */
  show({ taxi, passenger, action, worked, mind, round = 1 }, { animate = false } = {}) {
    const { name, stop } = parts(action);
    const [x, y] = this.centre(taxi);
    const moves = animate && Boolean(action) && !prefersStillness();
    this.picture.dataset.passenger = passenger;
    this.picture.dataset.mood = mind?.settled.length ? "aha" : "";
    this.picture.classList.toggle("taxi-moving", moves);
    this.robot.innerHTML = art.robot(round);
    this.taxi.style.transform = `translate(${x}px, ${y}px)`;
    if (!moves || name === "left" || name === "right") {
      this.facing.setAttribute("transform", name === "left" ? "scale(-1 1)" : "");
    }
    this.frame.setAttribute("display", stop ? "inline" : "none");
    if (stop) this.frame.setAttribute("transform", `translate(${this.#centreOf(stop)})`);
    this.passenger.innerHTML = passenger === "taxi" ? "" : this.#waiting(passenger, [x, y]);
    const mark = worked ? stop && art.MARKS.works : action && art.MARKS.fails;
    this.mark.innerHTML = mark ? at([x + 30, y - 32], mark, "scale(1.25)") : "";
    if (moves && !worked) {
      const [dx, dy] = NUDGES[name] ?? [0, -7];
      this.body.animate({ transform: ["none", `translate(${dx}px, ${dy}px)`, "none"] }, 200);
    }
  }

  /**
   * She steps aside for the taxi.
   * @param {Stop} stop
   * @param {number[]} taxi
   */
  #waiting(stop, taxi) {
    const [x, y] = this.#centreOf(stop);
    const isMet = x === taxi[0] && y === taxi[1];
    return at(
      isMet ? [x - 34, y - 22] : [x, y + 3],
      art.PASSENGER,
      `scale(${isMet ? 1.05 : 1.25})`,
    );
  }

  celebrate() {
    this.picture.dataset.mood = "aha";
  }
}

const FLOWERS = `<path d="M-20 8l-4 -10M-16 8v-13M-12 8l4 -10" stroke="#6fae55" stroke-width="3" stroke-linecap="round"/>
  <circle cx="12" cy="-14" r="7" fill="#fff"/><circle cx="12" cy="-14" r="3" fill="#f2a900"/>`;

const BUBBLE = `<g class="taxi-bubble"><path d="M-36 -122h72q14 0 14 14v20q0 14 -14 14h-24l-10 13l-6 -13h-32q-14 0 -14 -14v-20q0 -14 14 -14z"
  fill="#fff" stroke="#33303a" stroke-width="3" stroke-linejoin="round"/><text y="-88"/></g>`;
