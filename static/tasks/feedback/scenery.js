/** The garden's artwork. Each piece is drawn round the centre of its cell. */

import { at } from "../../participant/dom.js";

export const SLAB = `
  <rect x="-46" y="-32" width="92" height="70" rx="13" fill="#c9b48a"/>
  <rect class="slab" x="-46" y="-36" width="92" height="70" rx="13" fill="#f6ead0"/>
  <path d="M-35-24h9M28 24h7m-13 0h.1" stroke="#e5d4ae" stroke-width="2.5"/>`;

/** @param {string} colour */
function flower(colour) {
  const petals = [0, 72, 144, 216, 288].map(
    (angle) => `<circle cy="-4.2" r="3.3" transform="rotate(${angle})"/>`,
  );
  return `<path d="M0 0v13m0-1q4-1 6-5m-6 5q-4-1-6-4" fill="none" stroke="#7cc263" stroke-width="2"/>
    <g fill="${colour}">${petals.join("")}</g><circle r="2.5" fill="#f5a623"/>`;
}

const BLOOMS = ["#ff9db5", "#fff", "#c9a7f5", "#ffe070"];

export const FLOWER_BED = `
  <rect x="-46" y="-32" width="92" height="70" rx="13" fill="#5f3f28"/>
  <rect class="slab" x="-46" y="-36" width="92" height="70" rx="13" fill="#86593a"/>
  ${[-30, -10, 10, 30]
    .flatMap((x, index) => [
      at([x, -22 + (index % 2) * 6], flower(BLOOMS[index])),
      at([x, 8 + (index % 2) * 6], flower(BLOOMS[(index + 2) % 4])),
    ])
    .join("")}`;

export const HEDGE = `
  <path fill="#35753f" d="M-38 37c-12-2-13-17-7-23-7-10-4-24 5-27-2-16 14-27 25-20 7-10 24-10 31 0 12-6 26 5 24 20 9 4 12 17 5 27 6 7 5 21-7 23z"/>
  <path fill="#4a9450" d="M-41 8c-5-8-1-17 6-18-3-14 11-24 22-16 6-11 21-11 27 0 11-7 24 2 21 16 8 3 9 13 4 18-5 8-14 8-20 4-8 9-20 9-27 1-10 7-26 5-33-5z"/>
  <path fill="none" stroke="#78b96b" stroke-width="2.5" d="M-26-12q4-6 10-3M-3-22q5-4 10 0M15-3q5-4 10 0M-13 2q4-4 9-1"/>`;

export const BUSH = at([0, 0], HEDGE, "scale(.42)");

export const HOUSE = `
  <ellipse class="shadow" cy="31" rx="48" ry="6"/>
  <g stroke="#4a3428" stroke-width="1.5">
    <path fill="#b8705a" d="M20-56h11v24H20z"/><path fill="#d9937b" d="M18-59h15v5H18z"/>
    <path fill="#fff8e8" d="M-39 30v-50L0-53l39 33v50z"/>
    <path fill="#d8604a" d="M0-62 47-22l-6 7L0-49l-41 34-6-7z"/>
    <circle fill="#bfe5f2" cy="-31" r="6.5"/><path d="M-6-31H6M0-37v12" stroke-width="1"/>
    <path fill="#ffd778" d="M-17 30V-2a17 16 0 0 1 34 0v32z"/>
    <g class="door-leaf">
      <path fill="#2b8790" d="M-17 30V-2a17 16 0 0 1 34 0v32z"/>
      <path stroke="#1b6870" d="M-6-14v42M6-14v42"/><circle fill="#ffd257" cx="-11" cy="9" r="2.3"/>
    </g>
    <rect fill="#d9c7a0" x="-23" y="29" width="46" height="6" rx="2.5"/>
  </g>
  ${at([-30, 19], flower(BLOOMS[0]), "scale(.75)")}${at([30, 19], flower(BLOOMS[2]), "scale(.75)")}`;

const PAW_PRINT = `<path d="M-6-3q1-2.5 4-1 3 2 3 4t-3 4q-3 1.5-4-1 1-3 0-6z"/>
  <circle cx="1.6" cy="-5.2" r="1.6"/><circle cx="4.6" cy="-2" r="1.7"/>
  <circle cx="4.6" cy="2" r="1.7"/><circle cx="1.6" cy="5.2" r="1.6"/>`;

export const PAW_PRINTS = `<g fill="#a9803f" stroke="#f6ead0" stroke-width="2.5" paint-order="stroke">
  ${at([-19, 6], PAW_PRINT)}${at([1, -7], PAW_PRINT)}${at([21, 6], PAW_PRINT)}</g>`;

export const PUDDLE = `
  <path fill="#8fd0ee" d="M-30 16c-3-9 12-11 22-9 12-5 38-3 37 6 7 9-12 15-26 12-12 4-36 1-33-9z"/>
  <path stroke="#fff" stroke-width="2" d="M-19 15h10M9 19h9"/>`;

export const BUMP = `<path stroke="#4a3428" stroke-width="2.2" d="m41-13 5-6M44 0h8M41 13l5 6"/>`;

export const SIGNPOST = `<circle r="9.5" fill="#1b6e3a" stroke="#fff" stroke-width="1.5"/>
  <path d="M-5 0H5m-4-4 4 4-4 4" fill="none" stroke="#fff" stroke-width="2.2"/>`;

export const CONFETTI = [...Array(14).keys()]
  .map((index) => {
    const colour = ["#ffc23c", "#ff7f9f", "#2b8790", "#9d7be0"][index % 4];
    const reach = 46 + (index % 3) * 8;
    return `<path d="M${reach} 0l5 2" stroke="${colour}" stroke-width="3.5"
      transform="rotate(${-195 + index * 16})"/>`;
  })
  .join("");

const CLOUD = `<path fill="#fff" d="M-20 6c-8 0-8-10 0-10 1-9 14-11 19-4 6-4 14 0 13 5 10-1 10 9 2 9z"/>`;
const TUFT = `<path fill="none" stroke="#74b058" stroke-width="1.6" d="M-3 0l-2-4M0 0v-6M3 0l2-4"/>`;

/**
 * The sky, the fence and the lawn, whose horizon is at y = 0.
 * @param {number[]} viewBox
 */
export function backdrop([left, top, width, height]) {
  /** @type {(gap: number, draw: (x: number, index: number) => string) => string} */
  const every = (gap, draw) =>
    Array.from({ length: Math.ceil(width / gap) }, (_, i) => draw(left + i * gap, i)).join("");
  const pickets = every(14, (x) => `M${x + 2} -4v-22l4.5-5 4.5 5v22z`);
  return `
    <rect x="${left}" y="${top}" width="${width}" height="${height}" fill="#cdebf7"/>
    ${every(170, (x, index) => at([x + 70, top + 15 + (index % 2) * 5], CLOUD, "scale(.8)"))}
    ${every(115, (x, index) => `<circle cx="${x + 20}" cy="${14 + (index % 3) * 5}" r="58" fill="#a9d8a4"/>`)}
    <path d="M${left} -21h${width}m0 10H${left}" stroke="#e6dfcf" stroke-width="3"/>
    <path d="${pickets}" fill="#fffdf6"/>
    <rect x="${left}" y="-6" width="${width}" height="${height}" fill="#9ace74"/>
    ${every(50, (x, index) => at([x + 30, top + height - 3 - (index % 2) * 3], TUFT))}`;
}
