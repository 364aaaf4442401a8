import { changeOf } from "../diff.js";
import { overheadLine } from "../evidence.js";
import { markup, type Markup } from "../markup.js";
import { matricesOf, type Matrix } from "../matrix.js";
import type { CheckResult, Report } from "../schema.js";
import { gradeWord, provenance, STATUSES } from "../summary.js";
import { clip } from "../text.js";
import { anchor, filters, gradeTone, page, pill, terms } from "./page.js";

export function renderMatrixHtml(reports: Report[]): string {
  const matrices = matricesOf(reports);
  const origins = matrices
    .flatMap(({ columns }) => columns)
    .map(
      ({ name, report }) =>
        markup`<h3>${name}</h3><div class="card padded">${terms(provenance(report))}</div>`,
    );
  return page(
    "ECP conformance matrix",
    markup`<header><h1>ECP conformance matrix</h1>
      <p class="soft">Checks with a failure come first. Open a result to see why.</p></header>
      ${filters([...STATUSES, "differs", "worse", "better"], comparison(matrices))}
      ${matrices.map(matrixView)}
      <footer><h2>The runs</h2>${origins}</footer>`,
  );
}

/** Names a column in the page's address. */
const keyOf = ({ title }: Matrix, index: number) => `${title.toLowerCase()}-${index + 1}`;

/** Two reports are compared from the start, the first with the second. */
function comparison(matrices: Matrix[]): Markup {
  const isPair = matrices.length === 1 && matrices[0]?.columns.length === 2;
  const select = (name: string, chosen: number) => {
    const groups = matrices.map((matrix) => {
      const options = matrix.columns.map((column, index) => {
        const selected = isPair && index === chosen && " selected";
        return markup`<option value="${keyOf(matrix, index)}"${selected}>${column.name}</option>`;
      });
      return markup`<optgroup label="${matrix.title}">${options}</optgroup>`;
    });
    return markup`<select name="${name}" aria-label="Compare ${name}"><option value="">a report</option>${groups}</select>`;
  };
  return markup`<p class="compare">Compare ${select("from", 0)} to ${select("to", 1)} <output name="changes"></output></p>`;
}

function matrixView(matrix: Matrix): Markup {
  const { title, columns, rows, caveat } = matrix;
  const head = columns.map(({ name, report }) => {
    const judged = report.checks.filter(({ status }) => status !== "skip");
    const passed = judged.filter(({ status }) => status === "pass");
    return markup`<th scope="col">${name}<strong class="${gradeTone(report)}">${gradeWord(report)}</strong>
      <small>${passed.length} of ${judged.length} passed</small>
      ${report.overhead && markup`<small>${overheadLine(report.overhead)}</small>`}</th>`;
  });
  return markup`<section data-group><h2>${title}</h2>
    ${caveat && markup`<p class="legend soft">${caveat}</p>`}
    <div class="card scroll"><table class="matrix">
      <thead><tr><th scope="col">Check</th>${head}</tr></thead>
      <tbody>${rows.map((row) => rowView(row, matrix))}</tbody>
    </table></div>
  </section>`;
}

function rowView({ check, cells }: Matrix["rows"][number], matrix: Matrix): Markup {
  const statuses = new Set(cells.map((cell) => cell?.status));
  const words = [...statuses, statuses.size > 1 && "differs"].filter(Boolean).join(" ");
  /** The columns than which the cell is worse, or better. */
  const than = (cell: CheckResult | undefined, change: string) =>
    cells
      .flatMap((other, index) => (changeOf(other, cell) === change ? keyOf(matrix, index) : []))
      .join(" ");
  const results = cells.map(
    (
      cell,
      index,
    ) => markup`<td data-column="${keyOf(matrix, index)}" data-name="${matrix.columns[index]?.name}"
      data-worse="${than(cell, "worse")}" data-better="${than(cell, "better")}">${cellView(cell)}</td>`,
  );
  return markup`<tr id="${check.id}" data-status="${words}" data-tier="${check.tier}">
    <th scope="row"><details><summary><code>${check.id}</code> <small>${check.tier}</small>
      <b class="change"></b></summary>${check.rule.text} ${anchor(check.id)}</details></th>
    ${results}
  </tr>\n`;
}

function cellView(cell: CheckResult | undefined): Markup {
  if (!cell) return markup`<small>not run</small>`;
  if (cell.status === "pass") return pill("pass");
  return markup`<details><summary>${pill(cell.status)}</summary><p>${clip(cell.message, 400)}</p></details>`;
}
