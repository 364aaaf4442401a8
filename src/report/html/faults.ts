import { allowedLine } from "../excerpt.js";
import { failuresOf } from "../failures.js";
import { markup, type Markup } from "../markup.js";
import type { FaultRow, Report } from "../schema.js";
import { clip } from "../visible.js";
import { anchor, linkTo, pill, terms } from "./page.js";
import { scenarioView } from "./record.js";

const STATUSES = { pass: "pass", fail: "fail", unjudged: "blocked" };
const VERDICTS = { pass: "handled", fail: "mishandled", unjudged: "not judged" };
const BY_CAUSE = new Map([
  ["not-in-time", "too late"],
  ["abort", "run aborted"],
  ["wrong-reason", "wrong reason"],
]);

type JudgedRow = FaultRow & Required<Pick<FaultRow, "verdict">>;

/** A row was judged by one check on one launch. A failure that names its fault, of any check, takes its place. */
export function faultRows({ faults = [], checks }: Report): JudgedRow[] {
  const failures = checks.flatMap((check) => failuresOf(check).map((failure) => ({ id: check.id, ...failure })));
  const failedRows = failures.flatMap(({ id, cause, actual, fault, record }) => {
    if (record.kind !== "runtime") return [];
    const scenario = record.scenarios.find(({ steps }) => steps.some(({ offending }) => offending));
    const step = scenario?.steps.find(({ offending }) => offending);
    const place = { fault: fault ?? step?.fault, at: step ? "step" : "initialize", transport: record.transport };
    const outcome = step?.fault === place.fault &&
      step && { scenario, allowed: step.allowed, recorded: step.exit_reason };
    return [{ id: idOf(place), changes: { check: id, cause, message: actual, ...outcome } }];
  });
  return faults.map((row) => {
    const own = failedRows.filter(({ id }) => id === idOf(row));
    const failed = own.find(({ changes }) => changes.check === row.check) ?? own[0];
    return failed ? { ...row, ...failed.changes, verdict: "fail" } : { ...row, verdict: row.verdict ?? byReason(row) };
  });
}

/** For the reports of releases whose rows had no verdict. */
function byReason({ allowed, recorded }: FaultRow): JudgedRow["verdict"] {
  if (recorded === null) return "unjudged";
  return allowed.length === 0 || allowed.includes(recorded) ? "pass" : "fail";
}

const idOf = ({ fault, at, transport }: { fault: string | null | undefined; at: string; transport: string }) =>
  `fault:${fault ?? ""}:${at}:${transport}`;

export function faultView(row: JudgedRow, { checks }: Report): Markup {
  const { fault, at, transport, summary, allowed, recorded, verdict, cause = "", message, scenario } = row;
  const check = checks.find(({ id }) => id === row.check);
  // A row of an older report does not tell whether the reason came in time.
  const word = verdict === "pass" && !scenario ? "reason allowed" : (BY_CAUSE.get(cause) ?? VERDICTS[verdict]);
  const story = summary && `The agent ${summary}.`;
  const reason = recorded === null ? "no exit reason that could be read" : markup`<code>${clip(recorded, 60)}</code>`;
  const gist = message === undefined ? markup`Recorded as ${reason}.` : markup`${word}: ${clip(message, 220)}`;
  const failsElsewhere = check?.status === "fail" && verdict !== "fail";
  return markup`<details class="row fault" id="${idOf(row)}" data-status="${STATUSES[verdict]}" data-tier="${check?.tier}">
    <summary>${pill(STATUSES[verdict], word)}<span><code>${fault}</code> ${anchor(idOf(row))}</span>
      <small>${at} · ${transport}</small><span class="gist">${story} ${gist}</span>
    </summary>
    <div class="body">${terms([
      ["Fault", story],
      ["Allowed", markup`<code>${allowedLine(allowed)}</code>`],
      ["Recorded", reason],
      [verdict === "fail" ? "Failure" : "Why", message],
      ["Check", check && [linkTo(check.id), failsElsewhere && ", which fails, but not on this row"]],
    ])}
    ${scenario && markup`<h3>The steps around it</h3><div class="inset">${scenarioView(scenario, fault)}</div>`}</div>
  </details>\n`;
}
