import { causesLine, compare, comparisonKey } from "../compare.js";
import { overheadLine } from "../evidence.js";
import { causesOf } from "../failures.js";
import { markup, type Markup } from "../markup.js";
import { matricesOf, type Matrix, type MatrixRow } from "../matrix.js";
import { ruleLine } from "../rule.js";
import type { CheckResult, Report } from "../schema.js";
import { gradeWord, provenance, STATUSES } from "../summary.js";
import { clip, visible } from "../text.js";
import { anchor, filters, gradeTone, page, pill, terms } from "./page.js";

const MAX_MESSAGE = 400;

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
      ${filters([...STATUSES, "differs", "worse", "better", "changed"], columnChooser(matrices))}
      ${matrices.map(matrixView)}
      <footer><h2>The runs</h2>${origins}</footer>`,
  );
}

/** Names a column in the page's address. */
const keyOf = ({ title }: Matrix, index: number) => `${title.toLowerCase()}-${index + 1}`;

/** Two reports are compared from the start, the first with the second. */
function columnChooser(matrices: Matrix[]): Markup {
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
  return markup`<section data-group><h2>${title}</h2>
    ${caveat && markup`<p class="legend soft">${caveat}</p>`}
    <div class="card scroll"><table class="matrix">
      <thead><tr><th scope="col">Check</th>${columns.map(headingView)}</tr></thead>
      <tbody>${rows.map((row) => rowView(row, matrix))}</tbody>
    </table></div>
  </section>`;
}

function headingView({ name, report }: Matrix["columns"][number]): Markup {
  const tried = report.checks.filter(({ status }) => status !== "skip");
  const passed = tried.filter(({ status }) => status === "pass");
  return markup`<th scope="col">${name}<strong class="${gradeTone(report)}">${gradeWord(report)}</strong>
    <small>${passed.length} of ${tried.length} passed</small>
    ${report.overhead && markup`<small>${overheadLine(report.overhead)}</small>`}</th>`;
}

/**
 * The script looks a comparison up as `comparisons[from][to]`, by the `data-result` of the two
 * cells. Equal results share a number, so that the page does not grow with the square of its
 * columns.
 */
function rowView({ check, cells }: MatrixRow, matrix: Matrix): Markup {
  const results = cells.filter((cell) => cell !== undefined);
  const distinct = new Map(results.map((result) => [comparisonKey(result), result]));
  const keys = [...distinct.keys()];
  const comparisons = comparisonsOf([...distinct.values()]);

  const words: string[] = [...new Set(results.map(({ status }) => status))];
  if (results.length < cells.length || comparisons.flat().some(Boolean)) words.push("differs");

  const columns = cells.map((cell, index) => {
    const number = cell && keys.indexOf(comparisonKey(cell));
    return markup`<td data-column="${keyOf(matrix, index)}" data-name="${matrix.columns[index]?.name}"
      data-result="${number}">${cellView(cell)}</td>`;
  });
  return markup`<tr id="${check.id}" data-status="${words.join(" ")}" data-tier="${check.tier}"
    data-comparisons="${JSON.stringify(comparisons)}">
    <th scope="row"><details><summary><code>${check.id}</code> <small>${check.tier}</small>
      <b class="change"></b></summary>${ruleLine(check.rule)} ${anchor(check.id)}</details>
      <small class="how"></small></th>
    ${columns}
  </tr>\n`;
}

function comparisonsOf(results: CheckResult[]) {
  return results.map((before) =>
    results.map((after) => {
      const comparison = compare(before, after);
      return comparison && { ...comparison, how: visible(comparison.how) };
    }),
  );
}

function cellView(cell: CheckResult | undefined): Markup {
  if (!cell) return markup`<small>not run</small>`;
  if (cell.status === "pass") return pill("pass");
  // The message tells only of the first failure.
  const causes = causesLine(causesOf(cell));
  return markup`<details><summary>${pill(cell.status)}</summary><p>${clip(cell.message, MAX_MESSAGE)}</p>
    ${causes && markup`<p class="soft">Causes: ${clip(causes, MAX_MESSAGE)}.</p>`}</details>`;
}
