import { effectOf } from "../effect.js";
import { allowedLine } from "../excerpt.js";
import {
  type FaultFailure,
  faultFailuresOf,
  type FaultPlace,
  faultRowsOf,
  isReasonAllowed,
  type JudgedRow,
  keyOfFault,
} from "../fault-rows.js";
import { markup, type Markup } from "../markup.js";
import type { Report } from "../schema.js";
import { clip } from "../text.js";
import { anchor, linkTo, pill, type Term, terms } from "./page.js";
import { scenarioView } from "./scenario.js";

const STATUSES = { pass: "pass", fail: "fail", unjudged: "blocked" };

const WORDS_FOR_CAUSES = new Map([
  ["not-in-time", "too late"],
  ["abort", "run aborted"],
  ["lost-reply", "lost reply"],
  ["left-running", "left running"],
  ["wrong-score", "wrong score"],
]);

const idOf = (place: FaultPlace) => `fault:${keyOfFault(place)}`;

export function linkToFault(place: FaultPlace): Markup {
  const { fault, at, transport } = place;
  return markup`<a href="#${idOf(place)}"><code>${fault}</code> at ${at}, over ${transport}</a>`;
}

/** The rows of the table, by their verdict. */
export function faultViews(report: Report): Record<JudgedRow["verdict"], Markup[]> {
  const failures = faultFailuresOf(report.checks);
  const views: ReturnType<typeof faultViews> = { pass: [], fail: [], unjudged: [] };
  for (const row of faultRowsOf(report)) {
    const naming = failures.filter(({ place }) => keyOfFault(place) === keyOfFault(row));
    views[row.verdict].push(faultView(row, naming, report));
  }
  return views;
}

/** `failures` are those that name the row's fault. */
function faultView(row: JudgedRow, failures: FaultFailure[], report: Report): Markup {
  const { fault, at, transport, verdict, message, scenario } = row;
  const id = idOf(row);
  const status = STATUSES[verdict];
  const check = report.checks.find((each) => each.id === row.check);
  const tone = verdict === "fail" && check?.status === "fail" ? effectOf(check, report) : status;
  const story = row.summary && `The agent ${row.summary}.`;
  const gist = message
    ? `${termForMessage(row)}: ${clip(message, 220)}`
    : markup`Recorded: ${recordedView(row)}`;
  const details = terms([
    ["Fault", story],
    ...reasonTerms(row),
    ...(failures.length > 0 ? failures.flatMap(failureTerms) : ownTerms(row, report)),
  ]);
  return markup`<details class="row fault" id="${id}" data-status="${status}" data-tier="${check?.tier}">
    <summary>${pill(tone, verdictWord(row))}<span><code>${fault}</code> ${anchor(id)}</span>
      <small>at ${at}, over ${transport}</small><span class="gist">${story} ${gist}</span>
    </summary>
    <div class="body">${details}
    ${scenario && markup`<h3>The steps around it</h3><div class="inset">${scenarioView(scenario, fault)}</div>`}</div>
  </details>\n`;
}

function verdictWord(row: JudgedRow): string {
  if (row.verdict === "unjudged") return "not judged";
  // A row of an older report has no steps, and does not tell whether the reason came in time.
  if (row.verdict === "pass") return row.scenario ? "handled" : "reason allowed";
  const isReasonWrong = row.recorded !== null && !isReasonAllowed(row);
  return WORDS_FOR_CAUSES.get(row.cause ?? "") ?? (isReasonWrong ? "wrong reason" : "mishandled");
}

const termForMessage = ({ verdict }: JudgedRow) => (verdict === "fail" ? "Failure" : "Why");

function recordedView({ recorded }: JudgedRow): Markup {
  if (recorded === null) return markup`no exit reason that could be read`;
  return markup`<code>${clip(recorded, 60)}</code>`;
}

/**
 * Where a row fails for something else, a list that has the recorded reason would read as a pass.
 */
function reasonTerms(row: JudgedRow): Term[] {
  // The runtime went on with another agent, and so had nothing to record.
  if (row.verdict === "pass" && row.recorded === null) return [];
  const failsOtherwise = row.verdict === "fail" && isReasonAllowed(row);
  return [
    ["Allowed", !failsOtherwise && markup`<code>${allowedLine(row.allowed)}</code>`],
    ["Recorded", recordedView(row)],
  ];
}

function failureTerms({ check, failure }: FaultFailure): Term[] {
  return [
    ["Fails", markup`${linkTo(check.id)} (${check.tier})`],
    ["Expected", failure.expected],
    ["Actual", markup`<span class="actual">${failure.actual}</span>`],
  ];
}

function ownTerms(row: JudgedRow, { checks }: Report): Term[] {
  const check = checks.find(({ id }) => id === row.check);
  const failsElsewhere = check?.status === "fail" && row.verdict !== "fail";
  const remark = failsElsewhere ? ", which fails, but not on this row" : "";
  return [
    [termForMessage(row), row.message],
    ["Check", check && markup`${linkTo(check.id)} (${check.tier})${remark}`],
  ];
}
