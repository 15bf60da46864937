/**
 * The instructions' pictures, drawn in the person's own garden. Each is a still with made-up
 * values: a before and after would teach how the dog learns, which is what the study asks.
 */

/** @import { Move, Scan } from "../scene/types" */

import { add, canvas, DIRECTIONS } from "../scene/drawing.js";
import { ScannerView } from "../scene/scanner.js";
import { Scene } from "../scene/scene.js";
import { sceneSettings } from "./dom.js";

const settings = sceneSettings();
const { garden, arrows } = settings;
const everyAction = [...garden.actions.keys()];

/**
 * A move toward the door from the middle of the garden, which hints at no way of teaching.
 * @returns {Move}
 */
function sampleMove() {
  const tiles = [...garden.cells.keys()].filter((tile) => garden.targets[tile].length);
  const tile = tiles[Math.floor((tiles.length - 1) / 2)];
  const action = garden.actions[garden.targets[tile][0]];
  const landing = String(garden.cells[tile].map((place, axis) => place + DIRECTIONS[action][axis]));
  const next = garden.cells.map(String).indexOf(landing);
  const next_tile = next < 0 ? garden.start : next;
  return { tile, action, next_tile, went_home: next < 0, squirrel: false, slipped: false };
}

/**
 * @param {number[][]} values
 * @returns {Scan}
 */
function scanOf(values) {
  const plans = values.map((row) => everyAction.filter((way) => row[way] === Math.max(...row)));
  return { values, plans };
}

/** @type {(element: HTMLElement, options?: {signposts: boolean}) => Scene} */
const gardenAlone = (element, options) =>
  new Scene(element, { ...settings, scanner: "hidden" }, options);

/**
 * Single cells of one of the scanner's rows, each with its meaning. The target is "right".
 * @param {HTMLElement} element
 * @param {[left: number, right: number, meaning: string][]} examples
 */
function key(element, examples) {
  element.classList.add("key");
  for (const [left, right, meaning] of examples) {
    const item = add(element, "span", "key-item");
    const oneTile = { ...garden, cells: [[0, 0]], door: [9, 0], size: [1, 1], targets: [[1]] };
    const view = new ScannerView(item, /** @type {typeof garden} */ (oneTile), arrows);
    const others = left === right ? left : 0;
    view.show(scanOf([everyAction.map((action) => [left, right][action] ?? others)]));
    add(item, "span", "", meaning);
  }
}

const SLIDER = `<rect x="26" y="18" width="268" height="8" rx="4" fill="#f3ecdd" stroke="#7d8790"/>
  <circle cx="160" cy="22" r="12" fill="#fff" stroke="#14636b" stroke-width="3"/>
  <text x="24" y="54">−1 Punish</text><text x="160" y="54" text-anchor="middle">0</text>
  <text x="296" y="54" text-anchor="end">Reward +1</text>`;

const BUTTONS = ["−1 Punish", "+1 Reward"]
  .map(
    (label, index) => `<rect x="${24 + index * 142}" y="12" width="130" height="40" rx="10"
      fill="#fff" stroke="#14636b" stroke-width="2"/>
      <text x="${89 + index * 142}" y="37" text-anchor="middle">${label}</text>`,
  )
  .join("");

/** @type {Record<string, ((element: HTMLElement) => void) | undefined>} */
const FIGURES = {
  garden: (element) => gardenAlone(element),
  goal: (element) => gardenAlone(element, { signposts: true }),
  move: (element) => gardenAlone(element).showMove(sampleMove(), { animate: false }),
  squirrel(element) {
    gardenAlone(element).showMove({ ...sampleMove(), squirrel: true }, { animate: false });
  },
  slip(element) {
    const move = sampleMove();
    const stuck = { ...move, next_tile: move.tile, went_home: false, slipped: true };
    gardenAlone(element).showMove(stuck, { animate: false });
  },
  control(element) {
    const picture = settings.control === "slider" ? SLIDER : BUTTONS;
    canvas(element, "control-picture", [0, 0, 320, 64]).innerHTML = picture;
  },
  scanner(element) {
    const samples = [0.2, 0.2, 0.1, 0.9, 0.6, -0.3, 0.3, 1.5, 0.4];
    const sample = (/** @type {number} */ tile) =>
      everyAction.map((action) => samples[(tile * everyAction.length + action) % samples.length]);
    const scene = new Scene(element, { ...settings, scanner: "after" });
    scene.showScanner(scanOf([...garden.cells.keys()].map(sample)));
    scene.showMove(sampleMove(), { animate: false });
  },
  preference: (element) =>
    key(element, [
      [0.05, 3, "Likes left a little and right a lot"],
      [-3, -0.05, "Dislikes left a lot and right a little"],
      [0, 0, "Neither likes nor dislikes"],
    ]),
  plan: (element) =>
    key(element, [
      [0, 1, "Plans to go the way you want"],
      [1, 0, "Plans to go another way"],
      [0, 0, "A tie: picks at random"],
    ]),
};

for (const element of document.querySelectorAll("[data-figure]")) {
  if (!(element instanceof HTMLElement)) continue;
  const draw = FIGURES[element.dataset.figure ?? ""];
  // A name that is no figure's still shows the researcher's description.
  if (draw) draw(element);
  else element.textContent = element.getAttribute("aria-label");
}
