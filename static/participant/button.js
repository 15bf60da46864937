/** A second press this soon is the first one bouncing: a double click or a double tap. */
const BOUNCE_MS = 350;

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
