/** The feedback control: choose with the slider or the buttons, then give it or do nothing. */

import { find } from "./dom.js";

const NOTCHES = 100;
const LONG_STRIDE = 10;
/** A second press this soon is the first one bouncing: a double click or a double tap. */
const BOUNCE_MS = 350;

/** @type {Record<string, number | undefined>} */
const ARROW_KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** @param {number} position */
function nearestNotch(position) {
  return Math.max(-NOTCHES, Math.min(Math.round(position), NOTCHES));
}

/** A button that appears under the pointer, and so must ignore the end of a double click. */
export class GuardedButton {
  #timer = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => void} action
   */
  constructor(element, action) {
    this.element = element;
    element.addEventListener("click", (event) => {
      if (this.armed && event.detail !== 2) action();
    });
  }

  get armed() {
    return this.element.getAttribute("aria-disabled") === "false";
  }

  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  disarm() {
    clearTimeout(this.#timer);
    this.element.setAttribute("aria-disabled", "true");
  }

  armSoon() {
    this.disarm();
    this.#timer = setTimeout(() => this.element.setAttribute("aria-disabled", "false"), BOUNCE_MS);
  }
}

export class Control {
  #form;
  #inputs;
  #slider;
  #nothing;
  #listener;
  #open = false;
  /** @type {number | null} From -100 to 100, or null until the person chooses. */
  #position = null;

  /**
   * @param {HTMLElement} form
   * @param {object} listener
   * @param {(position: number | null) => string} listener.onChoose Says in words what it shows.
   * @param {(value: number | null) => void} listener.onAnswer
   */
  constructor(form, listener) {
    this.#form = form;
    this.#listener = listener;
    this.#inputs = [...form.querySelectorAll("input")];
    this.#slider = this.#inputs.find((input) => input.type === "range");
    this.#nothing = new GuardedButton(find("#nothing", form), () => this.#answer(null));

    for (const input of this.#inputs) {
      input.addEventListener("input", () => this.#choose(Number(input.value) * NOTCHES));
      input.addEventListener("keydown", (event) => this.#press(event));
    }
    if (this.#slider) this.#follow(this.#slider);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#give();
    });
  }

  /** Take an answer to a new move. */
  open() {
    this.#open = true;
    this.#nothing.armSoon();
    this.#choose(null);
  }

  close() {
    this.#open = false;
    this.#nothing.disarm();
    this.#draw("");
  }

  focus() {
    this.#inputs[0].focus({ preventScroll: true });
  }

  /** @param {HTMLInputElement} slider */
  #follow(slider) {
    // Pressing the handle without moving it chooses zero, which fires no input event.
    slider.addEventListener("click", () => this.#choose(slider.valueAsNumber * NOTCHES));
    // Browsers ignore a finger's first few pixels, which would put gentle feedback out of reach.
    /** @param {TouchEvent} event */
    const touch = (event) => {
      event.preventDefault();
      const { x, width } = slider.getBoundingClientRect();
      const handle = Number.parseFloat(getComputedStyle(slider).getPropertyValue("--handle"));
      const offset = event.targetTouches[0].clientX - (x + width / 2);
      this.#choose((offset / ((width - handle) / 2)) * NOTCHES);
    };
    slider.addEventListener("touchstart", touch, { passive: false });
    slider.addEventListener("touchmove", touch, { passive: false });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const way = ARROW_KEYS[event.key];
    if (event.key === "Enter") {
      event.preventDefault();
      if (!event.repeat) this.#give();
    } else if (this.#slider && way && event.shiftKey) {
      event.preventDefault();
      this.#choose((this.#position ?? 0) + way * LONG_STRIDE);
    }
  }

  /** @param {number | null} position */
  #choose(position) {
    if (this.#open) this.#position = position === null ? null : nearestNotch(position);
    this.#form.classList.remove("reminded");
    find("#reminder", this.#form).textContent = "";
    this.#draw(this.#listener.onChoose(this.#position));
  }

  #give() {
    if (this.#position !== null) {
      this.#answer(this.#position / NOTCHES);
      this.focus();
    } else if (this.#nothing.armed) {
      const first = this.#slider ? "Move the slider" : "Choose Punish or Reward";
      this.#form.classList.add("reminded");
      find("#reminder", this.#form).textContent = `${first} first, or press “Do nothing”.`;
    }
  }

  /** @param {number | null} value */
  #answer(value) {
    if (!this.#open) return;
    if (value === null) this.#choose(null);
    this.close();
    this.#listener.onAnswer(value);
  }

  /** @param {string} effect */
  #draw(effect) {
    const chosen = this.#position !== null;
    const value = (this.#position ?? 0) / NOTCHES;
    this.#form.classList.toggle("chosen", chosen);
    find("#give", this.#form).setAttribute("aria-disabled", String(!(chosen && this.#open)));
    if (!this.#slider) {
      for (const input of this.#inputs) input.checked = Number(input.value) === value;
      find("#effect", this.#form).textContent = chosen ? effect : "";
      return;
    }
    const signed = `${["−", "", "+"][Math.sign(value) + 1]}${Math.abs(value).toFixed(2)}`;
    this.#slider.value = String(value);
    this.#slider.setAttribute("aria-valuetext", chosen ? `${signed}. ${effect}` : "Not set");
    this.#form.style.setProperty("--value", String(value));
    find("#readout", this.#form).textContent = chosen ? signed : "Slide to choose";
  }
}
