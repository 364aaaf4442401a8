// require_capabilities, which only the reference runtime is known to have.
import { handshakeKey } from "../../fault-agents/script.js";
import { hardened, REFERENCE, skip, unsupported } from "../../src/core/check.js";
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { giving, handshake, stdio } from "../../src/runtime/case/builders.js";
import { contains, on, uses } from "../../src/runtime/case/graders.js";
import { capabilitiesNeededBy, type Plan, type StepPlan } from "../../src/runtime/case/plan.js";
import { runReasonOf } from "../../src/runtime/record/outcomes.js";
import type { RuntimeRecord } from "../../src/runtime/record/record.js";
import {
  isInitialize,
  isStep,
  type Received,
  receivedIn,
} from "../../src/runtime/record/traffic.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";
import { checkWith, type DraftVerdict } from "./define.js";
import { demand, endingOf, warnsOnce, WHOLE_RUN } from "./judging.js";
import { WRONG_SCORE } from "./scores.js";

const LACKING = unsupported(
  "The runtime shows no sign of require_capabilities, which ECP does not require.",
);
const ENFORCES_NOTHING = skip(
  "The runtime runs an agent that declares nothing, so false makes no difference.",
);

const USES_TOOL = giving(
  { public_output: "Done", tool_calls: [{ name: "search" }] },
  uses("search"),
  contains("Done"),
);
const READS_CONTEXT = giving(
  { evaluation_context: "Checked" },
  on("private_thought", contains("Checked")),
);

function requiring(steps: StepPlan[], ...declarations: JsonObject[]): Plan {
  const scenarios = declarations.map((capabilities) => ({
    initialize: handshake({ capabilities }),
    steps,
  }));
  return { ...stdio(...scenarios), requireCapabilities: true };
}

const ONLY_CONTEXT = { evaluation_context: {} };
const UNDECLARED: Plan = { ...requiring([USES_TOOL], ONLY_CONTEXT, ONLY_CONTEXT), twice: true };
/** A runtime that refuses the last agent has the feature, and so must refuse the others too. */
export const HALF_DECLARED = requiring(
  [USES_TOOL, READS_CONTEXT],
  { tool_calls: false, ...ONLY_CONTEXT },
  { tool_calls: {} },
  {},
);

const NOT_REQUIRED: Plan = {
  ...requiring([USES_TOOL], {}, {}, {}),
  transport: "http",
  requireCapabilities: false,
  twice: true,
};

interface Agent {
  /** The index of its scenario. */
  at: number;
  declared: JsonObject;
  /** What it declares for each capability that the manifest needs. */
  values: unknown[];
  gotAStep: boolean;
}

function agentsIn({ launch: { plan }, received }: RuntimeRecord): Agent[] {
  if (plan.requireCapabilities === undefined) return [];
  const needed = capabilitiesNeededBy(plan);
  return plan.scenarios.flatMap(({ initialize }, at) => {
    const isOwn = ({ key }: Received) => key === handshakeKey(at);
    const agent = received.find(isOwn)?.agent;
    if (agent === undefined) return [];
    const declared = membersOf(membersOf(initialize?.result).capabilities);
    const gotAStep = received.some((request) => isStep(request) && request.agent === agent);
    return [{ at, declared, values: needed.map((name) => declared[name]), gotAStep }];
  });
}

const leavesOneOut = ({ values }: Agent) => values.includes(undefined);

/** A runtime has the feature if it knows the member, refuses an agent for it, or warns of one. */
function hasFeature(record: RuntimeRecord): boolean {
  const agents = agentsIn(record);
  if (agents.length === 0) return false;
  const refusedOne = agents.some((agent) => leavesOneOut(agent) && !agent.gotAStep);
  return !record.launch.lacksExtension || refusedOne || warningsIn(record.launch).length > 0;
}

/** Demands that each agent which `isUnfit` takes gets no step. */
function refuses(record: RuntimeRecord, isUnfit: (agent: Agent) => boolean): DraftVerdict[] {
  const { plan } = record.launch;
  if (!plan.requireCapabilities) return [];
  if (!hasFeature(record)) return [LACKING];
  const why = `since the manifest needs ${capabilitiesNeededBy(plan).join(" and ")}`;
  const expected = ({ declared }: Agent) =>
    `an agent that declares ${preview(declared)} gets no step, ${why}`;
  return agentsIn(record)
    .filter(isUnfit)
    .map((agent) =>
      demand(!agent.gotAStep, agent, { expected: expected(agent), actual: "it got one" }),
    );
}

function recordsRefusal(record: RuntimeRecord): DraftVerdict[] {
  const { launch, received } = record;
  if (!launch.plan.requireCapabilities || agentsIn(record).length === 0 || received.some(isStep)) {
    return [];
  }
  const steps = launch.plan.scenarios.flatMap((scenario) => scenario.steps).length;
  const reason = runReasonOf(launch) ?? "protocol_error";
  const how = launch.report.value ? WRONG_SCORE : ({ cause: "abort" } as const);
  return [
    demand(Number(launch.report.value?.failed) >= steps, WHOLE_RUN, {
      expected: `each of the ${steps} steps that were not sent adds a failed check`,
      actual: endingOf(launch),
      ...how,
    }),
    demand(reason === "protocol_error", WHOLE_RUN, {
      expected: "the run ends in protocol_error",
      actual: preview(reason),
      cause: "wrong-reason",
    }),
  ];
}

const capabilityCheck = checkWith({ feature: "require_capabilities", cause: "wrong-request" });

export const capabilityChecks = [
  capabilityCheck({
    id: "capabilities/required",
    rule: hardened(
      REFERENCE,
      "With require_capabilities, an agent gets no step if it lacks a needed capability.",
    ),
    fix: "tool_usage needs tool_calls, and a grader on evaluation_context or its alias needs evaluation_context. Record protocol_error, and a failed check for each step. If you do not support the setting, refuse a manifest that has it.",
    judge: (record) => [...refuses(record, leavesOneOut), ...recordsRefusal(record)],
    cases: [UNDECLARED, HALF_DECLARED],
  }),
  capabilityCheck({
    id: "capabilities/false-value",
    rule: hardened(
      REFERENCE,
      "A capability that is declared as false does not satisfy require_capabilities.",
    ),
    fix: "Accept any value in capabilities, but do not count false or null as a declaration.",
    judge: (record) => {
      const isEnforced = !agentsIn(record).some((agent) => leavesOneOut(agent) && agent.gotAStep);
      if (!isEnforced && hasFeature(record)) return [ENFORCES_NOTHING];
      return refuses(record, ({ values }) => values.includes(false));
    },
    cases: [HALF_DECLARED],
  }),
  capabilityCheck({
    id: "capabilities/declared",
    rule: hardened(
      REFERENCE,
      "With require_capabilities, an agent that declares what the graders need is run.",
    ),
    fix: "Require only what a grader of the manifest reads, and count a capability whose value is {} as declared.",
    judge: (record) => {
      const { plan, earlier } = record.launch;
      if (!plan.requireCapabilities || !earlier) return [];
      const control = receivedIn(earlier.journal);
      if (!control.some(isInitialize) || !hasFeature(record)) return [LACKING];
      const expected = `in the control run, an agent that declares ${capabilitiesNeededBy(plan).join(" and ")} gets its steps`;
      return [demand(control.some(isStep), WHOLE_RUN, { expected, actual: "it got none" })];
    },
    cases: [UNDECLARED],
  }),
  capabilityCheck({
    id: "capabilities/warning",
    cause: "wrong-output",
    rule: hardened(
      REFERENCE,
      "Without require_capabilities, a missing capability only draws one warning in a run.",
    ),
    fix: "Print a warning, in any words, at the first agent of a run that does not declare what a grader needs.",
    judge: (record) => {
      const { launch } = record;
      if (launch.plan.requireCapabilities !== false || !launch.earlier) return [];
      if (!hasFeature(record)) return [LACKING];
      const steps = agentsIn(record).map((agent) =>
        demand(agent.gotAStep, agent, {
          expected: "the agent gets its step",
          actual: "it got none",
        }),
      );
      return [...steps, warnsOnce(launch, "agents that declare it")];
    },
    cases: [NOT_REQUIRED],
  }),
];
