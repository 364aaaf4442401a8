import { markup, type Markup } from "../markup.js";
import { matricesOf, type Matrix } from "../matrix.js";
import type { CheckResult, Report } from "../schema.js";
import { gradeWord, provenance, STATUSES } from "../standing.js";
import { clip } from "../visible.js";
import { filters } from "./filters.js";
import { gradeTone, page, pill, terms } from "./page.js";

export function renderMatrixHtml(reports: Report[]): string {
  const matrices = matricesOf(reports);
  const origins = matrices
    .flatMap(({ columns }) => columns)
    .map(({ name, report }) => markup`<h3>${name}</h3><div class="card padded">${terms(provenance(report))}</div>`);
  return page(
    "ECP conformance matrix",
    markup`<header><h1>ECP conformance matrix</h1>
      <p class="soft">Checks with a failure come first. Open a result to see why.</p></header>
      ${filters([...STATUSES, "differs"])}
      ${matrices.map(matrixView)}
      <footer><h2>The runs</h2>${origins}</footer>`,
  );
}

function matrixView({ title, columns, rows, caveat }: Matrix): Markup {
  const head = columns.map(({ name, report }) => {
    const judged = report.checks.filter(({ status }) => status !== "skip");
    const passed = judged.filter(({ status }) => status === "pass");
    return markup`<th scope="col">${name}<strong class="${gradeTone(report)}">${gradeWord(report)}</strong>
      <small>${passed.length} of ${judged.length} passed</small></th>`;
  });
  return markup`<section data-group><h2>${title}</h2>
    ${caveat && markup`<p class="legend soft">${caveat}</p>`}
    <div class="card scroll"><table class="matrix">
      <thead><tr><th scope="col">Check</th><th scope="col">Tier</th>${head}</tr></thead>
      <tbody>${rows.map(rowView)}</tbody>
    </table></div>
  </section>`;
}

function rowView({ check, cells }: Matrix["rows"][number]): Markup {
  const statuses = new Set(cells.map((cell) => cell?.status));
  const words = [...statuses, statuses.size > 1 && "differs"].filter(Boolean).join(" ");
  return markup`<tr data-status="${words}" data-tier="${check.tier}">
    <th scope="row"><details><summary><code>${check.id}</code></summary>${check.rule.text}</details></th>
    <td class="soft">${check.tier}</td>${cells.map((cell) => markup`<td>${cellView(cell)}</td>`)}
  </tr>\n`;
}

function cellView(cell: CheckResult | undefined): Markup {
  if (!cell) return markup`<small>not run</small>`;
  if (cell.status === "pass") return pill("pass");
  return markup`<details><summary>${pill(cell.status)}</summary><p>${clip(cell.message, 400)}</p></details>`;
}
