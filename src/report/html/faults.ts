import { allowedLine } from "../excerpt.js";
import { markup, type Markup } from "../markup.js";
import type { CheckResult, Report } from "../schema.js";
import { failuresOf } from "../summary.js";
import { clip } from "../visible.js";
import { linkTo, pill, terms } from "./page.js";

type Play = NonNullable<Report["faults"]>[number];

/** One fault at one point, on each transport. */
export interface FaultRow extends Pick<Play, "fault" | "at" | "summary"> {
  plays: Play[];
  /** The checks that played it, or that failed on it. */
  checks: CheckResult[];
  /** `check fails` if it was recorded as allowed, and its check failed on another fault. */
  verdict: "pass" | "fail" | "check fails";
}

const TONES = { pass: "pass", fail: "fail", "check fails": "warning" };

const isAllowed = ({ allowed, recorded }: Play) => allowed.length === 0 || allowed.includes(recorded ?? "");

export function faultRows({ faults = [], checks }: Report): FaultRow[] {
  const byFault = new Map<string, [Play, ...Play[]]>();
  for (const play of faults) {
    const key = `${play.at} ${play.fault}`;
    if (!byFault.get(key)?.push(play)) byFault.set(key, [play]);
  }
  const failed = checks.filter(({ status }) => status === "fail");
  return [...byFault.values()].map((plays) => {
    const [{ fault, at, summary }] = plays;
    const failedOnIt = failed.filter((check) => failsOn(check, plays[0]));
    const owners = checks.filter(({ id }) => plays.some(({ check }) => check === id));
    let verdict: FaultRow["verdict"] = "pass";
    if (owners.some(({ status }) => status === "fail")) verdict = "check fails";
    // A fault can be recorded as allowed and still fail a check: too late, or with the agent left running.
    if (failedOnIt.length > 0 || !plays.every(isAllowed)) verdict = "fail";
    return { fault, at, summary, plays, checks: [...new Set([...failedOnIt, ...owners])], verdict };
  });
}

function failsOn(check: CheckResult, { fault, at }: Play): boolean {
  return failuresOf(check).some(({ record }) => {
    if (record.kind !== "runtime") return false;
    if (at === "initialize") return record.setup?.split("; ").some((note) => note.endsWith(`initialize: ${fault}`));
    return record.scenarios.some(({ steps }) => steps.some((step) => step.offending && step.fault === fault));
  });
}

export function faultView({ fault, at, summary, plays, checks, verdict }: FaultRow): Markup {
  const recorded = (play: Play) => clip(play.recorded ?? "nothing", 40);
  const gist = plays.map((play) => `${play.transport} as ${recorded(play)}`).join(", and over ");
  const outcomes = plays.map((play) => {
    const reason = isAllowed(play) ? recorded(play) : markup`<mark>${recorded(play)}</mark>`;
    return markup`<p>${play.transport}: <code>${reason}</code> <small>allowed ${allowedLine(play.allowed)}</small></p>`;
  });
  const links = checks.map((check) => markup`<p>${linkTo(check.id)} <small>${check.status}</small></p>`);
  const status = verdict === "pass" ? "pass" : "fail";
  return markup`<details class="row fault" data-status="${status}" data-tier="${checks[0]?.tier}">
    <summary>${pill(TONES[verdict], verdict)}<span><code>${fault}</code></span><small>at ${at}</small>
      <span class="gist">${summary && `The agent ${summary}. `}Recorded over ${gist}.</span>
    </summary>
    <div class="body">${terms([
      ["Fault", summary && `The agent ${summary}.`],
      ["Recorded", outcomes],
      ["Check", links.length > 0 && links],
    ])}</div>
  </details>\n`;
}
