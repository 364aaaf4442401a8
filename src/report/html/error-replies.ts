import { effectOf } from "../effect.js";
import type { ExplainedError } from "../error-replies.js";
import { lines, markup, type Markup } from "../markup.js";
import { pasteable } from "../pasteable.js";
import type { Report } from "../schema.js";
import { clip, counted, visibleLines } from "../text.js";
import { anchor, copyable, linkTo, pill, terms } from "./page.js";

const NAMED_AT_TOP = 3;

const idOf = (index: number) => `error:${index + 1}`;

/** For the first screen, since a run can pass with errors that its author would want to mend. */
export function errorsNotice(errors: ExplainedError[]): Markup | undefined {
  if (errors.length === 0) return undefined;
  const counting = errors.filter(({ countsAgainstGrade }) => countsAgainstGrade).length;
  const named = errors
    .slice(0, NAMED_AT_TOP)
    .map(
      ({ message, title }, index) =>
        markup`<li><a href="#${idOf(index)}">${title}</a>: <code>${clip(message, 120)}</code></li>`,
    );
  const more =
    errors.length > NAMED_AT_TOP &&
    markup`<li><a href="#${idOf(NAMED_AT_TOP)}">${errors.length - NAMED_AT_TOP} more</a></li>`;
  const howMany = counting === 0 ? "None counts" : counted(counting, "counts", "count");
  return markup`<div class="card notice warning"><b>Error replies:</b>
    valid steps drew ${counted(errors.length, "distinct error")}.
    ${howMany} against the grade.
    <ul>${named}${more}</ul></div>`;
}

export function errorView(error: ExplainedError, index: number, report: Report): Markup {
  const id = idOf(index);
  const check = report.checks.find((each) => each.id === error.check);
  const tone = check ? effectOf(check, report) : "skip";
  const status = error.countsAgainstGrade ? "fail" : "";
  return markup`<details class="row error-reply" id="${id}" data-status="${status}" data-tier="${check?.tier}">
    <summary>${pill(tone, error.countsAgainstGrade ? "counts" : "does not count")}
      <span><code>${clip(error.message, 120)}</code> ${anchor(id)}</span>
      <small>${error.title}</small><span class="gist">${error.verdict}</span>
    </summary>
    <div class="body">${terms([
      ["Message", markup`<pre class="inset">${lines(visibleLines(error.message))}</pre>`],
      ["Input", markup`<pre class="inset">${JSON.stringify(error.input)}</pre>`],
      ["Note", error.note],
      ["Verdict", error.verdict],
      ["Check", check && linkTo(check.id)],
      ["Case", error.case && markup`<code>${error.case}</code>`],
      ["Rerun", error.rerun && copyable(pasteable(error.rerun))],
    ])}</div>
  </details>\n`;
}
