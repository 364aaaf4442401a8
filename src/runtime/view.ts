// What a report keeps of a runtime's launch.
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import type { JournalEntry } from "../../fault-agents/journal.js";
import type { Violation } from "../core/check.js";
import { shorten } from "../protocol/json.js";
import type { RuntimeRecordView, ScenarioView } from "../report/schema.js";
import { around } from "../report/trim.js";
import { scenarioName } from "./case/plan.js";
import type { Launch } from "./record/launch.js";
import {
  type Call,
  everyCallOf,
  type RuntimeRecord,
  type Scenario,
  type Step,
  wasSent,
} from "./record/record.js";
import { describeSetUp } from "./set-up-notes.js";

/** How much of a launch a report keeps, around what offends. */
const KEPT = { scenarios: 16, steps: 16, journal: 40 };

export function viewOf(record: RuntimeRecord, violation: Violation): RuntimeRecordView {
  const { launch, all } = record;
  const { offending } = violation;
  const call = callWithKey(all, offending);
  // A runtime that works in parallel may have met a handshake in another scenario than the one that
  // planned it.
  const at = call ? all.findIndex((scenario) => callWithKey([scenario], offending)) : violation.at;
  // A rule about the whole run names no call, and gives 0 as its place.
  const failedScenario = call || at > 0 ? all[at] : undefined;
  const allowed = call ? allowedByCheck(call, violation) : [];

  const scenarios = around(all, at, KEPT.scenarios).map((scenario): ScenarioView => {
    const view = scenarioViewOf(scenario, record, offending, true);
    if (scenario !== failedScenario) return view;
    const steps = view.steps.map((step) => (step.offending ? { ...step, allowed } : step));
    return { ...view, offending: true, steps };
  });
  return {
    kind: "runtime",
    transport: launch.plan.transport,
    command: launch.command,
    timeout_s: launch.timeoutMs / 1000,
    setup: describeSetUp(launch),
    call: call && {
      method: call.method,
      allowed,
      recorded: brief(call.reason),
      reply: replyTo(call, launch.journal),
    },
    scenarios,
    journal: journalAround(offending, launch),
    stderr: launch.stderr,
    exit: launch.exit?.description ?? null,
  };
}

function callWithKey(scenarios: Scenario[], key: string | undefined): Call | undefined {
  return scenarios.flatMap(everyCallOf).find((call) => call.key === key);
}

/** A check of a higher tier may refuse an exit reason that the protocol allows for the fault. */
function allowedByCheck({ allowed, reason }: Call, { cause, fault, detail }: Violation): string[] {
  const refusesReason = cause === "wrong-reason" && fault !== undefined && detail === reason;
  return refusesReason ? allowed.filter((other) => other !== reason) : allowed;
}

function journalAround(
  key: string | undefined,
  { journal, startedAt }: Launch,
): RuntimeRecordView["journal"] {
  const agents = [...new Set(journal.map(({ agent }) => agent))];
  const index = journal.findLastIndex((entry) => "key" in entry && entry.key === key);
  const middle = key === undefined || index < 0 ? journal.length : index;
  return around(journal, middle, KEPT.journal).map((entry) => ({
    at_ms: entry.at - startedAt,
    agent: agents.indexOf(entry.agent) + 1,
    text: describeEntry(entry),
  }));
}

/** The steps around the call with that key. */
export function scenarioViewOf(
  { plan, at, outcome, handshake, steps }: Scenario,
  { launch }: RuntimeRecord,
  key: string | undefined,
  isOffending: boolean,
): ScenarioView {
  const index = steps.findIndex((step) => step.key === key);
  return {
    name: shorten(scenarioName(plan, at)),
    exit_reason: brief(outcome?.reason),
    initialize: isUnusualInitialize(handshake) ? replyTo(handshake, launch.journal) : undefined,
    steps: around(steps, index, KEPT.steps).map((step) => {
      const isReplyOfInterest = Boolean(step.expects ?? step.spec.result) || step.key === key;
      return {
        number: steps.indexOf(step) + 1,
        input: shorten(step.input, 120),
        fault: faultShownFor(step),
        reply: isReplyOfInterest ? replyTo(step, launch.journal) : undefined,
        allowed: step.allowed,
        sent: wasSent(step),
        status: brief(step.outcome?.status),
        exit_reason: brief(step.reason),
        offending: isOffending && step.key === key,
      };
    }),
  };
}

function isUnusualInitialize(call: Call | undefined): call is Call {
  return call?.method === "initialize" && Object.keys(call.spec).length > 0;
}

/** A step after a fault has that fault's name in the record, but does not play it. */
function faultShownFor({ spec, fault, expects, inAftermath }: Step): string | null {
  return expects && !inAftermath ? (fault ?? null) : (spec.fault ?? null);
}

function describeEntry(entry: JournalEntry): string {
  if (entry.event === "started") return "started";
  if (entry.event !== "received") return `answers ${entry.key}`;
  const received = `received ${shorten(entry.text.trim())}`;
  return entry.fault ? `${received}, and plays ${entry.fault}` : received;
}

/** What the agent wrote in answer to the call, after its fault in words. */
function replyTo({ key, spec, received }: Call, journal: JournalEntry[]): string | undefined {
  if (received.length === 0) return undefined;
  const written = journal.flatMap((entry) =>
    (entry.event === "replied" || entry.event === "wrote") && entry.key === key
      ? (entry.text ?? [])
      : [],
  );
  const summary = faultNamed(spec.fault)?.summary ?? spec.framing?.contentType;
  const parts = summary ? [`(${summary})`, ...written] : written;
  return shorten(parts.join(" "), 600) || undefined;
}

const brief = (text: string | undefined) => (text === undefined ? null : shorten(text, 60));
