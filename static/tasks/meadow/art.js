/** The artwork. A tile is 100 wide, and everything is drawn about its own middle. */

/** @import { Ground } from "./types" */

import { at } from "../../participant/dom.js";

const petals = [0, 60, 120, 180, 240, 300]
  .map((turn) => `<circle cy="-13" r="8.5" transform="rotate(${turn})"/>`)
  .join("");

/** Each colour also has a shape and a lightness of its own, for those who see no hue. */
const EMBLEMS = {
  orange: `<g class="bloom">${petals}</g><circle class="heart" r="7.5"/>`,
  purple: `<path class="bloom" d="M0-24 6.5-9 23-7.5 10.5 3.5 14 20 0 11.5-14 20-10.5 3.5-23-7.5-6.5-9Z"/>`,
  blue: `<path class="bloom" d="M0-24C6-13 16-5 16 6A16 16 0 0 1-16 6C-16-5-6-13 0-24Z"/>
    <path class="shine" d="M-8 6A8 8 0 0 0-1 14"/>`,
  white: `<path class="tuft" d="M-28 26l-3-8m8 8v-11m5 11 3-8M22-20l-2-6m7 6 2-7"/>`,
  goal: `<path class="pole" d="M-16 32V-32"/><path class="flag" d="M-16-32H28L17-17 28-2H-16Z"/>`,
};

/** @type {(ground: Ground) => string} */
export const tile = (ground) => `<g class="patch ${ground}">
  <rect class="side" x="-46" y="-43" width="92" height="90" rx="15"/>
  <rect class="top" x="-46" y="-47" width="92" height="89" rx="15"/>
  ${at([0, -2], EMBLEMS[ground])}</g>`;

const HEAD = `
  <ellipse class="fur" cx="-11" cy="-39" rx="8.5" ry="20" transform="rotate(-9 -11 -22)"/>
  <ellipse class="fur" cx="11" cy="-39" rx="8.5" ry="20" transform="rotate(14 11 -22)"/>
  <ellipse class="pink" cx="-11" cy="-39" rx="3.5" ry="13" transform="rotate(-9 -11 -22)"/>
  <ellipse class="pink" cx="11" cy="-39" rx="3.5" ry="13" transform="rotate(14 11 -22)"/>
  <ellipse class="fur" cy="-9" rx="24" ry="20"/>
  <circle class="pink" cx="-15" cy="-3" r="4"/><circle class="pink" cx="15" cy="-3" r="4"/>
  <circle class="eye" cx="-9" cy="-11" r="3.2"/><circle class="eye" cx="9" cy="-11" r="3.2"/>
  <path class="line" d="M-2-6h4L0-4v2m-5 1q2.5 3 5-1 2.5 4 5 1"/>`;

const BODY = `
  <ellipse class="shade" cy="36" rx="27" ry="6"/>
  <circle class="fur" cx="-21" cy="24" r="7"/>
  <ellipse class="fur" cy="19" rx="19" ry="16"/>
  <ellipse class="fur" cx="-11" cy="33" rx="9" ry="5"/><ellipse class="fur" cx="11" cy="33" rx="9" ry="5"/>
  <path class="scarf" d="M-17 6Q0 15 17 6L16 13 10 15 13 25 5 26 3 17Q-8 18-16 13Z"/>`;

const BINOCULARS = `
  <path class="line" d="M-3-12h6"/>
  <circle class="lens" cx="-11" cy="-11" r="9"/><circle class="lens" cx="11" cy="-11" r="9"/>
  <path class="glint" d="M-15-12q1-3 4-3M7-12q1-3 4-3"/>
  <circle class="fur" cx="-22" cy="-2" r="5.5"/><circle class="fur" cx="22" cy="-2" r="5.5"/>`;

export const RABBIT = `<g class="rabbit">${BODY}${HEAD}</g>`;
export const PARTNER = `<g class="rabbit partner">${BODY}${HEAD}${BINOCULARS}</g>`;
export const ARROW = `<path d="M0 8V-8M-7-1 0-8 7-1"/>`;

const daisies = [30, 104, 196, 262, 338, 452].map((x, index) =>
  at([x, 121 - (index % 2) * 4], `<g class="daisy">${petals}<circle r="8"/></g>`, "scale(.2)"),
);

export const WELCOME = `
  <circle fill="#ffe38a" cx="432" cy="26" r="15"/>
  <path fill="#fff" d="M52 34a9 9 0 0 1 10-12 13 13 0 0 1 24 0 8 8 0 0 1 8 12ZM290 26a7 7 0 0 1 8-9 10 10 0 0 1 19 0 6 6 0 0 1 6 9Z"/>
  <path fill="#b5dfa8" d="M0 62Q70 30 160 56T320 50 480 56V130H0Z"/>
  <path fill="#98cd74" d="M0 72Q120 56 240 68T480 66V130H0Z"/>
  ${["white", "orange", "purple", "blue", "goal"]
    .map((ground, index) =>
      at([116 + 62 * index, 88], tile(/** @type {Ground} */ (ground)), "scale(.6 .48)"),
    )
    .join("")}
  ${daisies.join("")}${at([116, 68], RABBIT, "scale(.8)")}`;
