/** The line to the server. It holds each answer until the server has acknowledged it. */

/** @import { Answer, State } from "./types" */

import { frame, withRound } from "./kind.js";

// The build copies the library here; naming it indirectly keeps the type checker out of it.
const LIBRARY = "../vendor/socket.io.esm.min.js";
/** @type {typeof import("socket.io-client")} */
const { io } = await import(LIBRARY);

const SLOW_MS = 1000;
const ACKNOWLEDGE_MS = 10_000;
const DIAL_MS = 5000;
const RETRY_MS = 2000;

/**
 * @typedef {"online" | "offline" | "unsaved" | "refused"} Status
 * @typedef {object} Listener
 * @property {(state: State, answered: Answer | null) => void} onState
 * @property {(status: Status) => void} onStatus
 * @property {() => void} onRejected The answer will never be accepted.
 * @property {() => void} onReconnect
 */

/** @type {(state: State) => State} */
const read = (state) => ({
  ...withRound(state),
  outcome: state.outcome && withRound(state.outcome),
});

export class Connection {
  #socket;
  #listener;
  /** @type {Answer | null} */
  #pending = null;
  #retry = 0;
  #slow = 0;

  /**
   * @param {string} token
   * @param {Listener} listener
   */
  constructor(token, listener) {
    const socket = io({
      path: `${document.documentElement.dataset.root}/socket.io`,
      auth: { token },
      transports: ["websocket", "polling"],
      tryAllTransports: true,
      timeout: DIAL_MS,
      reconnectionDelay: 300,
      reconnectionDelayMax: 4000,
    });
    this.#socket = socket;
    this.#listener = listener;

    socket.once("connect", () => socket.on("connect", listener.onReconnect));
    socket.on("state", (state) => {
      // Only the acknowledgement can carry a round's outcome, so ask for it again.
      if (this.#pending) return this.#transmit();
      listener.onStatus("online");
      listener.onState(read(state), null);
    });
    socket.on("disconnect", () => this.#lost());
    socket.on("connect_error", (/** @type {Error & {data?: {retry?: boolean}}} */ error) => {
      // Some networks swallow a websocket without refusing it, so try the other way first.
      if (error.message === "timeout") socket.io.opts.transports?.reverse();
      if (socket.active || error.data?.retry !== false) this.#lost();
      else listener.onStatus("refused");
    });
    addEventListener("online", () => socket.connected || this.#redial());
  }

  get connected() {
    return this.#socket.connected;
  }

  /** @param {Answer} answer */
  send(answer) {
    this.#pending = answer;
    const warn = () => this.#listener.onStatus("unsaved");
    // A line can die without closing, as when a phone changes network.
    if (this.connected) this.#slow = setTimeout(warn, SLOW_MS);
    else warn();
    this.#transmit();
  }

  /** Hang up without it counting as a fault. */
  close() {
    clearTimeout(this.#retry);
    this.#socket.off().disconnect();
  }

  async #transmit() {
    const answer = this.#pending;
    const line = this.#socket.id;
    if (!answer || !this.connected) return;
    const { round, ...rest } = answer;
    /** @type {State | {error: string, retry?: boolean}} */
    let reply;
    try {
      const message = { [frame.round_key]: round, ...rest };
      reply = await this.#socket.timeout(ACKNOWLEDGE_MS).emitWithAck(frame.event, message);
    } catch {
      if (this.connected && this.#socket.id === line) this.#redial();
      return;
    }
    if (answer !== this.#pending) return;
    if ("error" in reply && reply.retry) {
      this.#listener.onStatus("unsaved");
      return this.#later(() => this.#transmit());
    }
    clearTimeout(this.#slow);
    this.#pending = null;
    this.#listener.onStatus("online");
    if (!("error" in reply)) return this.#listener.onState(read(reply), answer);
    // The reason is for whoever wrote the task.
    console.warn(reply.error);
    this.#listener.onRejected();
  }

  #lost() {
    this.#listener.onStatus(this.#pending ? "unsaved" : "offline");
    // The library redials by itself, except when it was the server that hung up.
    if (!this.#socket.active) this.#later(() => this.#socket.connect());
  }

  #redial() {
    this.#socket.disconnect().connect();
  }

  /** @param {() => void} action */
  #later(action) {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(action, RETRY_MS);
  }
}
