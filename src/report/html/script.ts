/**
 * The one script of every page. It filters the elements that have `data-status` (words) and `data-tier`, and hides
 * each `data-group` left empty. The address holds all the state: filters in the query, a check in the fragment.
 */
export const SCRIPT = /* JS */ `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector(".filters");
const fields = all("input, select", form);
const items = all("[data-status]");
const { status, tier, text, count, from, to } = form.elements;

function compare(row) {
  const cell = all("td", row).find(({ dataset }) => dataset.column === to.value);
  const change = ["worse", "better"].find((word) => from.value && cell?.dataset[word].split(" ").includes(from.value)) ?? "";
  const mark = row.querySelector(".change");
  mark.className = "change " + change;
  mark.textContent = change;
  return change;
}

function filter() {
  const wanted = text.value.trim().toLowerCase();
  const changes = items.map((item) => (from ? compare(item) : ""));
  items.forEach((item, index) => {
    const words = ["", changes[index], ...item.dataset.status.split(" ")];
    item.hidden =
      !words.includes(status.value) ||
      (tier.value !== "" && item.dataset.tier !== tier.value) ||
      !item.textContent.toLowerCase().includes(wanted);
  });
  for (const group of all("[data-group]")) group.hidden = !group.querySelector("[data-status]:not([hidden])");
  count.value = items.filter((item) => !item.hidden).length + " of " + items.length + " shown";
  if (!from) return;
  const tally = (mark) => changes.filter((change) => change === mark).length + " " + mark;
  form.elements.changes.value = from.value && to.value ? tally("worse") + ", " + tally("better") : "";
}

const defaultOf = (field) => field.querySelector("[selected]")?.value ?? "";

function writeAddress(hash) {
  const url = new URL(location.href);
  for (const field of fields) {
    if (field.value === defaultOf(field)) url.searchParams.delete(field.name);
    else url.searchParams.set(field.name, field.value);
  }
  url.hash = hash;
  history.replaceState(null, "", url);
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = query.get(field.name) ?? defaultOf(field);
    if (field.selectedIndex < 0) field.value = defaultOf(field);
  }
  filter();
  const target = items.find(({ id }) => id && "#" + encodeURI(id) === location.hash);
  if (!target) return;
  if (target.hidden) {
    status.value = tier.value = text.value = "";
    filter();
    writeAddress(location.hash);
  }
  (target.closest("details") ?? target.querySelector("details")).open = true;
  target.scrollIntoView();
}

form.addEventListener("input", () => (filter(), writeAddress("")));
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
for (const event of ["pageshow", "popstate"]) addEventListener(event, readAddress);

for (const button of all(".copy button")) {
  button.hidden = false;
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    // Unlike navigator.clipboard, this works on a page served over plain HTTP, as CI artifacts often are.
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
}

// What has the focus must not scroll under the table's sticky header or first column.
for (const head of all(".scroll thead")) {
  new ResizeObserver(() => {
    const { style } = head.closest(".scroll");
    style.scrollPaddingTop = head.offsetHeight + 8 + "px";
    style.scrollPaddingLeft = head.querySelector("th").offsetWidth + "px";
  }).observe(head);
}
`;
