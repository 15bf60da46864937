/** The task page's frame: show each step, send its answer, and show how each round ended. */

/** @import { Answer, Ended, Outcome, State, Turn } from "./types" */

import { Banner } from "./banner.js";
import { GuardedButton } from "./button.js";
import { Connection } from "./connection.js";
import { find, sceneSettings } from "./dom.js";
import { drawFigures, frame, mount } from "./kind.js";
import { t } from "./language.js";
import { count } from "./signals.js";

/**
 * What a reload must not lose. The history entry holds it, since a recruiter's frame may be denied
 * web storage.
 * @typedef {{scene: unknown, lastRound: number, turn: Turn | null, outcome: Outcome | null}} Kept
 */

const ELSEWHERE = t("You answered in another tab or window. This one has caught up.");
const FOCUSABLE = ":is(button, input, select, textarea, [tabindex='0']):not(:disabled)";

/** @type {Kept | null} */
const kept = history.state;
const root = find("#task");
const token = root.dataset.token ?? "";
// After a reload, the page may bring the scene of a later round than the one to draw.
const scene = kept?.scene ?? sceneSettings();
const lastRound = kept?.lastRound ?? frame.last_round;
const [stage, controls] = [find("#scene"), find("#controls")];
const instructions = /** @type {HTMLDialogElement} */ (find("#instructions"));
const view = mount({ scene, stage, controls, badge: find("#badge"), answer });
const banner = new Banner(find("#banner"));
const onward = new GuardedButton(find("#onward"), moveOn);
const otherTabs = new BroadcastChannel(`pawlab ${token}`);
const connection = new Connection(token, {
  onState: receive,
  onStatus(status) {
    banner.report(status);
    if (status === "unsaved" && sent) keep(null, sent);
  },
  onRejected() {
    banner.note(t("That answer could not be used. Please answer again."));
    forget();
    if (turn) showTurn(turn);
  },
  onReconnect: () => count({ reconnects: 1 }),
});

/** @type {Turn | null} The step on screen. */
let turn = null;
/** @type {Answer | null} */
let sent = null;
/** @type {State | null} The server's last word, which an outcome on screen holds back. */
let latest = null;
/** @type {Answer | null} What a reload interrupted. */
let unsaved = JSON.parse(new URLSearchParams(location.hash.slice(1)).get("unsaved") ?? "null");
let shownAt = 0;

/** @param {"answering" | "saving" | "outcome" | "leaving"} phase */
function enter(phase) {
  root.dataset.phase = phase;
  if (phase === "leaving") return;
  controls.hidden = phase === "outcome";
  find("#outcome").hidden = phase !== "outcome";
}

/**
 * The query has the server send this page again, even if the person's next one is due. An unsaved
 * answer goes in the address, which is all that outlasts a reload with no connection.
 * @param {Outcome | null} outcome
 * @param {Answer} [answer]
 */
function keep(outcome, answer) {
  const fragment = answer ? `#${new URLSearchParams({ unsaved: JSON.stringify(answer) })}` : "";
  const address = `${location.pathname}?result${fragment}`;
  history.replaceState({ scene, lastRound, turn, outcome }, "", address);
}

function forget() {
  if (location.search) history.replaceState(null, "", location.pathname);
}

/**
 * @param {State} state
 * @param {Answer | null} answered
 */
function receive(state, answered) {
  if (answered) {
    otherTabs.postMessage(state);
    const follows = state.round === answered.round && state.step === answered.step + 1;
    const ended = state.outcome ? state.outcome.steps === answered.step : state.done;
    if (!follows && !ended) banner.note(ELSEWHERE);
  }
  latest = state;
  if (root.dataset.phase === "outcome") return;
  if (state.outcome) return showOutcome(state.outcome);
  if (leadsAway(state)) return leave();
  const interval = answered && view.interval?.(state);
  if (interval) return showEnd(interval, "", interval.onward);
  // After a reconnection the step is the same, and a half-made choice should survive.
  if (root.dataset.phase !== "answering" || !isOnScreen(state)) showTurn(state);
  forget();
  resend();
}

/** @type {(state: State) => boolean} */
const leadsAway = (state) => state.done || Boolean(state.pause) || state.round > lastRound;

/** @type {(place: Turn) => boolean} */
const isOnScreen = ({ round, step }) => round === turn?.round && step === turn.step;

/** @param {Turn} next */
function showTurn(next) {
  const { round, step } = next;
  turn = next;
  enter("answering");
  const { caption, spoken = "", progress } = view.show(next);
  const steps = scene.max_steps;
  find("#round-count").textContent = view.counter(round);
  find("#step-count").textContent =
    progress ?? (steps ? t("Step {step} of {steps}", { step, steps }) : t("Step {step}", { step }));
  find("#caption").textContent = caption;
  const place = progress ? `${progress}.` : t("Step {step}.", { step });
  find("#announcement").textContent = `${place} ${caption} ${spoken}`;
  Object.assign(root.dataset, { round, step });
  if (!document.activeElement?.matches(`:is(#scene, #controls, dialog) ${FOCUSABLE}`)) focusTask();
  shownAt = performance.now();
}

function focusTask() {
  const first =
    root.dataset.phase === "outcome"
      ? onward.element
      : (root.querySelector("[autofocus]:not(:disabled)") ??
        controls.querySelector(FOCUSABLE) ??
        stage.querySelector(FOCUSABLE));
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}

/** @param {unknown} value */
function answer(value) {
  if (!turn || root.dataset.phase !== "answering" || instructions.open) return;
  const response_ms = Math.round(performance.now() - shownAt);
  send({ round: turn.round, step: turn.step, value, response_ms });
}

/** @param {Answer} given */
function send(given) {
  sent = given;
  enter("saving");
  connection.send(given);
}

function resend() {
  if (!turn) return;
  if (unsaved && isOnScreen(unsaved)) send(unsaved);
  unsaved = null;
}

/** @param {Outcome} outcome */
function showOutcome(outcome) {
  const ended = view.end(outcome);
  keep(outcome);
  const isLast = outcome.round >= lastRound || latest?.done || latest?.pause;
  const next = isLast ? t("Continue") : view.onward(outcome.round + 1);
  showEnd(ended, ended.neutral ? "" : String(outcome.success), next);
}

/**
 * @param {Ended} ended
 * @param {string} success
 * @param {string} next
 */
function showEnd({ caption, verdict }, success, next) {
  find("#caption").textContent = caption;
  find("#verdict").textContent = verdict;
  find("#announcement").textContent = caption;
  find("#outcome").dataset.success = success;
  onward.element.textContent = next;
  enter("outcome");
  onward.armSoon();
  focusTask();
}

function moveOn() {
  enter("leaving");
  // While the server is away, a reload would end on the browser's error page. The state that
  // comes with the next connection leads on instead.
  if (latest && (connection.connected || !leadsAway(latest))) {
    receive({ ...latest, outcome: undefined }, null);
  }
}

function leave() {
  connection.close();
  location.replace(location.pathname);
}

find("#show-instructions").addEventListener("click", () => {
  instructions.showModal();
  drawFigures(instructions);
});
instructions.addEventListener("close", focusTask);

otherTabs.addEventListener("message", (/** @type {MessageEvent<State>} */ { data: state }) => {
  // An answer in flight gets its own reply from the server.
  if (root.dataset.phase === "saving") return;
  banner.note(ELSEWHERE);
  receive(state, null);
});

if (kept?.turn) showTurn(kept.turn);
if (kept?.outcome) showOutcome(kept.outcome);
resend();
