/** Reading what the page's template provides, and adding to it. */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} selector
 * @param {ParentNode} parent
 */
export function find(selector, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * The JSON in the element with this id, or null if the page has none.
 * @param {string} id
 */
export function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

export function sceneSettings() {
  return embedded("scene-settings");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function add(parent, tag, className = "", text = "") {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  return parent.appendChild(element);
}

/**
 * Add a drawing, which screen readers skip: say the same in words.
 * @param {Element} parent
 * @param {string} className
 * @param {number[]} viewBox
 */
export function canvas(parent, className, viewBox) {
  const element = document.createElementNS(SVG, "svg");
  element.setAttribute("class", className);
  element.setAttribute("viewBox", viewBox.join(" "));
  element.setAttribute("aria-hidden", "true");
  return parent.appendChild(element);
}

/**
 * Add a group to a drawing. The markup is artwork, never anyone's text.
 * @param {Element} parent
 * @param {string} className
 */
export function group(parent, className, markup = "") {
  const element = document.createElementNS(SVG, "g");
  element.setAttribute("class", className);
  element.innerHTML = markup;
  return parent.appendChild(element);
}

/**
 * @param {number[]} point
 * @param {string} markup
 */
export function at([x, y], markup, more = "") {
  return `<g transform="translate(${x} ${y}) ${more}">${markup}</g>`;
}

export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
