/** Sliders that start unset: each writes to a number box, which is empty until it is used. */

// A draft is put back first, since the page's own script has run by now.
for (const rating of document.querySelectorAll(".rating")) {
  if (rating instanceof HTMLElement) replaceBox(rating);
}

/** @param {HTMLElement} rating */
function replaceBox(rating) {
  const { field = "", unset = "", missing = "" } = rating.dataset;
  const box = /** @type {HTMLInputElement} */ (document.getElementById(field));
  const range = /** @type {HTMLInputElement} */ (rating.querySelector("input"));
  const readout = /** @type {Element} */ (rating.querySelector(".value"));
  const { required } = box;

  function show() {
    rating.classList.toggle("unset", !box.value);
    readout.textContent = box.value || unset;
    range.setAttribute("aria-valuetext", box.value || unset);
    range.setCustomValidity(required && !box.value ? missing : "");
  }

  function take() {
    box.value = range.value;
    show();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  Object.assign(box, { hidden: true, required: false });
  range.hidden = false;
  if (box.value) range.value = box.value;
  range.addEventListener("input", take);
  // A press on the very middle moves nothing, and is an answer all the same.
  range.addEventListener("pointerup", take);
  show();
}
