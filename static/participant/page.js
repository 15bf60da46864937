/** What every participant page does. */

import { keepDrafts, keepNonce } from "./drafts.js";
import { startCounting } from "./signals.js";

const PHONE_WIDTH = 600;
const RESUBMIT_MS = 5000;
const BEAT_MS = 60_000;
/** A page that nobody has touched for this long is not being read. */
const READING_MS = 10 * BEAT_MS;

function deviceClass() {
  // A laptop with a touch screen still has a fine main pointer.
  if (!matchMedia("(pointer: coarse)").matches) return "desktop";
  return Math.min(screen.width, screen.height) < PHONE_WIDTH ? "phone" : "tablet";
}

/**
 * Before the task, a place lasts only while the server hears from its holder.
 * @param {string} address
 */
function holdPlace(address) {
  let touchedAt = Date.now();
  for (const type of ["scroll", "pointermove", "pointerdown", "keydown"]) {
    addEventListener(type, () => (touchedAt = Date.now()), { passive: true });
  }
  setInterval(() => Date.now() - touchedAt < READING_MS && navigator.sendBeacon(address), BEAT_MS);
}

for (const field of document.querySelectorAll("input[name=device]")) {
  field.setAttribute("value", deviceClass());
}

// A held Enter would press a button over and over, and Enter in a field would send a whole page.
addEventListener("keydown", (event) => {
  const { key, repeat, target } = event;
  if (key !== "Enter" || target instanceof HTMLTextAreaElement) return;
  const sendsPage = target instanceof HTMLInputElement && target.form?.method === "post";
  if (repeat || sendsPage) event.preventDefault();
});

for (const form of document.querySelectorAll("form[method=post]")) {
  let sentAt = Number.NEGATIVE_INFINITY;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < RESUBMIT_MS) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

// Back can bring a page out of the browser's memory, and the person may since have moved on.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const { signals, reading } = document.body.dataset;
// If this page answered a form, Back and reload now ask for it afresh, and send nothing again.
if (signals) history.replaceState(history.state, "", location.href);
if (reading) holdPlace(reading);
keepNonce();
keepDrafts();
startCounting();
