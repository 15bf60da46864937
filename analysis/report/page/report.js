// Sorts, filters and pages the table of dogs. Without it, the table shows every row.
const FIRST_PAGE = 20;
const NEXT_PAGE = 500;

function enhance(table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const filter = document.getElementById("dog-filter");
  const count = document.getElementById("dog-count");
  const more = document.getElementById("dog-more");
  const collator = new Intl.Collator("en", { numeric: true });
  let rows = [...body.rows];
  let limit = FIRST_PAGE;

  function show() {
    const wanted = filter.value.trim().toLowerCase();
    const has = (row, column) => row.cells[column].textContent.toLowerCase().includes(wanted);
    const matches = wanted ? rows.filter((row) => has(row, 0) || has(row, 1)) : rows;
    body.replaceChildren(...matches.slice(0, limit));
    const [shown, total] = [body.rows.length, matches.length].map((n) => n.toLocaleString("en"));
    count.textContent = `Showing ${shown} of ${total}`;
    more.hidden = matches.length <= limit;
  }

  function sortBy(heading, column) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map((row) => {
      const text = row.cells[column].textContent;
      const value = column < 2 ? Number.NaN : Number(text.replace("−", "-").replace(/[≥,]/g, ""));
      return { row, text, value, missing: text === "–" };
    });
    const order = (a, b) =>
      Number.isNaN(a.value - b.value) ? collator.compare(a.text, b.text) : a.value - b.value;
    rows = keyed.sort((a, b) => a.missing - b.missing || sign * order(a, b)).map(({ row }) => row);
    show();
  }

  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => sortBy(heading, column));
  });
  filter.addEventListener("input", show);
  more.addEventListener("click", () => {
    limit += NEXT_PAGE;
    show();
  });
  show();
  table.classList.add("paged");
  filter.closest(".controls").hidden = false;
}

const dogs = document.getElementById("dog-table");
if (dogs) enhance(dogs);
