/** The page's line to the server, and the switch that shows its state and pauses it. */

import { find } from "../participant/dom.js";

// The build copies the library here; naming it indirectly keeps the type checker out of it.
const LIBRARY = "../vendor/socket.io.esm.min.js";
/** @type {typeof import("socket.io-client")} */
const { io } = await import(LIBRARY);

const RETRY_MS = 1000;
const STATES = {
  connecting: ["Connecting", "The figures may be out of date"],
  live: ["Live", "Press to pause the updates"],
  paused: ["Paused", "Press to resume the updates"],
};

/** @param {(update: any) => void} receive Gets the page's view whenever it changes. */
export function follow(receive) {
  const button = find("#live-switch");
  const socket = io("/admin", {
    path: `${document.documentElement.dataset.root}/socket.io`,
    auth: JSON.parse(button.dataset.auth ?? ""),
    transports: ["websocket", "polling"],
    tryAllTransports: true,
    autoConnect: false,
  });
  let paused = false;

  function show() {
    const state = paused ? "paused" : socket.connected ? "live" : "connecting";
    button.dataset.state = state;
    [button.textContent, button.title] = STATES[state];
  }

  // A tab that nobody is looking at costs the server nothing.
  function settle() {
    if (paused || document.hidden) socket.disconnect();
    else if (!socket.active) socket.connect();
    show();
  }

  socket.on("update", receive);
  socket.on("gone", () => location.reload());
  socket.on("connect", show);
  socket.on("disconnect", (reason) => {
    show();
    if (reason === "io server disconnect") setTimeout(settle, RETRY_MS);
  });
  socket.on("connect_error", (/** @type {Error & {data?: {retry: boolean}}} */ { data }) => {
    // A reload leads to the sign-in page, or says why this one is gone.
    if (data?.retry === false) location.reload();
    else if (data) setTimeout(settle, RETRY_MS);
  });
  button.addEventListener("click", () => {
    paused = !paused;
    settle();
  });
  document.addEventListener("visibilitychange", settle);
  settle();
}
