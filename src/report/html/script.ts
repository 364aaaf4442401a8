/**
 * The one script of every page. It filters the elements that have `data-status` (words) and
 * `data-tier`, and hides each `data-group` left empty. The address holds all the state: filters in
 * the query, a check in the fragment.
 */
export const SCRIPT = /* JS */ `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector(".filters");
const fields = all("input, select", form);
const items = all("[data-status]");
const { status, tier, text, count, from, to, changes } = form.elements;

// Comparing two columns of a matrix

function comparisonIn(row) {
  const resultIn = (column) =>
    all("td", row).find(({ dataset }) => dataset.column === column.value)?.dataset.result;
  return JSON.parse(row.dataset.comparisons)[resultIn(from)]?.[resultIn(to)];
}

function markChanges() {
  for (const row of items) {
    const { direction = "", how = "" } = comparisonIn(row) ?? {};
    const mark = row.querySelector(".change");
    row.dataset.direction = direction;
    mark.className = "change " + direction;
    mark.textContent = direction;
    row.querySelector(".how").textContent = direction === "changed" ? how : "";
  }
  const counts = ["worse", "better", "changed"].map(
    (direction) => all(".change." + direction).length + " " + direction,
  );
  const groups = [from, to].map((select) => select.selectedOptions[0].closest("optgroup")?.label);
  if (groups.includes(undefined)) changes.value = "";
  else if (groups[0] !== groups[1]) changes.value = "Agents and runtimes share no check.";
  else changes.value = counts.join(", ");
}

// Filtering

function isWanted(item) {
  const words = [item.dataset.direction, ...item.dataset.status.split(" ")];
  if (status.value !== "" && !words.includes(status.value)) return false;
  if (tier.value !== "" && item.dataset.tier !== tier.value) return false;
  return item.textContent.toLowerCase().includes(text.value.trim().toLowerCase());
}

function filter() {
  if (changes) markChanges();
  for (const item of items) item.hidden = !isWanted(item);
  for (const group of all("[data-group]")) {
    group.hidden = !group.querySelector("[data-status]:not([hidden])");
  }
  count.value = items.filter((item) => !item.hidden).length + " of " + items.length + " shown";
}

// The address

const defaultOf = (field) => field.querySelector("[selected]")?.value ?? "";
const fragmentOf = (item) => "#" + encodeURI(item.id);
const linkedItem = () => items.find((item) => fragmentOf(item) === location.hash);

// The :target of CSS does not follow replaceState.
function highlightLinked() {
  const linked = linkedItem();
  for (const item of items) item.classList.toggle("linked", item === linked);
}

function writeAddress(fragment) {
  const url = new URL(location.href);
  for (const field of fields) {
    if (field.value === defaultOf(field)) url.searchParams.delete(field.name);
    else url.searchParams.set(field.name, field.value);
  }
  url.hash = fragment;
  history.replaceState(null, "", url);
  highlightLinked();
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = query.get(field.name) ?? defaultOf(field);
    if (field.selectedIndex < 0) field.value = defaultOf(field);
  }
  filter();
  highlightLinked();
  const item = linkedItem();
  if (!item) return;
  if (item.hidden) {
    for (const field of [status, tier, text]) field.value = "";
    filter();
    writeAddress(location.hash);
  }
  for (const details of foldsOf(item)) details.open = true;
  scrollToItem(item);
}

// An item is a <details> itself, or a row of a matrix, which has one in each cell.
const foldsOf = (item) => (item.matches("details") ? [item] : all("details", item));

// A click, unlike a toggle event, comes only from the reader. The keyboard makes one too.
function followClick({ target }) {
  const clicked = target.closest("summary")?.parentElement;
  const item = clicked?.closest("[data-status]");
  if (!item || target.closest("a") || !foldsOf(item).includes(clicked)) return;
  // The browser toggles it after this.
  const willBeOpen = (details) => (details === clicked ? !details.open : details.open);
  if (foldsOf(item).some(willBeOpen)) writeAddress(fragmentOf(item));
  else if (item === linkedItem()) writeAddress("");
}

// Scrolling

// Keeps what is linked or has the focus from scrolling under the sticky header or first column.
function padForHeader(box) {
  box.style.scrollPaddingTop = box.querySelector("thead").offsetHeight + 8 + "px";
  box.style.scrollPaddingLeft = box.querySelector("th").offsetWidth + "px";
}

function scrollToItem(item) {
  const box = item.closest(".scroll");
  if (box) padForHeader(box);
  item.scrollIntoView();
  // That put the row at the top of the window, and the table's header above it.
  if (box && getComputedStyle(box).overflowY === "auto") box.scrollIntoView();
}

// Copying

function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  // Unlike navigator.clipboard, this works on a page served over plain HTTP, as CI artifacts often
  // are.
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
}

form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  filter();
  writeAddress("");
});
document.addEventListener("click", followClick);
// The browser scrolls to a fragment between popstate and hashchange.
for (const event of ["pageshow", "popstate", "hashchange"]) addEventListener(event, readAddress);

for (const box of all(".scroll")) {
  new ResizeObserver(() => padForHeader(box)).observe(box.querySelector("thead"));
}
for (const button of all(".copy button")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
}
`;
