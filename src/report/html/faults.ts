import { allowedLine } from "../excerpt.js";
import { failuresOf } from "../failures.js";
import { markup, type Markup } from "../markup.js";
import type { Failure, FaultRow, Report } from "../schema.js";
import { clip } from "../text.js";
import { anchor, linkTo, pill, terms } from "./page.js";
import { scenarioView } from "./record.js";

type JudgedRow = FaultRow & Required<Pick<FaultRow, "verdict">> & { expected?: string };

const STATUSES = { pass: "pass", fail: "fail", unjudged: "blocked" };

const isAllowed = ({ allowed, recorded }: FaultRow) =>
  allowed.length === 0 || allowed.includes(recorded ?? "");

/** A row was judged by one check on one launch. A failure of any check on the same fault takes its place. */
export function faultRows({ faults = [], checks }: Report): JudgedRow[] {
  return faults.map((row) => {
    const failed = checks.flatMap((check) =>
      failuresOf(check).flatMap((failure) => failedBy(row, failure, check.id)),
    );
    // The rows of older reports have no verdict.
    const { verdict = row.recorded === null ? "unjudged" : isAllowed(row) ? "pass" : "fail" } = row;
    return failed.find(({ check }) => check === row.check) ?? failed[0] ?? { ...row, verdict };
  });
}

function failedBy(
  row: FaultRow,
  { fault, cause, expected, actual, record }: Failure,
  check: string,
): JudgedRow[] {
  if (record.kind !== "runtime" || record.transport !== row.transport) return [];
  const scenario = record.scenarios.find(({ steps }) => steps.some(({ offending }) => offending));
  const step = scenario?.steps.find(({ offending }) => offending);
  if ((fault ?? step?.fault) !== row.fault || (step ? "step" : "initialize") !== row.at) return [];
  const outcome = step?.fault === row.fault && {
    allowed: step.allowed,
    recorded: step.exit_reason,
  };
  return [
    {
      ...row,
      ...(step && { scenario }),
      ...outcome,
      verdict: "fail",
      check,
      cause,
      expected,
      message: actual,
    },
  ];
}

function verdictWord(row: JudgedRow): string {
  if (row.verdict === "unjudged") return "not judged";
  // A row of an older report has no steps, and does not tell whether the reason came in time.
  if (row.verdict === "pass") return row.scenario ? "handled" : "reason allowed";
  if (row.cause === "not-in-time") return "too late";
  if (row.cause === "abort") return "run aborted";
  return row.recorded === null || isAllowed(row) ? "mishandled" : "wrong reason";
}

export function faultView(row: JudgedRow, { checks }: Report): Markup {
  const { fault, at, transport, summary, allowed, recorded, verdict, expected, message, scenario } =
    row;
  const [id, status] = [`fault:${fault}:${at}:${transport}`, STATUSES[verdict]];
  const check = checks.find((each) => each.id === row.check);
  const story = summary && `The agent ${summary}.`;
  const reason =
    recorded === null
      ? "no exit reason that could be read"
      : markup`<code>${clip(recorded, 60)}</code>`;
  const term = verdict === "fail" ? "Failure" : "Why";
  const gist = message ? `${term}: ${clip(message, 220)}` : markup`Recorded: ${reason}`;
  const elsewhere =
    check?.status === "fail" && verdict !== "fail" && ", which fails, but not on this row";
  return markup`<details class="row fault" id="${id}" data-status="${status}" data-tier="${check?.tier}">
    <summary>${pill(status, verdictWord(row))}<span><code>${fault}</code> ${anchor(id)}</span>
      <small>at ${at}, over ${transport}</small><span class="gist">${story} ${gist}</span>
    </summary>
    <div class="body">${terms([
      ["Fault", story],
      ["Allowed", markup`<code>${allowedLine(allowed)}</code>`],
      ["Recorded", reason],
      ["Expected", expected],
      [term, message],
      ["Check", check && [linkTo(check.id), ` (${check.tier})`, elsewhere]],
    ])}
    ${scenario && markup`<h3>The steps around it</h3><div class="inset">${scenarioView(scenario, fault)}</div>`}</div>
  </details>\n`;
}
