/** Reading what the page's template provides. */

/**
 * @param {string} selector
 * @param {ParentNode} parent
 */
export function find(selector, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** @returns {import("../scene/types").Settings} */
export function sceneSettings() {
  return JSON.parse(find("#scene-settings").textContent ?? "");
}
