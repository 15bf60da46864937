/** What the robot thinks: a card for each situation, with a picture and its answer. */

/** @import { Mind, Robot } from "./types" */

import { add, at, canvas } from "../../participant/dom.js";
import { t } from "../../participant/language.js";
import * as art from "./art.js";
import { headings, leftToLearn, parts, situations } from "./words.js";

/** More cards than this are scrolled through. */
const FEW = 6;

/**
 * A street of three squares, from the café to the park: the taxi's square, the passenger's, and the
 * square of the stop whose button is pressed.
 * @type {Record<string, [taxi: number, passenger: number | "taxi", pressed: number]>}
 */
const STREETS = {
  "pickup:L0": [0, 0, 0],
  "pickup:L1": [2, 2, 2],
  "pickup:taxi-away": [1, 0, 0],
  "pickup:passenger-away": [2, 0, 2],
  "pickup:both-away": [0, 0, 2],
  "pickup:aboard": [0, "taxi", 0],
  "dropoff:L0": [0, "taxi", 0],
  "dropoff:L1": [2, "taxi", 2],
  "dropoff:elsewhere": [1, "taxi", 2],
  "dropoff:waiting": [0, 0, 0],
};

/**
 * A card that names no stop follows the passenger, so that its frame marks the button to press.
 * @type {(id: string, isAtPark: boolean) => string}
 */
function street(id, isAtPark) {
  const turn = (/** @type {number} */ place) => (isAtPark && !parts(id).stop ? 2 - place : place);
  const [driven, waiting, framed] = STREETS[id];
  const [taxi, pressed] = [turn(driven), turn(framed)];
  const passenger = waiting === "taxi" ? waiting : turn(waiting);
  const squares = [art.STOPS.L0, { ground: art.ROAD, sign: "" }, art.STOPS.L1].map(
    ({ ground, sign }, place) => {
      const isFree = place !== taxi && place !== passenger;
      const emblem = isFree ? at([0, 0], sign, "scale(.8)") : at([27, -27], sign, "scale(.4)");
      return at(
        [100 * place, 0],
        art.square(ground) + (place === pressed ? art.FRAME : "") + emblem,
      );
    },
  );
  const cab = at([100 * taxi, 14], passenger === "taxi" ? art.TAXI_WITH_PASSENGER : art.TAXI);
  if (passenger === "taxi") return squares.join("") + cab;
  const spot = passenger === taxi ? [100 * taxi - 27, -12] : [100 * passenger - 10, 5];
  return squares.join("") + cab + at(spot, art.PASSENGER, "scale(1.1)");
}

/** @param {string} id */
function junction(id) {
  const [way, kind, side] = id.split(/[:-]/);
  const look =
    kind === "wall" ? `stroke="${art.WALL}"` : `stroke="#aab3bf" stroke-dasharray="8 10"`;
  const edge = `<path d="M45 -46v92" ${look} stroke-width="13" transform="rotate(${art.TURNS[side]})"/>`;
  const place = art.square(art.ROAD) + edge + at([0, 5], art.TAXI, "scale(.8)");
  return at([45, 0], place) + at([165, 0], art.arrow(way), "scale(2.2)");
}

/** @type {(id: string, isAtPark: boolean) => string} */
const situation = (id, isAtPark) => (id in STREETS ? street(id, isAtPark) : junction(id));

/**
 * The situation that a question is about.
 * @param {Element} parent
 * @param {string} id
 */
export function drawSituation(parent, id) {
  const picture = canvas(parent, "taxi-situation", [-53, -53, 306, 106]);
  picture.innerHTML = situation(id, false);
  return picture;
}

/**
 * @param {Element} parent
 * @param {keyof typeof art.MARKS} mark
 * @param {string} words
 */
export function drawAnswer(parent, mark, words) {
  parent.replaceChildren();
  canvas(parent, "", [-19, -19, 38, 38]).innerHTML = art.MARKS[mark];
  add(parent, "span", "", words);
}

export class Card {
  /**
   * @param {Element} parent
   * @param {Robot["questions"][number]} question
   * @param {boolean} assumes
   */
  constructor(parent, question, assumes) {
    const { id } = question;
    this.question = question;
    this.assumes = assumes;
    this.element = add(parent, "span", "taxi-card");
    this.picture = drawSituation(this.element, id);
    this.words = situations()[id] ?? situations()[id.split(":")[1]];
    add(this.element, "span", "taxi-question", this.words);
    this.answer = add(this.element, "span", "taxi-answer");
  }

  /** @param {Mind} mind */
  show({ open, here, settled }, isAtPark = false) {
    const { id, works } = this.question;
    this.picture.innerHTML = situation(id, isAtPark);
    const state = here.includes(id) ? "here" : open.includes(id) ? "open" : "known";
    this.element.dataset.state = state;
    this.element.classList.toggle("taxi-fresh", settled.includes(id));
    const doubt = this.assumes ? t("I guess not") : t("Not sure");
    if (state !== "known")
      drawAnswer(this.answer, "open", state === "here" ? t("Show me!") : doubt);
    else if (works) drawAnswer(this.answer, "works", t("It works"));
    else drawAnswer(this.answer, "fails", t("It fails"));
  }
}

export class Cards {
  /** @type {Map<string, {element: HTMLElement, cards: Card[]}>} */
  #groups = new Map();

  /**
   * @param {Element} parent
   * @param {Robot} robot
   */
  constructor(parent, { questions, assumes }, { scrolls = questions.length > FEW } = {}) {
    const panel = add(parent, "span", "taxi-mind");
    const title = add(panel, "span", "taxi-title");
    add(title, "span", "", t("What the robot thinks"));
    this.count = add(title, "span", "taxi-count");
    const list = add(panel, "span", "taxi-groups");
    if (scrolls) {
      list.tabIndex = 0;
      list.setAttribute("role", "group");
      list.setAttribute("aria-label", t("What the robot thinks"));
    }
    for (const question of questions) {
      const [action] = question.id.split(":");
      const group = this.#groups.get(action) ?? {
        element: add(list, "span", "taxi-group"),
        cards: [],
      };
      if (!group.cards.length) add(group.element, "span", "taxi-heading", headings()[action]);
      group.cards.push(new Card(group.element, question, assumes));
      this.#groups.set(action, group);
    }
  }

  /**
   * Returns what a screen reader should hear of it.
   * @param {Mind} mind
   */
  show(mind, isAtPark = false) {
    const said = [`${leftToLearn(mind.open.length)}.`];
    this.count.textContent = leftToLearn(mind.open.length);
    for (const [action, { element, cards }] of this.#groups) {
      for (const card of cards) {
        card.show(mind, isAtPark);
        if (mind.here.includes(card.question.id)) {
          said.push(headings()[action], card.words, t("Show me!"));
        }
      }
      element.classList.toggle("taxi-done", !mind.open.some((id) => id.startsWith(action)));
    }
    return said.join(" ");
  }
}
