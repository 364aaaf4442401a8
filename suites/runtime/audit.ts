// The audit record: its form, and what it says of the run itself.
import { isDeepStrictEqual } from "node:util";
import { ecp, hardened } from "../../src/core/check.js";
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { faulty, stdio } from "../../src/runtime/case/builders.js";
import { scriptOf } from "../../src/runtime/case/plan.js";
import { HEALTHY_RUN, LEGACY_RUN, MIXED_RUN, TIMED_RUN } from "../../src/runtime/case/runs.js";
import { auditOf } from "../../src/runtime/record/outcomes.js";
import { type Run, type RuntimeRecord, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { type DraftVerdict } from "./define.js";
import { auditCheck, fitsSchema, memberIsOneOf, wholeRunCheck } from "./audit-check.js";
import { demand, ofFinishedRun, violated, WHOLE_RUN } from "./judging.js";
import type { Range } from "../../src/runtime/record/tally.js";

/** For a clock that is read in whole seconds. */
const CLOCK_SLACK_MS = 1500;
/** For a duration, which the journal and the runtime read from different clocks. */
const DURATION_SLACK_MS = 20;

/** The version that the runtime must have agreed on. Undefined if that depends on its own minor. */
function negotiatedVersion(fault: string | undefined, offer: unknown): string | undefined {
  if (fault === "versionless") return "0.1";
  if (fault?.endsWith("-minor") && offer !== "1.0") return undefined;
  return "1.0";
}

function describesAgent(audit: JsonObject, run: Run, record: RuntimeRecord): DraftVerdict[] {
  const { plan, received, legacy } = record;
  const handshakes = plan.scenarios.map(({ initialize = {} }) => initialize);
  const areAlike = new Set(handshakes.map((each) => JSON.stringify(each))).size <= 1;
  const { fault, result } = handshakes[0] ?? {};
  if (!areAlike || result !== undefined || !stepsOf(run).some(wasSent)) return [];

  const verdicts = [memberIsOneOf(audit, "agent.name", ["ecp-fault-agent"])];
  const offer = membersOf(received[0]?.message?.params).protocol_version;
  const version = negotiatedVersion(fault, offer);
  if (version && !legacy) {
    verdicts.push(memberIsOneOf(audit, "agent.protocol_version", [version, undefined]));
  }
  const declared = scriptOf(plan, 0).capabilities;
  // A fault may declare others.
  const { capabilities = declared } = fault ? {} : membersOf(audit.agent);
  verdicts.push(
    demand(isDeepStrictEqual(capabilities, declared), WHOLE_RUN, {
      expected: `agent.capabilities is ${preview(declared)}`,
      actual: `it is ${preview(capabilities)}`,
    }),
  );
  return verdicts;
}

function isBetween(value: number, [least, most]: Range, slack: number): boolean {
  return value >= least - slack && value <= most + slack;
}

function hasTrueTimes(audit: JsonObject, { launch, received }: RuntimeRecord): DraftVerdict {
  const { started_at, finished_at, duration_ms } = audit;
  const firstRequestAt = received[0]?.at ?? launch.endedAt;
  const lastRequestAt = received.at(-1)?.at ?? launch.startedAt;
  const started = Date.parse(String(started_at));
  const finished = Date.parse(String(finished_at));
  const areTimesTrue =
    started <= finished &&
    isBetween(started, [launch.startedAt, firstRequestAt], CLOCK_SLACK_MS) &&
    isBetween(finished, [lastRequestAt, launch.endedAt], CLOCK_SLACK_MS);

  const leastMs = (lastRequestAt - firstRequestAt) / 2;
  const wholeMs = launch.endedAt - launch.startedAt;
  const isDurationTrue =
    duration_ms === undefined ||
    isBetween(Number(duration_ms), [leastMs, wholeMs], DURATION_SLACK_MS);
  return demand(areTimesTrue && isDurationTrue, WHOLE_RUN, {
    expected: `a run of at most ${wholeMs} ms from ${new Date(launch.startedAt).toISOString()}`,
    actual: `it has ${preview({ started_at, finished_at, duration_ms })}`,
  });
}

export const auditChecks = [
  wholeRunCheck({
    id: "audit/written",
    rule: hardened(ecp("7"), "Every run leaves an audit record, a degraded run too."),
    fix: "Write the record to the --audit-out file, and put it in the report under audit.",
    judge: ofFinishedRun(({ audit }, { launch }) => {
      if (launch.audit && !launch.audit.value) {
        return [
          violated(WHOLE_RUN, { expected: "an audit file", actual: `it ${launch.audit.problem}` }),
        ];
      }
      return [
        demand(audit !== undefined, WHOLE_RUN, {
          expected: "an audit record",
          actual:
            "the report has none, and no file can be asked for. If the runtime writes one, give {audit} in --target, or --audit-glob",
        }),
      ];
    }),
  }),
  auditCheck({
    id: "audit/schema",
    text: "The audit record fits its schema.",
    fix: "Mend the members that are named. To list every problem, give a record of yours to: ecp-conformance validate",
    judge: (audit) => [fitsSchema("audit", audit)],
    cases: [HEALTHY_RUN, MIXED_RUN, stdio([faulty("crash")])],
  }),
  auditCheck({
    id: "audit/run-id",
    text: "Each run has a run_id of its own, even a second run of the same manifest.",
    fix: "Use a random UUID.",
    judge: ({ run_id }, _, { launch: { earlier } }) => {
      const before = earlier && auditOf(earlier);
      if (!before) return [];
      return [
        demand(run_id !== before.run_id, WHOLE_RUN, {
          expected: "a new run_id",
          actual: `${preview(run_id)} twice`,
        }),
      ];
    },
    cases: [LEGACY_RUN],
  }),
  auditCheck({
    id: "audit/digest",
    text: "manifest.digest is the SHA-256 of the manifest file.",
    fix: 'Hash the bytes of the file, not what was parsed from it, and write "sha256:" before the hex.',
    judge: (audit, _, { launch }) => [
      memberIsOneOf(audit, "manifest.digest", [launch.manifest.digest]),
    ],
    cases: [HEALTHY_RUN],
  }),
  auditCheck({
    id: "audit/manifest",
    text: "The record names the manifest's path and the target.",
    fix: "Fill in manifest.path, manifest.name and manifest.target.",
    judge: (audit, _, { launch: { manifest } }) => {
      const { path, target } = membersOf(audit.manifest);
      const has = (text: unknown, part: string) => typeof text === "string" && text.includes(part);
      return [
        demand(has(path, "manifest.yaml"), WHOLE_RUN, {
          expected: "manifest.path is the manifest's",
          actual: `it is ${preview(path)}`,
        }),
        demand(has(target, manifest.target), WHOLE_RUN, {
          expected: "manifest.target is the target",
          actual: `it is ${preview(target)}`,
        }),
        memberIsOneOf(audit, "manifest.name", [manifest.name, null, undefined]),
      ];
    },
    cases: [HEALTHY_RUN],
  }),
  auditCheck({
    id: "audit/agent",
    text: "The record has the agent's name. Any capabilities in it are those declared, and any version the one negotiated.",
    fix: "Keep the name from agent/initialize, and the lower of the two minor versions, or 0.1 for a legacy agent.",
    judge: describesAgent,
    cases: [HEALTHY_RUN, LEGACY_RUN, TIMED_RUN, MIXED_RUN],
  }),
  auditCheck({
    id: "audit/limits",
    text: "limits holds the timeout and the budget that were in force, in seconds.",
    fix: "Write rpc_timeout_s and max_duration_s as they were given, and null for no budget.",
    judge: (audit, _, { launch: { timeoutMs, budgetMs } }) => {
      const budgets = budgetMs === undefined ? [null, undefined] : [budgetMs / 1000];
      return [
        memberIsOneOf(audit, "limits.rpc_timeout_s", [timeoutMs / 1000]),
        memberIsOneOf(audit, "limits.max_duration_s", budgets),
      ];
    },
  }),
  auditCheck({
    id: "audit/timestamps",
    text: "started_at, finished_at and duration_ms say when the run took place.",
    fix: "Read the clock before the first scenario and after the last, and write the times with their zone.",
    judge: (audit, _, record) => [hasTrueTimes(audit, record)],
  }),
];
