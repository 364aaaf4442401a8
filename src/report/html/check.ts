import { fixesFor } from "../explain.js";
import { lines, markup, type Markup } from "../markup.js";
import { distinctFailures } from "../problems.js";
import type { CheckResult, Failure, Report } from "../schema.js";
import { counted, flakyLine, knownLine, SHOWN, effectOf } from "../summary.js";
import { clip, visibleLines } from "../visible.js";
import { anchor, copyable, pill, terms } from "./page.js";
import { recordView } from "./record.js";

export function toneOf(check: CheckResult, report: Report): string {
  return check.status === "fail" ? effectOf(check, report) : check.status;
}

export function checkView(check: CheckResult, report: Report, open: boolean): Markup {
  const failures = distinctFailures(check);
  const passed = check.status === "pass";
  const times = report.mode !== "suite" && check.exercised > 0 && counted(check.exercised, "time");
  return markup`<details class="row check" id="${check.id}" data-status="${check.status}" data-tier="${check.tier}"${open && " open"}>
    <summary>${pill(toneOf(check, report), check.status)}<span><code>${check.id}</code> ${anchor(check.id)}</span>
      <small>${check.repeats?.flaky && "flaky · "}${times && `${times} · `}${check.tier}</small>
      <span class="gist">${clip(passed ? check.rule.text : check.message, 220)}</span>
    </summary>
    <div class="body">
      ${terms([
        ["Rule", ruleView(check.rule)],
        ["Why", !passed && failures.length === 0 && markup`<pre>${lines(visibleLines(check.message))}</pre>`],
        ["Exercised", passed && counted(check.exercised, "time")],
        ["Flaky", flakyLine(check)],
        ["Known", knownLine(check)],
      ])}
      ${failures.map((failure) => failureView(check, failure))}
    </div>
  </details>\n`;
}

function failureView(check: CheckResult, failure: Failure): Markup {
  const { broke, record } = failure;
  return markup`<div class="finding">
    ${terms([
      ["Broke", broke && markup`<code>${broke.id}</code> ${ruleView(broke.rule)}`],
      ["Where", failure.where],
      ["Expected", failure.expected],
      ["Actual", markup`<span class="actual">${failure.actual}</span>`],
      ["Exit", record.exit],
      ["Note", SHOWN[failure.shown]],
      ["Fix", fixesFor(check, failure).map((fix) => markup`<p>${fix}</p>`)],
    ])}
    ${recordView(record)}
    ${terms([
      ["Case", markup`<code>${failure.case}</code>`],
      ["Rerun", copyable(failure.rerun)],
    ])}
  </div>`;
}

function ruleView({ level, source, text }: CheckResult["rule"]): Markup {
  return markup`${text} <small>${level}, ${source}</small>`;
}
