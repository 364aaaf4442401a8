// The audit record: its form, and what it says of the run itself.
import { isDeepStrictEqual } from "node:util";
import { ecp, hardened, held } from "../../src/core/check.js";
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { schemaProblems } from "../../src/protocol/schemas.js";
import { faulty, stdio } from "../../src/runtime/case/builders.js";
import { scriptOf } from "../../src/runtime/case/plan.js";
import { HEALTHY_RUN, LEGACY_RUN, MIXED_RUN, TIMED_RUN } from "../../src/runtime/case/runs.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import { auditOf } from "../../src/runtime/record/outcomes.js";
import { type Run, type RuntimeRecord, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { checkWith, NO_AUDIT, type Ruling } from "./define.js";
import { demand, ofRun, violated, WHOLE_RUN } from "./judging.js";
import { SCORES } from "./scores.js";

/** For a clock that is read in whole seconds. */
const CLOCK_SLACK_MS = 1500;
const SHOWN_PROBLEMS = 5;

interface AuditRule extends Pick<RuntimeCheck, "id" | "fix">, Partial<Pick<RuntimeCheck, "cases">> {
  text: string;
  judge: (audit: JsonObject, run: Run, record: RuntimeRecord) => Ruling[];
  repeatsScores?: boolean;
}

const wholeRunCheck = checkWith({
  cause: "bad-member",
  alone: "always",
  cases: [HEALTHY_RUN, MIXED_RUN],
});

export function auditCheck({
  text,
  judge: ofAudit,
  repeatsScores,
  ...rest
}: AuditRule): RuntimeCheck {
  const judge = ofRun((run, record) => (run.audit ? ofAudit(run.audit, run, record) : [NO_AUDIT]));
  const restsOn = repeatsScores ? SCORES : undefined;
  return wholeRunCheck({
    ...rest,
    feature: "audit-record",
    rule: hardened(ecp("7"), text),
    judge,
    restsOn,
  });
}

/** Demands that the member at a dotted path be one of these values. */
export function member(audit: JsonObject, path: string, ...allowed: unknown[]): Ruling {
  const value = path.split(".").reduce<unknown>((object, name) => membersOf(object)[name], audit);
  const values = [...new Set(allowed)]
    .filter((each) => each !== undefined)
    .map((each) => preview(each));
  const expected = `${path} is ${values.join(" or ")}`;
  return demand(allowed.includes(value), WHOLE_RUN, expected, `it is ${preview(value)}`, path);
}

export function fitsSchema(name: "audit" | "report", document: unknown): Ruling {
  const problems = schemaProblems(name, document).slice(0, SHOWN_PROBLEMS);
  if (!problems[0]) return held;
  const expected = problems.map(({ path, expected }) => `${path} ${expected}`).join("; ");
  const actual = problems.map(({ path, actual }) => `${path} is ${actual}`).join("; ");
  return violated(WHOLE_RUN, expected, actual, problems[0].path.replace(/\/\d+/g, ""));
}

export const auditChecks = [
  wholeRunCheck({
    id: "audit/written",
    rule: hardened(ecp("7"), "Every run leaves an audit record, a degraded run too."),
    fix: "Write the record to the --audit-out file, and put it in the report under audit.",
    judge: ofRun(({ audit }, { launch }) => {
      if (launch.audit && !launch.audit.value)
        return [violated(WHOLE_RUN, "an audit file", `it ${launch.audit.problem}`)];
      return [
        demand(
          !!audit,
          WHOLE_RUN,
          "an audit record",
          "the report has none, and no file can be asked for. If the runtime writes one, give {audit} in --target, or --audit-glob",
        ),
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
      return before
        ? [demand(run_id !== before.run_id, WHOLE_RUN, "a new run_id", `${preview(run_id)} twice`)]
        : [];
    },
    cases: [LEGACY_RUN],
  }),
  auditCheck({
    id: "audit/digest",
    text: "manifest.digest is the SHA-256 of the manifest file.",
    fix: 'Hash the bytes of the file, not what was parsed from it, and write "sha256:" before the hex.',
    judge: (audit, _, { launch }) => [member(audit, "manifest.digest", launch.manifest.digest)],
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
        demand(
          has(path, "manifest.yaml"),
          WHOLE_RUN,
          "manifest.path is the manifest's",
          `it is ${preview(path)}`,
        ),
        demand(
          has(target, manifest.target),
          WHOLE_RUN,
          "manifest.target is the target",
          `it is ${preview(target)}`,
        ),
        member(audit, "manifest.name", manifest.name, null, undefined),
      ];
    },
    cases: [HEALTHY_RUN],
  }),
  auditCheck({
    id: "audit/agent",
    text: "The record has the agent's name. Any capabilities in it are those declared, and any version the one negotiated.",
    fix: "Keep the name from agent/initialize, and the lower of the two minor versions, or 0.1 for a legacy agent.",
    judge: (audit, run, { plan, received, legacy }) => {
      const faults = new Set(
        plan.scenarios.map(({ initialize = {} }) => JSON.stringify(initialize)),
      );
      const [{ initialize: { fault, result } = {} } = {}] = plan.scenarios;
      if (faults.size > 1 || result !== undefined || !stepsOf(run).some(wasSent)) return [];
      const offer = membersOf(received[0]?.message?.params).protocol_version;
      const version =
        fault === "versionless"
          ? "0.1"
          : fault?.endsWith("-minor") && offer !== "1.0"
            ? undefined
            : "1.0";
      const versions =
        legacy || !version ? [] : [member(audit, "agent.protocol_version", version, undefined)];
      const declared = scriptOf(plan, 0).capabilities;
      // A fault may declare others.
      const { capabilities = declared } = fault ? {} : membersOf(audit.agent);
      const expected = `agent.capabilities is ${preview(declared)}`;
      return [
        member(audit, "agent.name", "ecp-fault-agent"),
        ...versions,
        demand(
          isDeepStrictEqual(capabilities, declared),
          WHOLE_RUN,
          expected,
          `it is ${preview(capabilities)}`,
        ),
      ];
    },
    cases: [HEALTHY_RUN, LEGACY_RUN, TIMED_RUN, MIXED_RUN],
  }),
  auditCheck({
    id: "audit/limits",
    text: "limits holds the timeout and the budget that were in force, in seconds.",
    fix: "Write rpc_timeout_s and max_duration_s as they were given, and null for no budget.",
    judge: (audit, _, { launch: { timeoutMs, budgetMs } }) => [
      member(audit, "limits.rpc_timeout_s", timeoutMs / 1000),
      member(
        audit,
        "limits.max_duration_s",
        ...(budgetMs === undefined ? [null, undefined] : [budgetMs / 1000]),
      ),
    ],
  }),
  auditCheck({
    id: "audit/timestamps",
    text: "started_at, finished_at and duration_ms say when the run took place.",
    fix: "Read the clock before the first scenario and after the last, and write the times with their zone.",
    judge: ({ started_at, finished_at, duration_ms }, _, { launch, received }) => {
      const [first = launch.endedAt, last = launch.startedAt] = [
        received[0]?.at,
        received.at(-1)?.at,
      ];
      const isBetween = (value: number, least: number, most: number, slack = CLOCK_SLACK_MS) =>
        value >= least - slack && value <= most + slack;
      const [started, finished] = [Date.parse(String(started_at)), Date.parse(String(finished_at))];
      const wholeMs = launch.endedAt - launch.startedAt;
      const isLength =
        duration_ms === undefined ||
        isBetween(Number(duration_ms), (last - first) / 2, wholeMs, 20);
      const expected = `a run of at most ${wholeMs} ms from ${new Date(launch.startedAt).toISOString()}`;
      const isTrue =
        isBetween(started, launch.startedAt, first) && isBetween(finished, last, launch.endedAt);
      const actual = `it has ${preview({ started_at, finished_at, duration_ms })}`;
      return [demand(isTrue && started <= finished && isLength, WHOLE_RUN, expected, actual)];
    },
  }),
];
