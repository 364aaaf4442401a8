import { type Content, markup, type Markup } from "../markup.js";
import { TIERS } from "../tiers.js";

/** Hidden until the script runs: viewers that block scripts still show the whole report. */
export function filters(statuses: readonly string[], more?: Content): Markup {
  const select = (name: string, values: readonly string[]) =>
    markup`<select name="${name}" aria-label="Filter by ${name}"><option value="">Any ${name}</option>
      ${values.map((value) => markup`<option>${value}</option>`)}</select>`;
  return markup`<form class="filters" role="search" autocomplete="off" hidden>
    <input name="text" type="search" placeholder="Search" aria-label="Filter by text">
    ${select("status", statuses)} ${select("tier", TIERS)} <output name="count"></output>${more}
  </form>`;
}
