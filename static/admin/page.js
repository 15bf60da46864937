/** What every dashboard page does: confirming, copying and printing. */

const COPIED_MS = 1500;

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.previousElementSibling;
  if (!text) return;
  // Without HTTPS there is no clipboard to write to, and the selection is what is left.
  getSelection()?.selectAllChildren(text);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent ?? "");
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren("Copy"), COPIED_MS);
}

addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  // The second half of a double click would send a form again.
  if (event.detail > 1 && target.matches("form[method=post] button:not([type=button])"))
    return event.preventDefault();
  if (target.dataset.confirm && !confirm(target.dataset.confirm)) event.preventDefault();
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-print]")) print();
});

// Back must not bring a page out of the browser's memory after signing out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
