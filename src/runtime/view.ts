import { faultNamed } from "../../fault-agents/catalogue/index.js";
import type { JournalEntry } from "../../fault-agents/script.js";
import type { Violation } from "../core/check.js";
import { preview, shorten } from "../protocol/json.js";
import type { RuntimeRecordView, ScenarioView } from "../report/schema.js";
import { around } from "../report/trim.js";
import { scenarioName } from "./case/plan.js";
import { MANIFEST_FLAWS } from "./case/set-ups.js";
import {
  type Call,
  type RuntimeRecord,
  type Scenario,
  type Step,
  wasSent,
} from "./record/record.js";

/** How much of a launch a report keeps, around what offends. */
const KEPT = { scenarios: 16, steps: 16, journal: 40 };

export function viewOf(record: RuntimeRecord, { at, offending }: Violation): RuntimeRecordView {
  const { launch, all } = record;
  const agents = [...new Set(launch.journal.map(({ agent }) => agent))];
  const journal = launch.journal.map((entry) => ({
    at_ms: entry.at - launch.startedAt,
    agent: agents.indexOf(entry.agent) + 1,
    text: describeEntry(entry),
  }));
  const inJournal = launch.journal.findLastIndex(
    (entry) => "key" in entry && entry.key === offending,
  );
  return {
    kind: "runtime",
    transport: launch.plan.transport,
    command: launch.command,
    timeout_s: launch.timeoutMs / 1000,
    setup: setUpOf(record),
    scenarios: around(all, at, KEPT.scenarios).map((scenario) =>
      scenarioViewOf(scenario, record, offending, true),
    ),
    journal: around(
      journal,
      offending === undefined || inJournal < 0 ? journal.length : inJournal,
      KEPT.journal,
    ),
    stderr: launch.stderr,
    exit: launch.exit?.description ?? null,
  };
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
    initialize: plan.initialize && handshake && replyTo(handshake, launch.journal),
    steps: around(steps, index, KEPT.steps).map((step) => ({
      number: steps.indexOf(step) + 1,
      input: shorten(step.input, 120),
      fault: faultShownFor(step),
      reply:
        step.expects || step.spec.result || step.key === key
          ? replyTo(step, launch.journal)
          : undefined,
      allowed: step.allowed,
      sent: wasSent(step),
      status: brief(step.outcome?.status),
      exit_reason: brief(step.reason),
      offending: isOffending && step.key === key,
    })),
  };
}

function faultShownFor({
  spec: { fault, error, framing, result },
  expects,
  inAftermath,
}: Step): string | null {
  return fault ?? (expects && !inAftermath ? preview(error ?? framing ?? result, 120) : null);
}

function describeEntry(entry: JournalEntry): string {
  if (entry.event === "started") return "started";
  if (entry.event !== "received") return `answers ${entry.key}`;
  return `received ${shorten(entry.text.trim())}${entry.fault ? `, and plays ${entry.fault}` : ""}`;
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
  return (
    shorten([summary && `(${summary})`, ...written].filter(Boolean).join(" "), 600) || undefined
  );
}

const brief = (text: string | undefined) => (text === undefined ? null : shorten(text, 60));

function setUpOf({ launch: { plan, budgetMs = 0, wasInterrupted } }: RuntimeRecord): string | null {
  const notes = [
    plan.unreachable &&
      (plan.transport === "http" ? "the URL refuses connections" : "the command does not exist"),
    plan.budget !== undefined && !plan.zeroLimit && `a budget of ${budgetMs / 1000} s`,
    plan.twice && "the same manifest was run once before, with healthy agents",
    plan.targetWords && `the target ends with the words ${preview(plan.targetWords)}`,
    plan.handwritten &&
      "the manifest has plain and block scalars, anchors, CR LF and a byte order mark",
    plan.variable && `${plan.variable} is set in place of its flag`,
    plan.resets &&
      `the first resets meet: ${plan.resets.map((spec) => spec.fault ?? preview(spec.result ?? true)).join(", ")}`,
    plan.zeroLimit && `the ${plan.zeroLimit} is given as 0`,
    plan.replacesShell && "the target begins with exec",
    wasInterrupted &&
      `${plan.interrupt ?? ""} went to the runtime's process group during the step that hangs`,
    plan.requireCapabilities !== undefined &&
      `the manifest sets require_capabilities: ${plan.requireCapabilities}`,
    plan.llmJudge && "llm_judge graders ask a stand-in",
    plan.flaw && `the manifest ${MANIFEST_FLAWS[plan.flaw]}`,
    ...plan.scenarios.flatMap(({ initialize, dataset, savedAs }, at) => [
      initialize &&
        `agent ${at + 1} at initialize: ${initialize.fault ?? preview(initialize, 120)}`,
      dataset &&
        `scenario ${at + 1} is a ${dataset} dataset${savedAs?.length ? ` (${savedAs.join(", ")})` : ""}`,
    ]),
  ].filter((note) => typeof note === "string");
  return notes.length > 0 ? shorten(notes.join("; "), 600) : null;
}
