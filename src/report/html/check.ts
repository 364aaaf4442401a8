import { effectOf } from "../effect.js";
import {
  failuresOf,
  fixesFor,
  flakyLine,
  knownLine,
  noteOn,
  remarkOnPass,
  seenLine,
} from "../failures.js";
import { faultPlaceOf } from "../fault-rows.js";
import { lines, markup, type Markup } from "../markup.js";
import { pasteable } from "../pasteable.js";
import { ruleLine } from "../rule.js";
import type { CheckResult, Failure, Report } from "../schema.js";
import { clip, counted, visibleLines } from "../text.js";
import { linkToFault } from "./faults.js";
import { anchor, copyable, pill, terms } from "./page.js";
import { recordView } from "./record.js";

export function toneOf(check: CheckResult, report: Report): string {
  return check.status === "fail" ? effectOf(check, report) : check.status;
}

export function checkView(check: CheckResult, report: Report, open: boolean): Markup {
  const failures = failuresOf(check);
  const passed = check.status === "pass";
  const needsReason = !passed && failures.length === 0;
  const gist = passed ? (remarkOnPass(check) ?? check.rule.text) : check.message;
  return markup`<details class="row check" id="${check.id}" data-status="${check.status}" data-tier="${check.tier}"${open && " open"}>
    <summary>${pill(toneOf(check, report), check.status)}<span><code>${check.id}</code> ${anchor(check.id)}</span>
      <small>${factsOf(check).join(" · ")}</small>
      <span class="gist">${clip(gist, 220)}</span>
    </summary>
    <div class="body">
      ${terms([
        ["Rule", ruleLine(check.rule)],
        ["Why", needsReason && markup`<pre>${lines(visibleLines(check.message))}</pre>`],
        ["Note", remarkOnPass(check)],
        ["Flaky", flakyLine(check)],
        ["Known", knownLine(check)],
      ])}
      ${failures.map((failure) => failureView(check, failure))}
    </div>
  </details>\n`;
}

function factsOf(check: CheckResult): string[] {
  const facts: string[] = [];
  if (check.repeats?.flaky) facts.push("flaky");
  const seen = seenLine(check);
  if (seen) facts.push(seen);
  else if (check.exercised > 0) facts.push(`tested ${counted(check.exercised, "time")}`);
  return [...facts, check.tier];
}

function failureView(check: CheckResult, failure: Failure): Markup {
  const { broke, record } = failure;
  const fault = faultPlaceOf(failure);
  return markup`<div class="finding">
    ${terms([
      ["Broke", broke && markup`<code>${broke.id}</code> ${ruleLine(broke.rule)}`],
      ["Where", failure.where],
      ["Fault", fault && linkToFault(fault)],
      ["Expected", failure.expected],
      ["Actual", markup`<span class="actual">${failure.actual}</span>`],
      ["Exit", record.exit],
      ["Note", noteOn(failure)],
      ["Fix", fixesFor(check, failure).map((fix) => markup`<p>${fix}</p>`)],
    ])}
    ${recordView(record)}
    ${terms([
      ["Case", markup`<code>${failure.case}</code>`],
      ["Rerun", copyable(pasteable(failure.rerun))],
    ])}
  </div>`;
}
