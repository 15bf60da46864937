/** A service can take a while to answer: say so, and take no second click meanwhile. */

const NOTICEABLE_MS = 400;

/** @param {HTMLFormElement} form */
function showWaiting(form) {
  const status = document.createElement("span");
  status.className = "waiting";
  status.role = "status";
  const bar = document.createElement("progress");
  bar.ariaLabel = "Working";
  status.append(bar, "Waiting for the service. A call that it does not answer is soon given up.");
  form.append(status);
}

for (const form of document.querySelectorAll("form")) {
  if (!form.matches("[data-waits]")) continue;
  let sent = false;
  form.addEventListener("submit", (event) => {
    if (sent) return event.preventDefault();
    sent = true;
    setTimeout(showWaiting, NOTICEABLE_MS, form);
  });
  // Back can bring the page to life as it was left.
  addEventListener("pageshow", () => {
    sent = false;
    form.querySelector(".waiting")?.remove();
  });
}
