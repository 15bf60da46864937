/** The line to the server. It holds each feedback until the server has acknowledged it. */

/** @import { Feedback, State } from "../scene/types" */

// The build copies the library here; naming it indirectly keeps the type checker out of it.
const LIBRARY = "../vendor/socket.io.esm.min.js";
/** @type {typeof import("socket.io-client")} */
const { io } = await import(LIBRARY);

const ACKNOWLEDGE_MS = 10_000;
const DIAL_MS = 5000;
const RETRY_MS = 2000;

/**
 * @typedef {"online" | "offline" | "unsaved" | "refused"} Status
 * @typedef {object} Listener
 * @property {(state: State, answered: Feedback | null) => void} onState
 * @property {(status: Status, reason?: string) => void} onStatus
 * @property {(reason: string) => void} onRejected The feedback will never be accepted.
 * @property {() => void} onReconnect
 */

export class Connection {
  #socket;
  #listener;
  /** @type {Feedback | null} */
  #pending = null;
  #retry = 0;

  /**
   * @param {string} token
   * @param {Listener} listener
   */
  constructor(token, listener) {
    const socket = io({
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
      listener.onStatus("online");
      // Only the acknowledgement can carry a dog's outcome, so ask for it again.
      if (this.#pending) this.#transmit();
      else listener.onState(state, null);
    });
    socket.on("disconnect", () => this.#lost());
    socket.on("connect_error", (/** @type {Error & {data?: {retry?: boolean}}} */ error) => {
      // Some networks swallow a websocket without refusing it, so try the other way first.
      if (error.message === "timeout") socket.io.opts.transports?.reverse();
      if (socket.active || error.data?.retry !== false) this.#lost();
      else listener.onStatus("refused", error.message);
    });
    addEventListener("online", () => socket.connected || this.#redial());
  }

  get connected() {
    return this.#socket.connected;
  }

  /** @param {Feedback} feedback */
  send(feedback) {
    this.#pending = feedback;
    this.#transmit();
  }

  /** Hang up without it counting as a fault. */
  close() {
    clearTimeout(this.#retry);
    this.#socket.off().disconnect();
  }

  async #transmit() {
    const feedback = this.#pending;
    const line = this.#socket.id;
    if (!feedback || !this.connected) return;
    /** @type {State | {error: string, retry?: boolean}} */
    let reply;
    try {
      reply = await this.#socket.timeout(ACKNOWLEDGE_MS).emitWithAck("feedback", feedback);
    } catch {
      // A line can die without closing, as when a phone changes network.
      if (this.connected && this.#socket.id === line) this.#redial();
      return;
    }
    if (feedback !== this.#pending) return;
    if ("error" in reply && reply.retry) {
      this.#listener.onStatus("unsaved");
      return this.#later(() => this.#transmit());
    }
    this.#pending = null;
    this.#listener.onStatus("online");
    if (!("error" in reply)) return this.#listener.onState(reply, feedback);
    this.#listener.onRejected(reply.error);
    this.#redial();
  }

  #lost() {
    this.#listener.onStatus("offline");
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
