/** A round's steps in figures: the table of them all, and the readout of the one on show. */

/** @import { Recording } from "./types" */

import { add, find } from "../participant/dom.js";

const body = find("#steps");

/** @param {Recording} played */
const columnsOf = ({ remarks, review }) => [...remarks.columns, ...(review?.columns ?? [])];

/** @param {(index: number) => void} choose */
export function onStepChosen(choose) {
  body.addEventListener("click", ({ target }) => {
    const row = target instanceof Element && target.closest("tr");
    if (row) choose(row.sectionRowIndex);
  });
}

/**
 * @param {Recording} played
 * @param {(index: number, row: HTMLElement) => void} finishRow
 */
export function drawSteps(played, finishRow) {
  const columns = columnsOf(played).map((column) => {
    return { ...column, classes: column.numeric ? `${column.key} numeric` : column.key };
  });
  const head = find("#columns");
  head.replaceChildren();
  add(head, "th", "", "Step");
  for (const { classes, label } of columns) add(head, "th", classes, label);
  played.response_ms.forEach((_, index) => {
    // A row that is there keeps its button, which may have the focus.
    const row = /** @type {HTMLElement} */ (body.children[index] ?? addRow(index + 1));
    for (const cell of [...row.children].slice(1)) cell.remove();
    for (const { classes, cells } of columns) add(row, "td", classes, cells[index] ?? "");
    finishRow(index, row);
  });
  for (const row of [...body.children].slice(played.response_ms.length)) row.remove();
  const { remarks, review } = played;
  find("#sum").textContent = [remarks.total, review?.total].filter(Boolean).join(" · ");
  find("#remarks").textContent = [remarks.note, review?.note].filter(Boolean).join(" ");
}

/** @param {number} step */
function addRow(step) {
  const row = add(body, "tr");
  add(add(row, "td"), "button", "", String(step)).ariaLabel = `Step ${step}`;
  return row;
}

/**
 * @param {Recording} played
 * @param {number} index
 */
export function drawReadout(played, index) {
  const cells = played.response_ms.map((took) => `${(took / 1000).toFixed(1)} s`);
  const list = find("#replay-readout");
  list.replaceChildren();
  for (const each of [...columnsOf(played), { key: "took", readout: "Time taken", cells }]) {
    if (!each.readout) continue;
    const item = add(list, "div");
    add(item, "dt", "", each.readout);
    add(item, "dd", "", each.cells[index] ?? "–").id = each.key;
  }
}

/** @param {number} index */
export function highlightStep(index) {
  body.querySelector("[aria-current]")?.removeAttribute("aria-current");
  body.children[index]?.setAttribute("aria-current", "step");
  const row = body.children[index] ?? body.lastElementChild;
  const frame = body.closest(".scroll");
  if (!row || !frame) return;
  // Only the table scrolls: on a phone, the page must stay on the picture.
  const [inner, outer] = [row.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom) {
    frame.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
