// Sorts, filters and pages the table of rounds on a screen. On paper it has every row.
const FIRST_PAGE = 20;
const NEXT_PAGE = 500;
const CONDITION = 1;

function enhance(table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const filter = document.getElementById("rounds-filter");
  const count = document.getElementById("rounds-count");
  const more = document.getElementById("rounds-more");
  const collator = new Intl.Collator("en", { numeric: true });
  // From each condition's label to its name in the data, in the study's order.
  const names = new Map(JSON.parse(table.dataset.conditions));
  const labels = [...names.keys()];
  let rows = [...body.rows];
  let limit = FIRST_PAGE;

  function show() {
    const wanted = filter.value.trim().toLowerCase();
    const matches = rows.filter((row) => {
      const [who, label] = [0, CONDITION].map((column) => row.cells[column].textContent);
      return [who, label, names.get(label)].some((text) => text.toLowerCase().includes(wanted));
    });
    const shown = new Set(matches.slice(0, limit));
    for (const row of rows) row.classList.toggle("shown", shown.has(row));
    const [some, all] = [shown.size, matches.length].map((n) => n.toLocaleString("en"));
    count.textContent = `Showing ${some} of ${all}`;
    more.hidden = matches.length <= limit;
  }

  function rank(text, column) {
    if (column === CONDITION) return labels.indexOf(text);
    return column ? Number(text.replace("−", "-").replace(/[≥,%]/g, "")) : Number.NaN;
  }

  function sortBy(heading, column) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map((row) => {
      const text = row.cells[column].textContent;
      return { row, text, value: rank(text, column), missing: text === "–" };
    });
    const order = (a, b) =>
      Number.isNaN(a.value - b.value) ? collator.compare(a.text, b.text) : a.value - b.value;
    rows = keyed.sort((a, b) => a.missing - b.missing || sign * order(a, b)).map(({ row }) => row);
    body.replaceChildren(...rows);
    show();
  }

  headings.forEach((heading, column) => {
    // Chromium does not repeat a button on later pages, so paper gets the heading as plain text.
    const [button, plain] = ["button", "span"].map((tag) => document.createElement(tag));
    button.textContent = plain.textContent = heading.textContent;
    heading.replaceChildren(button, plain);
    heading.addEventListener("click", () => sortBy(heading, column));
  });
  filter.addEventListener("input", show);
  more.addEventListener("click", () => {
    limit += NEXT_PAGE;
    show();
  });
  show();
  filter.closest(".controls").hidden = false;
}

const rounds = document.getElementById("rounds-table");
if (rounds) enhance(rounds);

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
