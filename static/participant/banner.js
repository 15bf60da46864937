/** What the task page says about its connection. */

/** @import { Status } from "./connection.js" */

const GRACE_MS = 400;
const LONG_MS = 20_000;
const NOTE_MS = 4000;

const TROUBLE = {
  offline: "Connection lost. Reconnecting… Your progress is saved.",
  unsaved: "Still saving your feedback… There is no need to give it again.",
};
const LONG_TROUBLE =
  "The study cannot be reached just now. Your progress is saved. Please leave this page open, " +
  "and it will carry on by itself.";

export class Banner {
  #element;
  /** @type {Status} */
  #status = "online";
  /** @type {number[]} */
  #timers = [];

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {Status} status */
  report(status, reason = "") {
    if (status === this.#status) return;
    this.#status = status;
    if (status === "online") {
      if (this.#element.dataset.tone === "warn") this.note("Connected again.", "good");
      else this.#schedule([NOTE_MS, "", ""]);
    } else if (status === "refused") {
      this.#schedule([0, reason, "warn"]);
    } else {
      // A blip that mends at once is not worth anyone's attention.
      this.#schedule([GRACE_MS, TROUBLE[status], "warn"], [LONG_MS, LONG_TROUBLE, "warn"]);
    }
  }

  /** @param {string} text */
  note(text, tone = "info") {
    this.#schedule([NOTE_MS, "", ""]);
    this.#say(text, tone);
  }

  /** @param {[delay: number, text: string, tone: string][]} messages */
  #schedule(...messages) {
    this.#timers.forEach(clearTimeout);
    this.#timers = messages.map(([delay, text, tone]) =>
      setTimeout(() => this.#say(text, tone), delay),
    );
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  #say(text, tone) {
    this.#element.textContent = text;
    this.#element.dataset.tone = tone;
  }
}
