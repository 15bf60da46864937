/** The feedback control: choose with the slider or the buttons, then give it or do nothing. */

/** @import { Settings } from "./types" */

import { GuardedButton } from "../../participant/button.js";
import { add, find } from "../../participant/dom.js";
import { number, t } from "../../participant/language.js";

const NOTCHES = 100;
const LONG_STRIDE = 10;

/** @type {Record<string, number | undefined>} */
const ARROW_KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** @param {number} position */
function nearestNotch(position) {
  return Math.max(-NOTCHES, Math.min(Math.round(position), NOTCHES));
}

const SLIDER = `<div class="chooser slider">
  <span id="readout" aria-hidden="true"></span>
  <div class="track"><input type="range" min="-1" max="1" step="0.01" value="0"></div>
  <div class="ends" aria-hidden="true"></div>
</div>`;

const BUTTONS = `<fieldset class="chooser choices">
  <span id="effect" class="visually-hidden" role="status"></span>
</fieldset>`;

const ACTIONS = `<button type="submit" id="give" class="button primary"></button>
  <button type="button" id="nothing" class="button"></button>
  <p id="reminder" role="status"></p>`;

/**
 * The study's own labels, or the usual two.
 * @param {Settings} settings
 * @returns {Settings["labels"]}
 */
function labelsOf({ control, labels }) {
  if (labels.length) return labels.map(([label, value]) => [t(label), value]);
  return [
    [t("−1 Punish"), -1],
    [control === "slider" ? t("Reward +1") : t("+1 Reward"), 1],
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {Settings} settings
 */
function build(parent, settings) {
  const form = Object.assign(add(parent, "form"), { id: "control", autocomplete: "off" });
  const labels = labelsOf(settings);
  form.innerHTML = (settings.control === "slider" ? SLIDER : BUTTONS) + ACTIONS;
  form.classList.toggle("labelled", settings.labels.length > 0);
  form.style.setProperty("--labels", String(labels.length));
  if (settings.control === "slider") {
    find("input", form).setAttribute(
      "aria-label",
      t("Feedback, from −1 to punish to +1 to reward"),
    );
    for (const [label, value] of labels) {
      add(find(".ends", form), "span", "", label).style.setProperty(
        "--at",
        String((value + 1) / 2),
      );
    }
  } else {
    const choices = find("fieldset", form);
    choices.setAttribute("aria-label", t("Feedback"));
    for (const [label, value] of labels) {
      const option = add(choices, "label", "option");
      Object.assign(add(option, "input"), { type: "radio", name: "feedback", value });
      option.append(label);
    }
    // A button that is worth zero is the way to do nothing.
    find("#nothing", form).hidden = labels.some(([, value]) => value === 0);
  }
  find("#give", form).textContent = t("Give feedback");
  find("#nothing", form).textContent = t("Do nothing");
  return form;
}

export class Control {
  #form;
  #inputs;
  #slider;
  #resting;
  #nothing;
  #listener;
  #open = false;
  /** @type {number | null} In hundredths, or null until the person chooses. */
  #position = null;

  /**
   * @param {HTMLElement} parent
   * @param {Settings} settings
   * @param {object} listener
   * @param {(position: number | null) => string} listener.onChoose Says in words what it shows.
   * @param {(value: number | null) => void} listener.onAnswer
   */
  constructor(parent, settings, listener) {
    const form = build(parent, settings);
    this.#form = form;
    this.#listener = listener;
    this.#inputs = [...form.querySelectorAll("input")];
    this.#slider = this.#inputs.find((input) => input.type === "range");
    // Among many buttons the keys start from the mildest, so that no end is easier to reach.
    this.#resting = this.#inputs.reduce((best, input) =>
      Math.abs(Number(input.value)) < Math.abs(Number(best.value)) ? input : best,
    );
    this.#resting.autofocus = true;
    this.#nothing = new GuardedButton(find("#nothing", form), () => this.#answer(null));

    for (const input of this.#inputs) {
      input.addEventListener("input", () => this.#choose(Number(input.value) * NOTCHES));
      input.addEventListener("keydown", (event) => this.#press(event));
    }
    if (this.#slider) this.#follow(this.#slider);
    if (settings.scanner === "live") this.#previewNothing(this.#nothing.element);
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

  /**
   * Feedback of zero can change a plan too, so pointing at the button shows what it would do.
   * @param {HTMLElement} button
   */
  #previewNothing(button) {
    const preview = () => {
      if (!this.#open) return;
      button.setAttribute("aria-description", this.#listener.onChoose(0));
      this.#form.querySelector("#readout")?.replaceChildren(t("If you do nothing"));
    };
    const restore = () => this.#open && this.#draw(this.#listener.onChoose(this.#position));
    for (const type of ["pointerenter", "focus"]) button.addEventListener(type, preview);
    for (const type of ["pointerleave", "blur"]) button.addEventListener(type, restore);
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
    const settle = this.#slider ? nearestNotch : Math.round;
    if (this.#open) this.#position = position === null ? null : settle(position);
    this.#form.classList.remove("reminded");
    find("#reminder", this.#form).textContent = "";
    this.#draw(this.#listener.onChoose(this.#position));
  }

  #give() {
    if (this.#position !== null) {
      this.#answer(this.#slider || this.#position ? this.#position / NOTCHES : null);
    } else if (this.#nothing.armed) {
      this.#form.classList.add("reminded");
      find("#reminder", this.#form).textContent = this.#slider
        ? t("Move the slider first, or press “Do nothing”.")
        : this.#form.matches(".labelled")
          ? t("Choose your feedback first.")
          : t("Choose Punish or Reward first, or press “Do nothing”.");
    }
  }

  /** @param {number | null} value */
  #answer(value) {
    if (!this.#open) return;
    if (value === null) {
      this.#choose(null);
      this.#listener.onChoose(0);
    }
    this.close();
    // The arrow keys and Enter must answer the next move, whichever button answered this one.
    this.#resting.focus({ preventScroll: true });
    this.#listener.onAnswer(value);
  }

  /** @param {string} effect */
  #draw(effect) {
    const chosen = this.#position !== null;
    const value = (this.#position ?? 0) / NOTCHES;
    this.#form.classList.toggle("chosen", chosen);
    find("#give", this.#form).setAttribute("aria-disabled", String(!(chosen && this.#open)));
    if (!this.#slider) {
      for (const input of this.#inputs) input.checked = chosen && Number(input.value) === value;
      find("#effect", this.#form).textContent = chosen ? effect : "";
      return;
    }
    const signed = `${["−", "", "+"][Math.sign(value) + 1]}${number(Math.abs(value), { minimumFractionDigits: 2 })}`;
    this.#slider.value = String(value);
    this.#slider.setAttribute("aria-valuetext", chosen ? `${signed}. ${effect}` : t("Not set"));
    this.#form.style.setProperty("--value", String(value));
    find("#readout", this.#form).textContent = chosen ? signed : t("Slide to choose");
  }
}
