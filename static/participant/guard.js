/**
 * Marks the page if its browser cannot run the task, or if one of its files fails. It is a plain
 * script in old syntax, since it has to work where nothing else does.
 */

/** @param {"browser" | "script"} cause */
function markFault(cause) {
  const page = document.documentElement;
  if (!page.hasAttribute("data-fault")) page.setAttribute("data-fault", cause);
}

// Container queries and this unit came last of all that the task needs, in every browser.
if (!("CSS" in window && CSS.supports("(container-type: inline-size) and (height: 1svh)"))) {
  markFault("browser");
}

/** @param {ErrorEvent} event */
function onError(event) {
  const file = event.target;
  // Mere notices, and faults in a browser's extensions, come with no error.
  if (file instanceof Element ? file.hasAttribute("data-needed") : event.error) markFault("script");
}

/** @param {PromiseRejectionEvent} event */
function onRejection(event) {
  if (event.reason && String(event.reason.stack).indexOf(location.host) >= 0) markFault("script");
}

addEventListener("error", onError, true);
addEventListener("unhandledrejection", onRejection);
