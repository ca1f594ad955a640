// Every table sorts by a click on a heading, and a long one gets a filter.
const FEWEST_ROWS_TO_FILTER = 12;
const collator = new Intl.Collator("en", { numeric: true });

function compare(first, second) {
  const numbers = "value" in first.dataset && "value" in second.dataset;
  return numbers ? first.dataset.value - second.dataset.value : collator.compare(first.textContent, second.textContent);
}

function makeSortable(table, heading) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...table.tBodies[0].rows];
    rows.sort((first, second) => sign * compare(first.cells[heading.cellIndex], second.cells[heading.cellIndex]));
    table.tBodies[0].append(...rows);
  });
}

function addFilter(table) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter the rows" });
  input.ariaLabel = input.placeholder;
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    for (const row of table.tBodies[0].rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
  });
  table.parentElement.before(input);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead.rows[0].cells) makeSortable(table, heading);
  if (table.tBodies[0].rows.length >= FEWEST_ROWS_TO_FILTER) addFilter(table);
}
