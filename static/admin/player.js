/** Steps, scrubs and plays through one round, drawn by the module that its participant had. */

/** @import { Add, Recording } from "./types" */

import { find } from "../participant/dom.js";
import { mount } from "../participant/kind.js";
import { drawReadout, drawSteps, highlightStep, onStepChosen } from "./steps.js";

const STEP_MS = 1100;

const address = find("#replay").dataset.additions;
/** @type {Add} */
const addTo = address ? (await import(address)).default : () => ({});

export class Player {
  #scrubber = /** @type {HTMLInputElement} */ (find("#scrubber"));
  #additions = addTo({ element: find("#additions"), redraw: () => this.#show(this.#index) });
  #onSeek;
  #round = 0;
  #index = 0;
  #timer = 0;
  /** @type {Recording | null} */
  #played = null;
  /** @type {{scene: string, view: ReturnType<typeof mount>} | null} */
  #mounted = null;

  /** @param {() => void} onSeek Called when the researcher takes the controls. */
  constructor(onSeek) {
    this.#onSeek = onSeek;
    find("#back").addEventListener("click", () => this.#seek(this.#index - 1));
    find("#forward").addEventListener("click", () => this.#seek(this.#index + 1));
    find("#play").addEventListener("click", () =>
      this.#timer ? this.#seek(this.#index) : this.#play(),
    );
    this.#scrubber.addEventListener("input", () => this.#seek(this.#scrubber.valueAsNumber - 1));
    onStepChosen((index) => this.#seek(index));
  }

  /**
   * @param {number} round
   * @param {Recording} played
   * @param {boolean} following Whether to keep to the newest step.
   */
  load(round, played, following) {
    const isNew = round !== this.#round;
    if (played === this.#played && !following) return;
    [this.#round, this.#played] = [round, played];
    if (isNew || following) this.#stop();
    this.redraw(following ? this.#last : isNew ? 0 : this.#index);
  }

  redraw(index = this.#index) {
    const played = this.#played;
    if (!played) return;
    drawSteps(played, (step, row) => this.#additions.row?.(played, step, row));
    this.#scrubber.max = String(this.#last + 1);
    this.#show(index);
  }

  /** After the last answer comes the round's end, or else the step that awaits one. */
  get #last() {
    return this.#played?.response_ms.length ?? 0;
  }

  /** @param {number} index */
  #seek(index) {
    this.#stop();
    this.#onSeek();
    this.#show(index);
  }

  #play() {
    this.#seek(this.#index === this.#last ? 0 : this.#index);
    find("#play").textContent = "Pause";
    // A screen reader could not keep up with every step.
    find("#caption").ariaLive = "off";
    this.#timer = setInterval(() => {
      this.#show(this.#index + 1);
      if (this.#index === this.#last) this.#stop();
    }, STEP_MS);
  }

  #stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
    find("#play").textContent = "Play";
    find("#caption").ariaLive = null;
  }

  /** @param {number} wanted */
  #show(wanted) {
    const played = this.#played;
    if (!played) return;
    const index = Math.max(0, Math.min(wanted, this.#last));
    const { turns, outcome } = played;
    const isEnd = outcome && index === this.#last;
    const { scene = played.scene, view: changes } = this.#additions.show?.(played, index) ?? {};
    const view = this.#view(scene);
    const animate = !isEnd && index === this.#index + 1;
    let { caption } = view.show({ ...(turns[index] ?? turns[index - 1]), ...changes, animate });
    if (isEnd) caption = view.end({ ...outcome, ...changes }).caption;
    else if (index === this.#last) caption += " No answer yet.";
    find("#caption").textContent = caption;
    this.#index = index;
    highlightStep(index);
    drawReadout(played, index);
    const words = isEnd ? "The end" : `Step ${index + 1} of ${turns.length}`;
    this.#scrubber.valueAsNumber = index + 1;
    this.#scrubber.ariaValueText = words;
    find("#counter").textContent = words;
  }

  /**
   * Practice and each block can have a scene of their own.
   * @param {unknown} scene
   */
  #view(scene) {
    const text = JSON.stringify(scene);
    if (this.#mounted?.scene !== text) {
      const view = mount({ stage: find("#scene"), badge: find("#badge"), scene });
      this.#mounted = { scene: text, view };
    }
    return this.#mounted.view;
  }
}
