/** Steps, scrubs and plays through one dog's lesson, on the scene that its teacher saw. */

/** @import { Lesson } from "./types" */

import { find, sceneSettings } from "../participant/dom.js";
import { dogNumbered } from "../tasks/feedback/animals.js";
import { Scene } from "../tasks/feedback/scene.js";
import { describeMove } from "../tasks/feedback/words.js";
import { StepTable, showReadout, signed } from "./steps.js";

const STEP_MS = 1300;
/** While playing, the scanner changes only once the dog has moved, as it did for its teacher. */
const FEEDBACK_MS = 600;

const input = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (find(selector));

export class Player {
  #settings = sceneSettings();
  #scene = new Scene(find("#scene"), this.#settings);
  #table = new StepTable((index) => this.#seek(index));
  #scrubber = input("#scrubber");
  #before = input("#before");
  #onSeek;
  #dog = 1;
  #index = 0;
  #playing = false;
  #timer = 0;
  /** @type {Lesson | null} */
  #lesson = null;

  /** @param {() => void} onSeek Called when the researcher takes the controls. */
  constructor(onSeek) {
    this.#onSeek = onSeek;
    find("#back").addEventListener("click", () => this.#seek(this.#index - 1));
    find("#forward").addEventListener("click", () => this.#seek(this.#index + 1, true));
    find("#play").addEventListener("click", () =>
      this.#playing ? this.#seek(this.#index) : this.#play(),
    );
    this.#scrubber.addEventListener("input", () => this.#seek(this.#scrubber.valueAsNumber - 1));
    this.#before.addEventListener("change", () => this.#showScanner());
    find("#before-choice").hidden = this.#settings.scanner === "hidden";
    document.querySelector("#reveal")?.addEventListener("change", () => this.#reveal());
  }

  /**
   * @param {number} dog
   * @param {Lesson} lesson The same object again, if it has only grown.
   * @param {boolean} following Whether to keep to the newest move.
   */
  load(dog, lesson, following) {
    const isNew = lesson !== this.#lesson;
    this.#dog = dog;
    this.#lesson = lesson;
    if (isNew) this.#table.clear();
    this.#table.extend(lesson);
    this.#scene.setDog(dog);
    this.#scrubber.max = String(this.#length);
    if (isNew || following) {
      this.#stop();
      this.#show(following ? this.#length - 1 : 0, following);
    } else this.#count();
  }

  get #length() {
    return (this.#lesson?.steps.length ?? 0) + Number(Boolean(this.#lesson?.awaiting));
  }

  /** @param {number} index */
  #seek(index, animate = false) {
    this.#stop();
    this.#onSeek();
    this.#show(index, animate);
  }

  #play() {
    this.#seek(this.#index === this.#length - 1 ? 0 : this.#index);
    this.#playing = true;
    find("#play").textContent = "Pause";
    // A screen reader could not keep up with every step.
    find("#caption").ariaLive = "off";
    this.#playStep(this.#index);
  }

  /** @param {number} index */
  #playStep(index) {
    this.#show(index, true);
    this.#showScanner(true);
    this.#timer = setTimeout(() => {
      this.#showScanner();
      if (index >= this.#length - 1) return this.#stop();
      this.#timer = setTimeout(() => this.#playStep(index + 1), STEP_MS - FEEDBACK_MS);
    }, FEEDBACK_MS);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#playing = false;
    find("#play").textContent = "Play";
    find("#caption").ariaLive = null;
  }

  /**
   * @param {number} wanted
   * @param {boolean} animate
   */
  #show(wanted, animate) {
    const lesson = this.#lesson;
    if (!lesson) return;
    this.#index = Math.max(0, Math.min(wanted, this.#length - 1));
    const step = lesson.steps.at(this.#index);
    const move = step?.move ?? lesson.awaiting;
    if (!move) return;
    this.#scene.showMove(move, { animate });
    this.#showScanner();
    this.#table.highlight(this.#index);
    showReadout(step);
    const isLast = !lesson.awaiting && this.#index === this.#length - 1;
    const ending = lesson.trained ? "That trained the dog." : "That was the last step allowed.";
    const previous = lesson.steps.at(-1);
    const waiting = `No feedback yet${previous ? `; the last was ${signed(previous.feedback).toLowerCase()}` : ""}.`;
    const sequel = !step ? waiting : isLast ? ending : "";
    find("#caption").textContent = `${describeMove(dogNumbered(this.#dog).name, move)} ${sequel}`;
    this.#count();
  }

  #count() {
    const words = `Step ${this.#index + 1} of ${this.#length}`;
    this.#scrubber.valueAsNumber = this.#index + 1;
    this.#scrubber.ariaValueText = words;
    find("#counter").textContent = words;
  }

  #showScanner(before = this.#before.checked) {
    const scans = this.#lesson?.scans ?? [];
    this.#scene.showScanner(scans[this.#index + Number(!before)] ?? scans.at(-1) ?? null);
  }

  #reveal() {
    const { checked } = input("#reveal");
    find("#before-choice").hidden = !checked;
    this.#scene = new Scene(find("#scene"), {
      ...this.#settings,
      scanner: checked ? "after" : "hidden",
    });
    this.#scene.setDog(this.#dog);
    this.#show(this.#index, false);
  }
}
