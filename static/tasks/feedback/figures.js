/**
 * The instructions' pictures, drawn in the person's own garden. Each is a still with made-up
 * values: a before and after would teach how the dog learns, which is what the study asks.
 */

/** @import { Figure } from "../../participant/types" */
/** @import { Garden, Move, Scan, Settings } from "./types" */

import { add, at, canvas } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import { DOG, dogNumbered, portrait } from "./animals.js";
import { DIRECTIONS } from "./geometry.js";
import { ScannerView } from "./scanner.js";
import { Scene } from "./scene.js";
import { BUSH, backdrop, HOUSE } from "./scenery.js";

/**
 * A move toward the door from the middle of the garden, which hints at no way of teaching.
 * @param {Garden} garden
 * @returns {Move}
 */
function sampleMove(garden) {
  /** @type {(tile: number, action: string) => string} */
  const landing = (tile, action) =>
    String(garden.cells[tile].map((place, axis) => place + DIRECTIONS[action][axis]));
  const places = garden.cells.map(String);
  const tiles = [...places.keys()].filter((tile) => garden.targets[tile].length);
  // With the targets hidden, any first move that keeps off the flowers will do.
  const tile = tiles[Math.floor((tiles.length - 1) / 2)] ?? garden.start;
  const open = [...places.filter((_, each) => !garden.flowers.includes(each)), String(garden.door)];
  const action =
    garden.actions[garden.targets[tile][0]] ??
    garden.actions.find((way) => open.includes(landing(tile, way))) ??
    garden.actions.find((way) => places.includes(landing(tile, way)));
  const next = places.indexOf(landing(tile, action));
  const next_tile = next < 0 ? garden.start : next;
  return { tile, action, next_tile, went_home: next < 0, squirrel: false, slipped: false };
}

/**
 * @param {number[][]} values
 * @returns {Scan}
 */
function scanOf(values) {
  const plans = values.map((row) => [...row.keys()].filter((way) => row[way] === Math.max(...row)));
  return { values, plans };
}

/**
 * @param {(move: Move) => Partial<Move>} change How the move differs from the sample.
 * @returns {Figure<Settings>}
 */
function still(change) {
  return (element, settings) => {
    const move = sampleMove(settings.garden);
    const scene = new Scene(element, { ...settings, scanner: "hidden" });
    scene.showMove({ ...move, ...change(move) }, { animate: false });
  };
}

/**
 * Single cells of one of the scanner's rows, each with its meaning. The target is "right".
 * @param {[left: number, right: number, meaning: string][]} examples
 * @returns {Figure<Settings>}
 */
function key(examples) {
  return (element, settings) => {
    const { garden } = settings;
    element.classList.add("key");
    for (const [left, right, meaning] of examples) {
      const item = add(element, "span", "key-item");
      const oneTile = { ...garden, cells: [[0, 0]], door: [9, 0], size: [1, 1], targets: [[1]] };
      const view = new ScannerView(item, { ...settings, garden: /** @type {Garden} */ (oneTile) });
      const others = left === right ? left : 0;
      view.show(scanOf([garden.actions.map((_, action) => [left, right][action] ?? others)]));
      add(item, "span", "", meaning);
    }
  };
}

const SLIDER = `<rect x="26" y="18" width="268" height="8" rx="4" fill="#f3ecdd" stroke="#7d8790"/>
  <circle cx="160" cy="22" r="12" fill="#fff" stroke="#14636b" stroke-width="3"/>
  <text class="word" x="24" y="54"/><text x="160" y="54" text-anchor="middle">0</text>
  <text class="word" x="296" y="54" text-anchor="end"/>`;

const BUTTONS = [24, 166]
  .map(
    (x) => `<rect x="${x}" y="12" width="130" height="40" rx="10" fill="#fff" stroke="#14636b"
      stroke-width="2"/><text class="word" x="${x + 65}" y="37" text-anchor="middle"/>`,
  )
  .join("");

/** @type {(number: number, x: number, y: number) => string} */
const dog = (number, x, y) => at([x, y], `<g data-coat="${dogNumbered(number).coat}">${DOG}</g>`);

/** @type {Record<string, Figure<Settings>>} */
export const figures = {
  // It shows no garden, since conditions may differ.
  welcome(element) {
    const view = [0, -62, 480, 130];
    canvas(element, "", view).innerHTML = [
      backdrop(view),
      at([22, 2], BUSH),
      at([452, 6], BUSH),
      at([388, 10], HOUSE, "scale(1.1)"),
      dog(3, 84, 46),
      dog(2, 178, 54),
      dog(1, 276, 48),
    ].join("");
  },
  round(element) {
    element.insertAdjacentHTML("afterbegin", portrait(Number(element.dataset.round)));
  },
  garden: (element, settings) => new Scene(element, { ...settings, scanner: "hidden" }),
  goal: (element, settings) =>
    new Scene(element, { ...settings, scanner: "hidden" }, { signposts: true }),
  move: still(() => ({})),
  squirrel: still(() => ({ squirrel: true })),
  slip: still(({ tile }) => ({ next_tile: tile, went_home: false, slipped: true })),
  control(element, { control, labels }) {
    if (labels.length) {
      element.classList.add("label-key", control);
      for (const [label] of labels) add(element, "span", "", t(label));
      return;
    }
    const picture = canvas(element, "control-picture", [0, 0, 320, 64]);
    picture.innerHTML = control === "slider" ? SLIDER : BUTTONS;
    const [punish, reward] = picture.querySelectorAll(".word");
    punish.textContent = t("−1 Punish");
    reward.textContent = control === "slider" ? t("Reward +1") : t("+1 Reward");
  },
  scanner(element, settings) {
    const { cells, actions } = settings.garden;
    const samples = [0.2, 0.2, 0.1, 0.9, 0.6, -0.3, 0.3, 1.5, 0.4];
    const values = cells.map((_, tile) =>
      actions.map((_, action) => samples[(tile * actions.length + action) % samples.length]),
    );
    const scene = new Scene(element, { ...settings, scanner: "after" });
    scene.showScanner(scanOf(values));
    scene.showMove(sampleMove(settings.garden), { animate: false });
  },
  preference: key([
    [0.05, 3, t("Likes left a little and right a lot")],
    [-3, -0.05, t("Dislikes left a lot and right a little")],
    [0, 0, t("Neither likes nor dislikes")],
  ]),
  plan: key([
    [0, 1, t("Plans to go the way you want")],
    [1, 0, t("Plans to go another way")],
    [0, 0, t("A tie: picks at random")],
  ]),
};
