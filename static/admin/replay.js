/** The replay page: which dog is on show, and fetching its steps as they are taken. */

/** @import { Lesson, Standing } from "./types" */

import { add, find } from "../participant/dom.js";
import { portrait } from "../tasks/feedback/animals.js";
import { follow } from "./live.js";
import { Player } from "./player.js";

/** @type {Standing} */
let standing = JSON.parse(find("#standing").textContent ?? "");
/** @type {Map<number, Lesson>} */
const lessons = new Map();
let dog = 1;
let following = false;
// One fetch at a time, since each continues from where the last one ended.
let queue = Promise.resolve();

const player = new Player(() => {
  following = false;
  history.replaceState(null, "", `#dog-${dog}`);
  drawTabs();
});

const dogsMet = () => standing.finished.length + Number(standing.stage === "task");

function drawTabs() {
  const tabs = document.createElement("nav");
  for (let number = 1; number <= dogsMet(); number++) {
    const outcome = standing.finished.at(number - 1);
    const tab = addTab(tabs, `#dog-${number}`, number === dog && !following);
    tab.innerHTML = portrait(number);
    const words = add(tab, "span", "", `Dog ${number}`);
    const result = outcome?.success ? `Trained in ${outcome.steps}` : "Not trained";
    add(words, "span", "hint", outcome ? result : "Unfinished");
  }
  if (standing.training) addTab(tabs, "#live", following).textContent = "Follow live";
  const shown = find("#dog-tabs");
  if (shown.innerHTML === tabs.innerHTML) return;
  const focused = shown.querySelector(":focus")?.getAttribute("href");
  shown.replaceChildren(...tabs.children);
  if (focused) shown.querySelector(`[href="${focused}"]`)?.closest("a")?.focus();
}

/**
 * @param {Element} tabs
 * @param {string} href
 * @param {boolean} isCurrent
 */
function addTab(tabs, href, isCurrent) {
  const tab = add(tabs, "a");
  tab.setAttribute("href", href);
  if (isCurrent) tab.setAttribute("aria-current", "true");
  return tab;
}

/**
 * @param {number} number
 * @returns {Promise<Lesson>}
 */
async function fetchLesson(number) {
  const known = lessons.get(number);
  if (known && !known.awaiting) return known;
  const since = known?.steps.length ?? 0;
  const response = await fetch(`${find("#replay").dataset.address}/${number}?since=${since}`);
  const more = await response.json().catch(() => ({ error: "Please reload this page." }));
  if (more.error) throw new Error(more.error);
  const lesson = Object.assign(known ?? {}, more, {
    steps: [...(known?.steps ?? []), ...more.steps],
    scans: [...(known?.scans.slice(0, since) ?? []), ...more.scans],
  });
  lessons.set(number, lesson);
  return lesson;
}

/** @param {string} message */
function explain(message) {
  Object.assign(find("#trouble"), { hidden: !message, textContent: message });
}

async function refresh() {
  if (following) dog = dogsMet();
  drawTabs();
  find("#replay").hidden = !dogsMet();
  if (!dogsMet()) return explain("This participant has not met a dog yet.");
  const number = dog;
  try {
    const lesson = await fetchLesson(number);
    explain("");
    if (number === dog) player.load(number, lesson, following);
  } catch (error) {
    explain(`The steps did not load. ${error instanceof Error ? error.message : ""}`);
  }
}

function readAddress() {
  following = location.hash === "#live";
  dog = Math.max(1, Math.min(Number(location.hash.match(/^#dog-(\d+)$/)?.[1] ?? 1), dogsMet()));
  queue = queue.then(refresh);
}

addEventListener("hashchange", readAddress);
readAddress();
follow((/** @type {Standing} */ update) => {
  standing = update;
  queue = queue.then(refresh);
});
