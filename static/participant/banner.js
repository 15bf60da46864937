/** What the task page says about its connection. It calls nothing saved before it is. */

/** @import { Status } from "./connection.js" */

import { t } from "./language.js";

const GRACE_MS = 400;
const LONG_MS = 20_000;
const NOTE_MS = 4000;

/** What to say at first, and once the trouble has lasted. */
const TROUBLE = {
  offline: [
    t("Connection lost. Reconnecting… Your answers so far are saved."),
    t("The study cannot be reached just now. Please leave this page open, and it will carry on."),
  ],
  unsaved: [
    t("Your last answer is not saved yet. Still trying… There is no need to give it again."),
    t("Your last answer is not saved yet. Please leave this page open, and it will carry on."),
  ],
};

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
  report(status) {
    if (status === this.#status) return;
    this.#status = status;
    const isWarning = this.#element.dataset.tone === "warn";
    if (status === "online") {
      if (isWarning) this.note(t("Connected again."), "good");
      else this.#schedule([NOTE_MS, "", ""]);
    } else if (status === "refused") {
      this.#schedule([0, t("This page is out of date. Please reload it."), "warn"]);
    } else {
      const [first, later] = TROUBLE[status];
      // A blip that mends at once is not worth anyone's attention.
      this.#schedule([GRACE_MS, first, "warn"], [LONG_MS, later, "warn"]);
      if (isWarning) this.#say(first, "warn");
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
