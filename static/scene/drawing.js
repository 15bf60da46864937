/** What the garden and the scanner share: directions, the width of a tile, and making elements. */

/** @import { Point } from "./types" */

/** A tile's width in drawing units. The scanner's columns line up with the garden's. */
export const TILE = 100;

/** @type {Record<string, Point>} */
export const DIRECTIONS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };

/** @type {Record<string, number>} Degrees to turn artwork that points right. */
export const ANGLES = { left: 180, right: 0, up: -90, down: 90 };

/**
 * Add a group to a drawing. The markup is always our own artwork, never anyone's text.
 * @param {Element} parent
 * @param {string} className
 */
export function group(parent, className, markup = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "g");
  element.setAttribute("class", className);
  element.innerHTML = markup;
  return parent.appendChild(element);
}

/**
 * Add a drawing, which screen readers skip: the scene says the same in words.
 * @param {Element} parent
 * @param {string} className
 * @param {number[]} viewBox
 */
export function canvas(parent, className, viewBox) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  element.setAttribute("class", className);
  element.setAttribute("viewBox", viewBox.join(" "));
  element.setAttribute("aria-hidden", "true");
  return parent.appendChild(element);
}

/**
 * @param {Element} parent
 * @param {string} tag
 */
export function add(parent, tag, className = "", text = "") {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  return parent.appendChild(element);
}

/**
 * @param {Point} point
 * @param {string} markup
 */
export function at([x, y], markup, more = "") {
  return `<g transform="translate(${x} ${y}) ${more}">${markup}</g>`;
}

export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
