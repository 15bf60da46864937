/** Counts that help a researcher judge the data. No key, text or clipboard content is sent. */

/** Keyboard helpers act through script, but always just after a real key. */
const AFTER_KEY_MS = 1000;

const BATCH_MS = 300;

/** @type {Map<string, number>} */
const unsent = new Map();

/** @param {Record<string, number>} increments */
export function count(increments) {
  if (!unsent.size) setTimeout(send, BATCH_MS);
  addEventListener("pagehide", send);
  for (const [name, amount] of Object.entries(increments)) {
    unsent.set(name, (unsent.get(name) ?? 0) + amount);
  }
}

function send() {
  // The address is there only from consent until the last page.
  const address = document.body.dataset.signals;
  const fields = [...unsent].map(([name, amount]) => [name, String(amount)]);
  if (address && fields.length) navigator.sendBeacon(address, new URLSearchParams(fields));
  unsent.clear();
}

export function startCounting() {
  if (navigator.webdriver) count({ webdriver: 1 });
  countAbsences();
  countPastes();
  countScriptedEvents();
}

// Losing focus is no absence: screen readers and dictation take focus while the page is in view.
function countAbsences() {
  /** @type {number | null} */
  let leftAt = null;
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && leftAt !== null) {
      count({ absences: 1, absent_ms: Math.round(performance.now() - leftAt) });
    }
    leftAt = document.hidden ? performance.now() : null;
  });
}

function countPastes() {
  let ownWords = "";
  for (const box of document.querySelectorAll("textarea")) {
    for (const kind of ["cut", "copy"]) {
      box.addEventListener(kind, () => {
        ownWords = box.value.slice(box.selectionStart, box.selectionEnd);
      });
    }
    box.addEventListener("paste", (event) => {
      const pasted = event.clipboardData?.getData("text").replaceAll("\r\n", "\n");
      if (pasted && pasted !== ownWords) count({ pastes: 1 });
    });
  }
}

function countScriptedEvents() {
  let keyAt = Number.NEGATIVE_INFINITY;
  /** @param {Event} event */
  const inspect = ({ isTrusted, type, target, timeStamp }) => {
    if (type.startsWith("key")) {
      if (isTrusted) keyAt = timeStamp;
      return;
    }
    // Text boxes are left out, since dictation and autofill write to them by script.
    const answers = type === "click" ? "button, [type=radio]" : "[type=range]";
    const answering = target instanceof Element && target.matches(answers);
    if (answering && !isTrusted && timeStamp - keyAt > AFTER_KEY_MS) count({ scripted_events: 1 });
  };
  for (const type of ["keydown", "keyup", "click", "input"]) addEventListener(type, inspect, true);
}
