// Adds search, filters and sorting to the table of decisions, which is complete without them.
const form = document.querySelector(".filters");
const table = document.querySelector(".decisions");
const rows = [...table.tBodies[0].rows];
const fold = document.querySelector(".others");
const others = [...document.querySelectorAll(".others li")];
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator("en", { numeric: true });

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/);
  const choices = [...form.querySelectorAll("select")].filter((select) => select.value);
  for (const row of [...rows, ...others]) {
    const text = `${row.querySelector("a").textContent.toLowerCase()} ${window.wordsByPath[row.dataset.path]}`;
    const isChosen = choices.every((select) => row.dataset[select.name] === select.value);
    row.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  form.querySelector("output").value = `${countShown(rows)} of ${rows.length} decisions`;
  if (!fold) return;
  fold.querySelector("output").value = countShown(others);
  if (words.some(Boolean)) fold.open = true;
}

function countShown(elements) {
  return elements.filter((element) => !element.hidden).length;
}

function compare(a, b) {
  return a.dataset.value ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent);
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const column = header.cellIndex;
  const sorted = [...rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  table.tBodies[0].replaceChildren();
  for (const row of sorted) table.tBodies[0].append(row);
}

for (const header of headers) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}
for (const tile of document.querySelectorAll("[data-show]")) {
  tile.addEventListener("click", () => {
    form.reset();
    form.elements.verdict.value = tile.dataset.show;
    form.dispatchEvent(new Event("input"));
  });
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
// The browser restores the filters when the reader comes back from another page.
window.addEventListener("pageshow", filter);
