/** The artwork. Each piece is centred on its origin, and a square of the town is 100 wide. */

import { at } from "../../participant/dom.js";

const INK = "#33303a";
const inked = (/** @type {string} */ markup) =>
  `<g stroke="${INK}" stroke-width="3" stroke-linejoin="round" stroke-linecap="round">${markup}</g>`;

const HEAD = `<circle r="12" fill="#e8b088"/>
  <path d="M-12 -1a12 12 0 0 1 24 0q-9 -1 -14 -7q-3 6 -10 7z" fill="#5a3324"/>
  <circle cy="-16" r="5" fill="#5a3324"/>
  <path d="M-4 2v.5M4 2v.5"/><path d="M-3 7q3 2 6 0" fill="none" stroke-width="1.6"/>`;

export const PASSENGER = inked(`<path d="M-5 20v10M5 20v10" stroke-width="4"/>
  <path d="M8 2l11 -10" stroke-width="4"/><circle cx="20" cy="-10" r="3.5" fill="#e8b088" stroke-width="2"/>
  <path d="M-7 -3h14l6 24h-26z" fill="#c2409a"/>${at([0, -13], HEAD)}`);

export const TAXI = `<ellipse cy="27" rx="40" ry="5" fill="#0002"/>${inked(`
  <rect x="-12" y="-37" width="20" height="10" rx="3" fill="#fff"/>
  <path d="M-42 14v-12q0 -7 8 -8l5 -16q2 -6 8 -6h30q6 0 9 6l8 16q16 1 16 11v9q0 5 -5 5h-74q-5 0 -5 -5z" fill="#ffc928"/>
  <path d="M-27 -5l4 -16q1 -2 3 -2h28q3 0 4 2l8 16z" fill="#d9f2fb" stroke-width="2"/>
  <g class="taxi-rider">${at([-6, -15], `${HEAD}`, "scale(.95)")}
    <path d="M-17 -4h22" stroke="#c2409a" stroke-width="4"/></g>
  <path d="M-34 3h62" stroke-width="4" stroke-dasharray="4 4" stroke-linecap="butt"/>
  <path d="M-32 7h62" stroke-width="4" stroke-dasharray="0 2 4 2" stroke-linecap="butt"/>
  <circle cx="37" cy="4" r="3" fill="#fff" stroke-width="1.5"/>
  <circle cx="-23" cy="19" r="8" fill="#dfe5ea" stroke-width="6"/>
  <circle cx="23" cy="19" r="8" fill="#dfe5ea" stroke-width="6"/>`)}`;

export const TAXI_WITH_PASSENGER = `<g data-passenger="taxi">${TAXI}</g>`;

export const TREE = inked(`<path d="M-5 38v-30h10v30z" fill="#96613a"/>
  <path d="M-20 16a17 17 0 0 1 -6 -31a26 24 0 0 1 52 0a17 17 0 0 1 -6 31z" fill="#3f9d55"/>
  <path d="M-15 -12q3 -12 14 -13" fill="none" stroke="#9fdc8f" stroke-width="4"/>`);

const CUP =
  inked(`<path d="M-9 -36q-6 6 0 11t0 9M7 -36q-6 6 0 11t0 9" fill="none" stroke-width="4"/>
  <path d="M22 -1h6a10 10 0 0 1 0 20h-10" fill="none" stroke-width="6"/>
  <path d="M-28 -8h52v14a26 26 0 0 1 -52 0z" fill="#e2543e"/>
  <path d="M-34 34h64" stroke-width="6"/><path d="M-19 1v6q0 7 5 12" fill="none" stroke="#ffc4b5" stroke-width="4"/>`);

export const CAFE = `${inked(`<rect x="-40" y="-22" width="80" height="66" rx="3" fill="#fff6e4"/>
  <rect x="8" y="8" width="22" height="36" fill="#96613a"/>
  <rect x="-31" y="8" width="30" height="22" rx="2" fill="#d9f2fb"/>
  <path d="M-40 -24h80l6 20a9.2 8 0 0 1 -18.4 0a9.2 8 0 0 1 -18.4 0a9.2 8 0 0 1 -18.4 0a9.2 8 0 0 1 -18.4 0a9.2 8 0 0 1 -18.4 0z" fill="#e2543e"/>
  <path d="M-16 -21l-2 19M16 -21l2 19" stroke="#fff" stroke-width="13" stroke-linecap="butt"/>`)}
  ${at([0, -52], CUP, "scale(.75)")}`;

export const PARK = `${at([-14, -46], TREE, "scale(.8)")}${at([10, -8], TREE, "scale(1.15)")}
  ${inked(`<path d="M-34 30v16M-8 30v16"/><path d="M-38 26h34v7h-34zM-39 37h36v4h-36z" fill="#d99a55" stroke-width="2"/>`)}`;

/** Each stop's sign, and the colour of its square. */
export const STOPS = {
  L0: { sign: CUP, ground: "#ffd5c8" },
  L1: { sign: TREE, ground: "#c9eeb9" },
};

const SHELLS = ["#8fc7f2", "#c6b1f5", "#ffb98a", "#8fe0cd", "#f7a9c8"];

/** @param {number} round Each round has a robot of another colour. */
export function robotHead(round) {
  const shell = SHELLS[(round - 1) % SHELLS.length];
  return inked(`<path d="M0 -26v-12"/><circle class="taxi-bulb" cy="-42" r="6" fill="#fff"/>
    <rect x="-38" y="-9" width="76" height="20" rx="6" fill="#dfe5ea"/>
    <rect x="-32" y="-26" width="64" height="52" rx="16" fill="${shell}"/>
    <rect x="-24" y="-17" width="48" height="34" rx="11" fill="#243a4d" stroke="none"/>
    <g stroke="#8ff5e6" fill="none">
      <path class="taxi-watching" d="M-9 -5v3M12 -5v3" stroke-width="8"/>
      <path class="taxi-watching" d="M-2 9h7"/>
      <path class="taxi-glad" d="M-16 -3q5 -9 10 0M6 -3q5 -9 10 0M-8 6q8 9 16 0" stroke-width="3.5"/>
    </g>`);
}

/** @param {number} round */
export function robot(round) {
  const shell = SHELLS[(round - 1) % SHELLS.length];
  return `<ellipse cy="76" rx="32" ry="5" fill="#0002"/>${inked(`
    <rect x="-24" y="60" width="48" height="15" rx="7.5" fill="#7d8790"/>
    <path d="M-20 34q-14 6 -12 20" fill="none" stroke-width="5"/>
    <rect x="-21" y="24" width="42" height="38" rx="9" fill="${shell}"/>
    <rect x="10" y="32" width="24" height="29" rx="3" fill="#fff" transform="rotate(10 22 46)"/>
    <path d="M17 40l11 2M16 47l11 2M15 54l6 1" stroke-width="2"/>`)}${robotHead(round)}`;
}

/** A failure is violet and not red, since it may be just what the teacher meant to show. */
export const MARKS = {
  works: `<circle r="17" fill="#1b6e3a" stroke="#fff" stroke-width="3"/>
    <path d="M-8 1l5 6l11 -13" fill="none" stroke="#fff" stroke-width="4.5" stroke-linecap="round" stroke-linejoin="round"/>`,
  fails: `<circle r="17" fill="#6a3fb5" stroke="#fff" stroke-width="3"/>
    <path d="M-6 -6l12 12M6 -6l-12 12" stroke="#fff" stroke-width="4.5" stroke-linecap="round"/>`,
  open: `<circle r="17" fill="#ffc23c" stroke="#fff" stroke-width="3"/>
    <path d="M-6 -4a6 6 0 1 1 8 5.5q-2 1 -2 2.5M0 10v.1" fill="none" stroke="${INK}" stroke-width="4" stroke-linecap="round"/>`,
};

/** @type {Record<string, number>} */
export const TURNS = { right: 0, down: 90, left: 180, up: 270 };

/** @param {string} way */
export const arrow = (way) =>
  `<path d="M-13 0h25M1 -12l12 12l-12 12" transform="rotate(${TURNS[way]})" fill="none"
    stroke="currentColor" stroke-width="5.5" stroke-linecap="round" stroke-linejoin="round"/>`;

export const ROAD = "#e6e9ee";
export const WALL = "#b5654a";
export const GRASS = "#a9d883";
export const FRAME = `<rect x="-46" y="-46" width="92" height="92" rx="14" fill="none" stroke="#1660d0" stroke-width="10"/>`;

/** @type {(fill: string) => string} */
export const square = (fill) =>
  `<rect x="-47" y="-47" width="94" height="94" rx="13" fill="${fill}"/>`;
