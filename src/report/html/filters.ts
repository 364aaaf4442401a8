import { markup, type Markup } from "../markup.js";
import { TIERS } from "../tiers.js";

/** Filters the elements that have `data-status` (words) and `data-tier`, and hides each `data-group` left empty. */
export const FILTER_SCRIPT = `
const form = document.querySelector(".filters");
const items = [...document.querySelectorAll("[data-status]")];
function apply() {
  const { status, tier, text, count } = form.elements;
  const wanted = text.value.trim().toLowerCase();
  for (const item of items) {
    item.hidden =
      (status.value !== "" && !item.dataset.status.split(" ").includes(status.value)) ||
      (tier.value !== "" && item.dataset.tier !== tier.value) ||
      !item.textContent.toLowerCase().includes(wanted);
  }
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-status]:not([hidden])");
  }
  count.value = items.filter((item) => !item.hidden).length + " of " + items.length + " checks";
}
form.addEventListener("input", apply);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
apply();
`;

/** Hidden until the script runs: viewers that block scripts still show the whole report. */
export function filters(statuses: readonly string[]): Markup {
  const select = (name: string, values: readonly string[]) =>
    markup`<select name="${name}" aria-label="Filter by ${name}"><option value="">Any ${name}</option>
      ${values.map((value) => markup`<option>${value}</option>`)}</select>`;
  return markup`<form class="filters" role="search" hidden>
    <input name="text" type="search" placeholder="Filter checks by text" aria-label="Filter by text">
    ${select("status", statuses)} ${select("tier", TIERS)} <output name="count"></output>
  </form>`;
}
