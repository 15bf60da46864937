/**
 * The scene: a garden with its dog, and the brain scanner. It only draws what it is given, so the
 * task, the instructions' figures and the dashboard's replay all share it. It needs scene.css and
 * animals.css, and fits the width of its element and the CSS length `--scene-height`.
 */

/** @import { Move, Scan, Settings } from "./types" */

import { add } from "../../participant/dom.js";
import { GardenView } from "./garden.js";
import { ScannerView } from "./scanner.js";
import { previewed } from "./values.js";
import { describeGarden } from "./words.js";

export class Scene {
  #element;
  #garden;
  #scanner;
  /** @type {Scan | null} */
  #scan = null;

  /**
   * @param {HTMLElement} element Its content is replaced.
   * @param {Settings} settings
   * @param {{signposts?: boolean}} options Signposts show each tile's target. By default they
   *   stand wherever the way home is not simply one direction.
   */
  constructor(element, settings, options = {}) {
    const { garden, scanner } = settings;
    const [columns, rows] = garden.size;
    const { signposts = new Set(garden.targets.map(String)).size > 1 } = options;
    element.replaceChildren();
    element.classList.add("scene");
    element.style.setProperty("--columns", String(columns));
    element.style.setProperty("--rows", String(rows));
    const frame = add(element, "div", `scene-frame ${rows === 1 ? "corridor" : "grid"}`);
    frame.classList.toggle("scanned", scanner !== "hidden");
    add(element, "p", "visually-hidden", describeGarden(garden));
    this.#element = element;
    this.#scanner = scanner === "hidden" ? null : new ScannerView(frame, settings);
    this.#garden = new GardenView(frame, garden, signposts);
    this.setDog(1);
    new ResizeObserver(() => this.#keepDogInView()).observe(element);
  }

  /** @param {number} number From 1; it chooses the coat. */
  setDog(number) {
    this.#garden.setDog(number);
  }

  /** @param {Scan | null} scan */
  showScanner(scan) {
    this.#scan = scan;
    if (scan) this.#scanner?.show(scan);
  }

  /**
   * Show what feedback at a slider position (-100 to 100) would do, or with null, what is so now.
   * @param {number | null} position
   * @returns {Scan | null} What is shown.
   */
  preview(position) {
    const shown = this.#scan && position !== null ? previewed(this.#scan, position) : this.#scan;
    if (shown) this.#scanner?.show(shown);
    return shown;
  }

  /**
   * Walk the dog through a move. A later call cuts the walk short.
   * @param {Move} move
   */
  showMove(move, { animate = true } = {}) {
    this.#garden.showMove(move, animate);
    this.#scanner?.highlight(move.tile);
    this.#keepDogInView();
  }

  /** @param {number} tile */
  rest(tile) {
    this.#garden.rest(tile);
    this.#scanner?.highlight(null);
  }

  celebrate() {
    this.#garden.celebrate();
    this.#scanner?.highlight(null);
  }

  /** A garden too wide for the screen scrolls sideways, by keyboard too, and follows the dog. */
  #keepDogInView() {
    const element = this.#element;
    if (element.scrollWidth <= element.clientWidth + 1) return element.removeAttribute("tabindex");
    element.tabIndex = 0;
    const tile = element.querySelector(".tile.current") ?? this.#garden.dog;
    const [inner, outer] = [tile.getBoundingClientRect(), element.getBoundingClientRect()];
    element.scrollLeft += inner.x + inner.width / 2 - (outer.x + outer.width / 2);
  }
}
