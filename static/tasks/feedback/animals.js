/** The dog and the squirrel. Both face right and stand on the origin; animals.css colours them. */

import { at } from "../../participant/dom.js";
import { t } from "../../participant/language.js";

const DOGS = [
  { name: t("Biscuit"), coat: "golden" },
  { name: t("Pepper"), coat: "slate" },
  { name: t("Cocoa"), coat: "brown" },
  { name: t("Domino"), coat: "spotted" },
  { name: t("Maple"), coat: "red" },
  { name: t("Mochi"), coat: "cream" },
];

/** @param {number} number From 1. A long study meets the same coats again. */
export function dogNumbered(number) {
  return DOGS[(number - 1) % DOGS.length];
}

const PAW = `<path class="light bare" d="M-4.6-7h9l3 3.5-1 3.5h-9l-2-2z"/>`;
const FORELEG = "M-5.5-23-4.6-4q0 4 4 4h5q3.4 0 3-3t-3-3.6L5.5-22";
const HINDLEG = "M-6.5-27q-3 8 .5 14l1.4 9q0 4 4 4h5q3.4 0 3-3t-3-3.6V-12q6-4 5-12";

/**
 * @param {number} x
 * @param {string} outline
 * @param {string} classes
 */
function leg(x, outline, classes) {
  const parts = `<path class="bare" d="${outline}"/>${PAW}<path fill="none" d="${outline}"/>`;
  return at([x, 0], `<g class="leg ${classes}">${parts}</g>`);
}

const HEAD = `
  <path class="dark floppy" d="M7-15c8-3 15 3 16 12 .3 5-4 7-7 4z"/>
  <path class="dark pointed" d="M4-15q5-9 11-11 4 8 1 19z"/>
  <path class="fur" d="M-18-1c0-10 8-16 18-16s17 6 18 14c4 2 6 5 6 8 0 7-9 11-21 11-13 0-21-6-21-17z"/>
  <path class="light bare" d="M4-16h3q0 11 8 13c5 1 8 4 8 8 0 6-8 10-19 10-6 0-8-4-6-8C0 2 6 0 4-16z"/>
  <ellipse class="dark bare spots" cx="-2.5" cy="-4.5" rx="6" ry="7"/>
  <ellipse class="cheek bare" cx="-6" cy="4.5" rx="3.6" ry="2.3"/>
  <path class="tongue" d="M7 9.5c-1 9 8 9 7.5-.5l-2.5-1.5z"/>
  <path fill="none" d="M3.5 7q4 5 9 .5 4 3.5 7-.5M12.5 3v4.5"/>
  <path class="ink" d="M9 0q4-2 8 0 0 3.5-4.3 4Q9 3.5 9 0z"/>
  <g class="eyes bare">
    <ellipse class="ink" cx="-1" cy="-4" rx="2.6" ry="3.1"/>
    <ellipse class="ink" cx="12.5" cy="-6" rx="2.2" ry="2.8"/>
    <path fill="none" stroke="#fff" stroke-width="1.9" d="M-.2-5.2h.01M13.1-7.1h.01"/>
  </g>
  <path class="dark floppy ear" d="M-7-15c-8-4-16 3-18 14-1 8 2 12 6 11 7-2 11-14 12-25z"/>
  <g class="pointed">
    <path class="dark" d="M-17.5-4q-4-13 0-23 10 3 14 11"/>
    <path class="cheek bare" d="M-15-10q-2-6-.5-12 5 3 7 7z"/>
  </g>`;

/** @param {number} number */
export function portrait(number) {
  return `<svg class="portrait" data-coat="${dogNumbered(number).coat}" viewBox="-28 -30 56 52"
    aria-hidden="true"><g class="animal">${HEAD}</g></svg>`;
}

export const DOG = `
  <ellipse class="shadow" rx="30" ry="4.5"/>
  <g class="animal trunk">
    <g class="tail">
      <path class="fur" d="M-21-27c-11-1-18-11-14-24 1-3 4-2 4.5 0 2 8 6 13 13 15z"/>
      <path class="light bare" d="M-35.2-44q0-8 2.4-8 1.5 0 3.5 7-3-1-3 2z"/>
    </g>
    ${leg(-11, HINDLEG, "shade stride")}${leg(15, FORELEG, "shade")}
    <path class="fur" d="M-26-27c0-10 9-12 19-11l19-3c10 2 13 12 10 20-2 7-10 9-18 8l-17-2c-8 1-13-4-13-12z"/>
    <path class="light bare" d="M11-33h11q3 15-8 19-4-8-3-19z"/>
    <path class="dark bare saddle" d="M-20-35.5q6-3 13-1.7l7-1c2 13-17 16-20 2.7z"/>
    ${leg(-18, HINDLEG, "fur")}${leg(6, FORELEG, "fur stride")}
    <path class="bare dark spots" d="M-19-31a3 3 0 1 0 .1 0M-8-35a3.6 3 0 1 0 .1 0M-3-24a2.4 2.4 0 1 0 .1 0M6-17a1.8 1.8 0 1 0 .1 0"/>
    <path class="collar" d="M2-38q8 9 20 5l.5 4.5Q8-24-.5-34z"/>
    <circle fill="#ffd257" cx="16" cy="-25" r="2.8"/>
    ${at([15, -47], `<g class="head">${HEAD}</g>`)}
  </g>`;

export const SQUIRREL = `
  <ellipse class="shadow" cx="-2" rx="14" ry="2.8"/>
  <g class="animal" stroke-width="1.2">
    <path fill="#d9803a" d="M-4-2c-11 0-13-9-10-16 1-4-1-5-4-4-4-6 0-15 8-15 9 0 12 9 8 17z"/>
    <path fill="none" stroke="#f6c48e" stroke-width="2.2" d="M-14-30c6-5 10 2 7 9"/>
    <path fill="#b85f26" d="M-7-7c0-8 4-13 10-13 6 1 8 7 7 13-.5 4-2 5-2 5 4 0 4 2 2 2H-1c-4 0-6-3-6-7z"/>
    <path class="bare" fill="#fbe3c0" d="M6-17c4 3 4 10 1 14-4-2-4-10-1-14z"/>
    <path fill="#b85f26" d="M1-27q-2-6 0-9 4 2 5 7c5 0 8 4 10 7-1 4-6 5-10 5-6 0-8-6-5-10z"/>
    <path fill="none" d="M-2-10q6 0 5 7"/>
    <path fill="#e9b566" d="M9-13c-1 8 8 8 7 0z"/><path fill="#7a4a22" d="M8-13c1-4 8-4 9 0z"/>
    <path fill="none" d="M3-15q2 4 7 4"/>
    <circle class="ink" cx="8.5" cy="-24" r="1.1"/><circle class="ink" cx="15.6" cy="-22" r=".6"/>
  </g>`;
