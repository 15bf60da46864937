/** What is entered and not yet sent stays in the tab, through a reload or a look at another page. */

const DRAFT = "pawlab draft";

/** @typedef {{ form: string, entries: [string, string][] }} Draft */

/** @param {object} fields */
function keepInHistory(fields) {
  try {
    history.replaceState({ ...history.state, ...fields }, "");
  } catch {
    // Safari limits how often. The next change saves everything again.
  }
}

/** @param {Draft | null} draft */
function save(draft) {
  try {
    sessionStorage.setItem(DRAFT, JSON.stringify(draft));
  } catch {
    // Blocking cookies blocks this storage too.
    keepInHistory({ draft });
  }
}

/** @returns {Draft | null | undefined} */
function load() {
  try {
    return JSON.parse(sessionStorage.getItem(DRAFT) ?? "null");
  } catch {
    return history.state?.draft;
  }
}

/** Agreeing again after Back or a reload finds the first run, with or without a cookie. */
export function keepNonce() {
  const field = document.querySelector("input[name=nonce]");
  if (!(field instanceof HTMLInputElement)) return;
  field.value = history.state?.nonce ?? field.value;
  keepInHistory({ nonce: field.value });
}

export function keepDrafts() {
  const form = document.querySelector("form[data-draft]");
  const back = document.querySelector("a[data-back]");
  if (form instanceof HTMLFormElement) keepDraft(form);
  else if (back instanceof HTMLAnchorElement) goBackBy(back);
  else if (load()) save(null);
}

/** @param {HTMLFormElement} form */
function keepDraft(form) {
  const name = `${location.pathname} ${form.dataset.draft}`;
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name^=q_]"));
  const draft = load();
  for (const field of draft?.form === name ? fields : []) {
    const values = (draft?.entries ?? []).filter(([key]) => key === field.name).map(([, v]) => v);
    if (["radio", "checkbox"].includes(field.type)) field.checked = values.includes(field.value);
    else field.value = values[0] ?? "";
  }
  const keep = () => {
    const entries = /** @type {Draft["entries"]} */ ([...new FormData(form)]);
    save({ form: name, entries });
  };
  form.addEventListener("input", keep);
  keep();
}

/**
 * The draft may be in the earlier page's entry of the history, which a link would not open.
 * @param {HTMLAnchorElement} link
 */
function goBackBy(link) {
  if (document.referrer !== link.href || history.length < 2) return;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.back();
  });
}
