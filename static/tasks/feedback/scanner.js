/** The brain scanner: two maps of the garden, one of preferences and one of plans. */

/** @import { Point, Scan, Settings } from "./types" */

import { add, at, canvas, group } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { ANGLES, TILE } from "./geometry.js";
import { arrowShare, scaleOf, verdict } from "./values.js";
import { describeReading } from "./words.js";

// Any value but zero draws a head and a stub, so the smallest still shows its sign.
const HUB = 3.5;
const STUB = 3;
const SHAFT = 30;
const ARROW = `<path class="shaft"/><path class="tip" d="M0-5.5 8.5 0 0 5.5z"/>`;

const HOME = `<path class="home" d="M0-11 13 0H9v10H3V3h-6v7h-6V0h-4z"/>`;
const TICK = `<circle r="7"/><path d="m-3.3 0 2.4 2.6 4.2-5"/>`;
const TIE = `<text class="tie" y="7">?</text>`;

export class ScannerView {
  /**
   * @param {Element} parent
   * @param {Settings} settings
   */
  constructor(parent, settings) {
    const { garden } = settings;
    const flat = garden.actions.length === 2;
    const panel = add(parent, "div", "scanner");
    add(panel, "div", "scanner-name", t("Brain scanner")).setAttribute("aria-hidden", "true");
    this.garden = garden;
    this.settings = settings;
    this.planHeight = flat ? 34 : TILE;
    this.preferences = this.#map(panel, "preference", t("Preference"), flat ? 42 : TILE);
    this.plans = this.#map(panel, "plan", t("Action Plan"), this.planHeight);
    this.pointers = this.preferences.map((cell) => {
      group(cell, "hub", `<circle r="2"/>`);
      return garden.actions.map((action) => {
        const pointer = group(cell, "arrow", ARROW);
        pointer.dataset.action = action;
        pointer.setAttribute("transform", `rotate(${ANGLES[action]})`);
        return pointer;
      });
    });
    this.marks = this.plans.map((cell) => group(cell, "mark"));
    const list = add(panel, "ul", "visually-hidden");
    list.setAttribute("aria-label", t("Brain scanner"));
    this.readings = garden.cells.map(() => add(list, "li"));
    /** What each tile last drew, so that sliding redraws only what changes. */
    this.drawn = garden.cells.map(() => "");
  }

  /** @param {Scan} scan */
  show(scan) {
    const scale = scaleOf(scan, this.settings);
    scan.values.forEach((values, tile) => {
      const reading = `${values}|${scan.plans[tile]}`;
      if (reading === this.drawn[tile]) return;
      this.drawn[tile] = reading;
      for (const [action, value] of values.entries()) {
        this.#drawArrow(tile, action, Math.sign(value), arrowShare(value, scale));
      }
      this.#drawPlan(tile, scan.plans[tile]);
      this.readings[tile].textContent = describeReading(this.garden, scan, tile);
    });
  }

  /** @param {number | null} current The tile that the dog has just moved from. */
  highlight(current) {
    for (const cells of [this.preferences, this.plans]) {
      for (const [tile, cell] of cells.entries())
        cell.classList.toggle("current", tile === current);
    }
  }

  /**
   * @param {Element} panel
   * @param {string} kind
   * @param {string} title
   * @param {number} height
   */
  #map(panel, kind, title, height) {
    const { size, cells, door } = this.garden;
    const section = add(panel, "div", `map ${kind}`);
    add(section, "div", "map-title", title).setAttribute("aria-hidden", "true");
    const svg = canvas(section, "", [0, 0, size[0] * TILE, size[1] * height]);
    /** @type {(cell: Point) => Point} */
    const centre = ([column, row]) => [(column + 0.5) * TILE, (row + 0.5) * height];
    group(svg, "door", at(centre(door), HOME, height === TILE ? "scale(2)" : ""));
    const screen = `<rect class="screen" x="-47.5" y="${2.5 - height / 2}" width="95"
      height="${height - 5}" rx="8"/>`;
    return cells.map((position, tile) => {
      const cell = group(svg, "cell", screen);
      cell.dataset.tile = String(tile);
      cell.setAttribute("transform", `translate(${centre(position)})`);
      return cell;
    });
  }

  /**
   * @param {number} tile
   * @param {number} action
   * @param {number} sign
   * @param {number} share
   */
  #drawArrow(tile, action, sign, share) {
    const pointer = this.pointers[tile][action];
    const [shaft, tip] = pointer.children;
    const end = HUB + STUB + SHAFT * share;
    pointer.dataset.sign = ["negative", "zero", "positive"][sign + 1];
    shaft.setAttribute("d", `M${HUB} 0H${end}`);
    tip.setAttribute("transform", `translate(${end})`);
  }

  /**
   * @param {number} tile
   * @param {number[]} plan
   */
  #drawPlan(tile, plan) {
    const ways = plan.map((action) => this.garden.actions[action]);
    const judged = verdict(this.garden, tile, plan);
    const tall = this.planHeight === TILE;
    const shape = ways.length > 1 ? "m17-4 4 4-4 4" : "M-13 0h26M5-8l8 8-8 8";
    const arrows = ways.map((way) => `<path d="${shape}" transform="rotate(${ANGLES[way]})"/>`);
    const mark = `<g class="${ways.length > 1 ? "tied" : "chosen"}">${arrows.join("")}</g>`;
    const tick = `<g class="tick">${TICK}</g>`;
    Object.assign(this.plans[tile].dataset, { plan: ways.join(" "), verdict: judged });
    this.marks[tile].innerHTML =
      at([0, 0], mark + (ways.length > 1 ? TIE : ""), tall ? "scale(1.7)" : "") +
      (judged === "taught" ? at(tall ? [30, -30] : [35, 0], tick, tall ? "scale(1.7)" : "") : "");
  }
}
