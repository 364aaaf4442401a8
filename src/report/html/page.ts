import { createHash } from "node:crypto";
import { markup, Markup, type Content } from "../markup.js";
import type { Report } from "../schema.js";
import { gradeWord, isGrade } from "../summary.js";
import { TIERS } from "../tiers.js";
import { SCRIPT } from "./script.js";
import { STYLE } from "./style/index.js";

/** A whole page. Its policy allows this one style sheet and script, and no request of any kind. */
export function page(title: string, body: Markup): string {
  const hash = (source: string) =>
    `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const own = `style-src ${hash(STYLE)}; script-src ${hash(SCRIPT)}`;
  const policy = `default-src 'none'; ${own}; base-uri 'none'; form-action 'none'`;
  return markup`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <style>${new Markup(STYLE)}</style>
    </head>
    <body>
    <main>${body}</main>
    <script>${new Markup(SCRIPT)}</script>
    </body>
    </html>\n`.source;
}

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

export function pill(tone: string, text = tone): Markup {
  return markup`<span class="pill ${tone}">${text}</span>`;
}

/** A check's element has the check's id. */
export function linkTo(id: string): Markup {
  return markup`<a href="#${id}"><code>${id}</code></a>`;
}

export function anchor(id: string): Markup {
  return markup`<a class="anchor" href="#${id}" aria-label="Link to ${id}">#</a>`;
}

/** The button is hidden until the script runs. */
export function copyable(text: string): Markup {
  return markup`<span class="copy"><code>${text}</code><button type="button" hidden>Copy</button></span>`;
}

/** Content that the reader opens by its title. */
export function fold(title: string, content: Content): Markup {
  return markup`<details class="fold"><summary>${title}</summary>${content}</details>`;
}

export type Term = [term: string, value: Content];

/** A list of terms, less those with nothing to say. */
export function terms(entries: Term[]): Markup {
  const items = entries
    .filter(([, value]) => Boolean(value))
    .map(([term, value]) => markup`<dt>${term}</dt><dd>${value}</dd>\n`);
  return markup`<dl>${items}</dl>`;
}

export function gradeTone(report: Report): string {
  const word = gradeWord(report);
  return isGrade(word) ? word : "ungraded";
}
