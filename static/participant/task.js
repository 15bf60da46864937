/** The task page: show each move, take the feedback, and show how each dog's training ended. */

/** @import { Feedback, Outcome, State, Turn } from "../scene/types" */

import { dogNumbered, portrait } from "../scene/animals.js";
import { Scene } from "../scene/scene.js";
import { describeMove, describeOutcome, describeReading, describeRoute } from "../scene/words.js";
import { Banner } from "./banner.js";
import { Connection } from "./connection.js";
import { Control, GuardedButton } from "./control.js";
import { find, sceneSettings } from "./dom.js";
import { count } from "./signals.js";

const ELSEWHERE = "You answered in another tab or window. This one has caught up.";

const root = find("#task");
const token = root.dataset.token ?? "";
const settings = sceneSettings();
const scene = new Scene(find("#scene"), settings);
const banner = new Banner(find("#banner"));
const control = new Control(find("#control"), { onChoose: preview, onAnswer: answer });
const onward = new GuardedButton(find("#onward"), moveOn);
const otherTabs = new BroadcastChannel(`pawlab ${token}`);
const connection = new Connection(token, {
  onState: receive,
  onStatus: (status, reason) => banner.report(status, reason),
  onRejected(reason) {
    banner.note(`${reason} Please answer again.`);
    turn = null;
  },
  onReconnect: () => count({ reconnects: 1 }),
});

/** @type {Turn | null} The move on screen. */
let turn = null;
/** @type {State | null} The server's last word, which an outcome on screen holds back. */
let latest = null;
let shownAt = 0;

/** @param {"answering" | "saving" | "outcome" | "leaving"} phase */
function enter(phase) {
  root.dataset.phase = phase;
  if (phase === "leaving") return;
  find("#control").hidden = phase === "outcome";
  find("#outcome").hidden = phase !== "outcome";
}

/**
 * @param {State} state
 * @param {Feedback | null} answered
 */
function receive(state, answered) {
  if (answered) {
    otherTabs.postMessage(state);
    const follows = !state.done && state.dog === answered.dog && state.step === answered.step + 1;
    if (!follows && state.outcome?.steps !== answered.step) banner.note(ELSEWHERE);
  }
  latest = state;
  if (root.dataset.phase === "outcome") return;
  if (state.outcome) showOutcome(state.outcome);
  else if (state.done) leave();
  // After a reconnection the move is the same, and a half-made choice should survive.
  else if (state.dog !== turn?.dog || state.step !== turn.step) showTurn(state);
}

/** @param {Turn} next */
function showTurn(next) {
  const { name } = dogNumbered(next.dog);
  const focusWasLost = !turn;
  turn = next;
  scene.setDog(next.dog);
  scene.showScanner(next.scanner);
  scene.showMove(next);
  find("#portrait").innerHTML = portrait(next.dog);
  find("#dog-count").textContent = `Dog ${next.dog} of ${settings.dogs}`;
  find("#step-count").textContent = `Step ${next.step} of ${settings.max_steps}`;
  find("#caption").textContent = `${name} ${describeMove(next)}`;
  find("#announcement").textContent =
    `Step ${next.step}. ${name} ${describeMove(next)} ${describeRoute(settings.garden, next)}`;
  Object.assign(root.dataset, { dog: next.dog, step: next.step });
  enter("answering");
  control.open();
  if (focusWasLost) control.focus();
  shownAt = performance.now();
}

/** @param {number | null} position */
function preview(position) {
  const shown = scene.preview(position);
  if (!shown || !turn || settings.scanner !== "live") return "";
  return describeReading(settings.garden, shown, turn.tile);
}

/** @param {number | null} value */
function answer(value) {
  if (!turn) return;
  enter("saving");
  const response_ms = Math.round(performance.now() - shownAt);
  connection.send({ dog: turn.dog, step: turn.step, value, response_ms });
}

/** @param {Outcome} outcome */
function showOutcome({ dog, success, steps, scanner }) {
  const { name } = dogNumbered(dog);
  const [caption, verdict] = describeOutcome(name, { success, steps });
  turn = null;
  control.close();
  scene.showScanner(scanner);
  if (success) scene.celebrate();
  find("#caption").textContent = caption;
  find("#verdict").textContent = verdict;
  find("#announcement").textContent = find("#caption").textContent;
  find("#outcome").dataset.success = String(success);
  onward.element.textContent =
    dog < settings.dogs ? `Next dog: meet ${dogNumbered(dog + 1).name}` : "Continue";
  enter("outcome");
  onward.armSoon();
  onward.element.focus({ preventScroll: true });
}

function moveOn() {
  if (latest && !latest.done) return showTurn(latest);
  enter("leaving");
  // While the server is away, a reload would end on the browser's error page. The state that
  // comes with the next connection leaves instead.
  if (connection.connected) leave();
}

function leave() {
  connection.close();
  location.reload();
}

// The panel and the page's frame line up with the scene, whose width follows the window's height.
new ResizeObserver(([{ contentRect }]) => {
  document.body.style.setProperty("--scene-width", `${contentRect.width}px`);
}).observe(find(".scene-frame"));

otherTabs.addEventListener("message", (/** @type {MessageEvent<State>} */ { data: state }) => {
  // Feedback in flight gets its own answer from the server.
  if (root.dataset.phase === "saving") return;
  banner.note(ELSEWHERE);
  receive(state, null);
});
