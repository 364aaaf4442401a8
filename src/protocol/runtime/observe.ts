// Lines up the plan, the journal and the runtime's own account, call by call.
import { isObject } from "../json.js";
import { greetingsOf } from "./greetings.js";
import type { Launch } from "./launch.js";
import { allowedBy, carriesResult, delayOf, rulingOn } from "./model.js";
import { auditOf, outcomeOf, runReasonOf, type ScenarioOutcome } from "./outcomes.js";
import { inputOf, type Plan, resultOf, type ScenarioPlan, stepKey } from "./plan.js";
import { type Call, callsOf, type Scenario, type Seen, type Step, stepsOf } from "./seen.js";
import { isInitialize, paramsOf, type Received, receivedIn } from "./traffic.js";

const OVER_BUDGET = ["max_duration_exceeded", "skipped"];

/** `givesReasons` says that an earlier launch of this runtime had exit reasons, so that lacking them now is a fault. */
export function observe(launch: Launch, givesReasons = false): Seen {
  const { plan } = launch;
  const received = receivedIn(launch.journal);
  const byCue = new Map<string | undefined, Received[]>();
  for (const request of received) byCue.set(request.cue, [...(byCue.get(request.cue) ?? []).slice(0, 9), request]);
  const legacy = received.some((request) => isInitialize(request) && paramsOf(request).protocol_version === undefined);

  const openings = plan.scenarios.map(({ steps }, at) => ({
    sentAStep: steps.some((_, index) => byCue.has(stepKey(at, index))),
    outcome: outcomeOf(launch, at),
  }));
  const greetings = greetingsOf(plan, openings, received, legacy);
  const mayEndRun = greetings.some(({ ruling, received }) => ruling?.endsRun && received.length > 0);

  const scenarios = plan.scenarios.map((scenario, at): Scenario => {
    const { outcome, sentAStep } = openings[at] ?? {};
    const greeting = greetings[at];
    const neverBegun = mayEndRun && !sentAStep && greeting?.received.length === 0;
    const first = neverBegun ? "open" : standingAfter(greeting, !!sentAStep);
    const steps = walk(launch, scenario, at, first, byCue, outcome);
    const seen = { at, plan: scenario, greeting: neverBegun ? undefined : greeting, steps, outcome };
    return { ...seen, doubt: doubtAbout(launch, seen, received) };
  });

  const steps = stepsOf({ scenarios });
  // Datasets are an extension: a runtime without them owes nothing for a manifest that has one.
  const lacksDatasets = plan.scenarios.some(({ dataset }, at) => dataset && !openings[at]?.sentAStep);
  const run = { scenarios, report: launch.report.value, audit: auditOf(launch), reason: runReasonOf(launch) };
  return {
    launch,
    plan,
    scenarios: lacksDatasets ? [] : scenarios,
    run: lacksDatasets ? undefined : run,
    received,
    all: scenarios,
    aborted: lacksDatasets ? undefined : abortOf(launch),
    legacy,
    givesReasons: givesReasons || steps.some(({ reason }) => reason !== undefined),
  };
}

/** The view of one case in a launch that several cases share. Its scenarios begin at `from`. */
export function partOf(seen: Seen, plan: Plan, from: number): Seen {
  return { ...seen, plan, scenarios: seen.scenarios.slice(from, from + plan.scenarios.length), run: undefined };
}

function abortOf({ exit, report, startedAt, endedAt }: Launch): string | undefined {
  if (!exit) return `the runtime had not ended after ${Math.round((endedAt - startedAt) / 1000)} s, and was killed`;
  return report.value ? undefined : `the runtime ${exit.description}, and its report ${report.problem}`;
}

function standingAfter(greeting: Call | undefined, sentAStep: boolean): Step["standing"] {
  if (!greeting) return "due";
  if (sentAStep) return greeting.allowed.includes("ok") ? "due" : "open";
  if (greeting.ruling) return greeting.allowed.some((outcome) => outcome !== "ok") ? "unstarted" : "open";
  return "due";
}

function walk(
  launch: Launch,
  scenario: ScenarioPlan,
  at: number,
  first: Step["standing"],
  byCue: Map<string | undefined, Received[]>,
  recorded: ScenarioOutcome | undefined,
): Step[] {
  const { plan, budgetMs = Infinity, startedAt, endedAt } = launch;
  const budgetMayBeSpent = endedAt - startedAt >= budgetMs;
  let standing = first;
  let previous: Step | undefined;

  return scenario.steps.map((cue, index) => {
    const key = stepKey(at, index);
    const [received, outcome] = [byCue.get(key) ?? [], recorded?.steps[index]];
    const reason = outcome?.reason;
    const own = rulingOn(cue, "step");
    const aftermath = standing === "due" ? previous?.ruling?.next : undefined;
    let allowed: string[] = allowedBy(own, plan.transport);
    if (aftermath) allowed = [...new Set([...aftermath, ...(aftermath.includes("ok") ? allowed : [])])];

    // A runtime may cut a call by shortening its timeout to what is left of the budget.
    const wasCut = reason === "max_duration_exceeded" || (reason === "timeout" && !allowed.includes(reason));
    const wasHeldBack = received.length === 0 && !allowed.includes(reason === "ok" ? "" : (reason ?? ""));
    if (budgetMayBeSpent && standing === "due" && (wasCut || wasHeldBack)) standing = "over-budget";
    if (standing === "over-budget")
      allowed = previous?.standing === standing ? OVER_BUDGET : [...OVER_BUDGET, "timeout"];
    else if (standing === "after-failure") allowed = budgetMayBeSpent ? OVER_BUDGET : ["skipped"];
    else if (standing !== "due") allowed = [];

    const result = resultOf(cue);
    const isGraded = standing === "due" && !aftermath && received.length > 0 && carriesResult(cue);
    const wasAccepted = allowed.includes("ok") && (reason === undefined ? allowed.length === 1 : reason === "ok");
    const step: Step = {
      ...{ method: "step", at, key, cue, allowed, received, reason, standing, outcome },
      ruling: aftermath ? previous?.ruling : own,
      inAftermath: aftermath !== undefined,
      input: inputOf(cue, key),
      graded: isGraded && wasAccepted && isObject(result) ? result : undefined,
    };
    if (standing === "due") standing = standingNext(step, wasAccepted);
    return (previous = step);
  });
}

function standingNext({ allowed, reason, received, inAftermath }: Step, wasAccepted: boolean): Step["standing"] {
  if (received.length === 0 && !inAftermath) return "open";
  if (wasAccepted) return inAftermath ? "open" : "due";
  const failed = reason === undefined ? !allowed.includes("ok") : reason !== "ok" && allowed.some((o) => o !== "ok");
  return failed ? "after-failure" : "open";
}

function doubtAbout(launch: Launch, scenario: Scenario, received: Received[]): Scenario["doubt"] {
  const { outcome, steps } = scenario;
  const isUnplanned = ({ allowed, received, reason, inAftermath }: Call) =>
    received.length === 0 ? !inAftermath : reason === "timeout" && !allowed.includes(reason);
  const timedOut = outcome?.reason === "timeout" || steps.some(({ reason }) => reason === "timeout");
  const calls = callsOf({ scenarios: [scenario] });
  const isPlanned = calls.some((call) => call.reason === "timeout" && !isUnplanned(call));
  // Under a budget, a timeout may be a call that was cut, or else a slow machine.
  if (!timedOut || (isPlanned && launch.plan.budget === undefined)) return undefined;
  return wasAgentSlow(launch, calls, received) ? "slow agent" : "unplanned timeout";
}

function wasAgentSlow(
  { plan, journal, timeoutMs, endedAt, lagMs }: Launch,
  calls: Call[],
  received: Received[],
): boolean {
  const startedSlowly = journal.some(({ event, agent, at }) => {
    return event === "started" && (received.find((request) => request.agent === agent)?.at ?? at) - at > timeoutMs / 2;
  });
  const repliedSlowly = calls.some(({ cue, reason, ruling, received: [request] }) => {
    if (!request || (!request.replied && (reason !== "timeout" || ruling?.allowed.includes(reason)))) return false;
    // An agent that was ended before it could reply was silent until the runtime moved on.
    const silentUntil = request.replied?.at ?? journal.find(({ at }) => at > request.at)?.at ?? endedAt;
    return silentUntil - request.at > (delayOf(cue) + 0.3) * timeoutMs;
  });
  return startedSlowly || repliedSlowly || (plan.transport === "http" && lagMs > 0.2 * timeoutMs);
}
