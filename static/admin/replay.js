/** The replay page: which round is on show, and fetching its steps as they are taken. */

/** @import { Recording, Standing } from "./types" */

import { add, embedded, find } from "../participant/dom.js";
import { frame } from "../participant/kind.js";
import { follow } from "./live.js";
import { Player } from "./player.js";

/** @type {Standing} */
let standing = embedded("standing");
/** @type {Map<number, Recording>} */
const recordings = new Map();
let round = 1;
let following = false;
// One fetch at a time, so that an older answer never replaces a newer one.
let queue = Promise.resolve();
let reviewing = false;

const hashOf = (/** @type {number} */ number) => `#${frame.round_key}-${number}`;

const player = new Player(() => {
  following = false;
  history.replaceState(null, "", hashOf(round));
  drawTabs();
});

function drawTabs() {
  const tabs = document.createElement("nav");
  standing.rounds.forEach(({ name, result }, index) => {
    const tab = addTab(tabs, hashOf(index + 1), name, index + 1 === round && !following);
    add(tab, "span", "hint", result);
  });
  if (standing.playing) addTab(tabs, "#live", "Follow live", following);
  find("#condition").textContent = standing.rounds[round - 1]?.condition ?? "";
  const shown = find("#round-tabs");
  if (shown.innerHTML === tabs.innerHTML) return;
  const focused = shown.querySelector(":focus")?.getAttribute("href");
  shown.replaceChildren(...tabs.children);
  if (focused) shown.querySelector(`[href="${focused}"]`)?.closest("a")?.focus();
}

/**
 * @param {Element} tabs
 * @param {string} href
 * @param {string} name
 * @param {boolean} isCurrent
 */
function addTab(tabs, href, name, isCurrent) {
  const tab = add(tabs, "a", "", name);
  tab.setAttribute("href", href);
  if (isCurrent) tab.setAttribute("aria-current", "true");
  return tab;
}

/** @param {string} path */
async function request(path) {
  const response = await fetch(`${find("#replay").dataset.address}/${path}`);
  const answer = await response.json().catch(() => ({ error: "Please reload this page." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : "");

/** @param {string} message */
function explain(message) {
  Object.assign(find("#trouble"), { hidden: !message, textContent: message });
}

/** @type {WeakSet<Recording>} */
const reviewed = new WeakSet();

/** A review can take as long as a baseline, so the replay goes on without it. */
async function review() {
  const [number, played] = [round, recordings.get(round)];
  if (reviewing || !played || reviewed.has(played)) return;
  reviewing = true;
  reviewed.add(played);
  const remarks = await request(`${number}/review`).catch((error) => {
    return { columns: [], total: "", note: messageOf(error), data: null };
  });
  Object.assign(recordings.get(number) ?? played, { review: remarks });
  reviewing = false;
  player.redraw();
  review();
}

async function refresh() {
  const met = standing.rounds.length;
  if (following) round = met;
  drawTabs();
  find("#replay").hidden = !met;
  if (!met) return explain("This participant has not reached the task.");
  const [number, known] = [round, recordings.get(round)];
  try {
    /** @type {Recording} */
    const played = known?.outcome ? known : await request(String(number));
    played.review ??= recordings.get(number)?.review;
    recordings.set(number, played);
    explain("");
    if (number === round) player.load(number, played, following);
    review();
  } catch (error) {
    explain(`The steps did not load. ${messageOf(error)}`);
  }
}

function readAddress() {
  following = location.hash === "#live";
  const wanted = Number(location.hash.match(/-(\d+)$/)?.[1] ?? 1);
  round = Math.max(1, Math.min(wanted, standing.rounds.length));
  queue = queue.then(refresh);
}

addEventListener("hashchange", readAddress);
readAddress();
follow((/** @type {Standing} */ update) => {
  standing = update;
  queue = queue.then(refresh);
});
