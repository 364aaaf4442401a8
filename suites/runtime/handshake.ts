// agent/initialize: its failures, and the negotiation of a version.
import { INITIALIZE } from "../../src/protocol/ecp.js";
import { faultOf, type ReplySpec } from "../../fault-agents/reply-spec.js";
import { core, ecp, hardened, held, PRACTICE, strict } from "../../src/core/check.js";
import { membersOf, preview } from "../../src/protocol/json.js";
import {
  faulty,
  giving,
  handshake,
  http,
  passing,
  startingWith,
  stdio,
} from "../../src/runtime/case/builders.js";
import { uses } from "../../src/runtime/case/graders.js";
import { expectedFor } from "../../src/runtime/case/model.js";
import { HEALTHY_RUN, LEGACY_RUN } from "../../src/runtime/case/runs.js";
import { gaveUpAtMismatch } from "../../src/runtime/record/handshakes.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import {
  abandonedIn,
  callsOf,
  type RuntimeRecord,
  wasSent,
} from "../../src/runtime/record/record.js";
import { isInitialize, paramsOf, type Received } from "../../src/runtime/record/traffic.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";
import { faultCheck } from "./classify.js";
import { check, type DraftVerdict, NOT_NEGOTIATED } from "./define.js";
import { demand, judgedByRequests, warnsOnce, WHOLE_RUN } from "./judging.js";

const handshakeCheck: typeof faultCheck = (declaration) =>
  faultCheck({ method: INITIALIZE, ...declaration });
const negotiationCheck: typeof faultCheck = (declaration) =>
  handshakeCheck({ feature: "version-negotiation", ...declaration });
const initializedWith = (members: Record<string, unknown>) =>
  stdio(startingWith(handshake(members)));
const declaresCapabilities = ({ result }: ReplySpec) =>
  Object.keys(membersOf(membersOf(result).capabilities)).length > 0;

/** Members that differ between any two runs. */
const VARYING = /(^|_)(id|pid|at|ms|s)$|time|date|duration|latency|elapsed/i;

/** The report and the audit record as text, without the members that vary. */
function lastingPartsOf({ report, audit }: Pick<Launch, "report" | "audit">): string {
  return JSON.stringify([report.value, audit?.value], (name, value: unknown) =>
    VARYING.test(name) ? undefined : value,
  );
}

/** A trace may have any form, so it is known by being absent from the control run. */
function tellsOfFailedTry({ launch, all, aborted }: RuntimeRecord): DraftVerdict[] {
  const { earlier } = launch;
  const calls = [...callsOf({ scenarios: all }), ...abandonedIn({ scenarios: all })];
  const failed = calls.find((call) => call.expects?.kind === "handshake-error" && wasSent(call));
  if (!earlier || !failed || aborted) return [];
  // An agent that was used all the same breaks the rule about that.
  if (failed.reason === "ok") return [];
  const hasTrace =
    warningsIn(launch).length > 0 || lastingPartsOf(launch) !== lastingPartsOf(earlier);
  const actual = "the output and the files are those of a run in which nothing failed";
  return [demand(hasTrace, failed, { expected: "the failed initialize is mentioned", actual })];
}

function offersVersion(received: Received[]): DraftVerdict[] {
  const request = received.find(isInitialize);
  if (!request) return [];
  const params = paramsOf(request);
  return [
    demand(params.protocol_version !== undefined, WHOLE_RUN, {
      expected: "the params have a protocol_version",
      actual: `the params are ${preview(params)}, as a legacy runtime sends them`,
    }),
  ];
}

export const handshakeChecks = [
  handshakeCheck({
    id: "handshake/hang",
    plays: "handshake-hang",
    rule: core(
      ecp("6"),
      "An agent that never answers initialize gets no step. Unless another takes its place, its scenario fails with timeout.",
    ),
    fix: "Apply the timeout to agent/initialize too, and record it on the scenario or on its first step.",
    cases: [http(startingWith(faulty("hang-at-initialize")))],
  }),
  handshakeCheck({
    id: "handshake/late-reply",
    plays: "handshake-late",
    rule: strict(
      ecp("6"),
      "The timeout binds initialize as it binds a step: a valid reply after it does not count.",
    ),
    fix: "Give agent/initialize the timeout that the run was given, and not a longer one of its own.",
    cases: [http(startingWith(faulty("late-initialize")))],
  }),
  handshakeCheck({
    id: "handshake/crash",
    plays: "handshake-crash",
    rule: core(
      ecp("6"),
      "An agent that exits at initialize fails its scenario with transport_error, unless another takes its place.",
    ),
    fix: "Handle a failure of agent/initialize as one of a step: record it, and go on with the next scenario.",
  }),
  handshakeCheck({
    id: "handshake/error",
    plays: "handshake-error",
    rule: core(
      ecp("6"),
      "An agent that answers initialize with an error gets no step. Unless another takes its place, its scenario fails with agent_error.",
    ),
    fix: "Check the reply to agent/initialize before sending any step.",
  }),
  check({
    id: "handshake/retry-reported",
    cause: "wrong-output",
    method: INITIALIZE,
    rule: hardened(
      PRACTICE,
      "A failed initialize leaves a trace in the output, the report or the audit record, even if another try succeeds.",
    ),
    fix: "Print a warning with the agent's error when you try initialize again, or note the failed try in the audit record.",
    judge: tellsOfFailedTry,
    cases: [{ ...http(startingWith(faulty("error-at-initialize")), [passing]), twice: true }],
  }),
  handshakeCheck({
    id: "handshake/invalid-result",
    plays: "bad-handshake",
    rule: strict(
      ecp("3.1"),
      "A result of initialize without a name and an object of capabilities is a protocol_error.",
    ),
    fix: "Validate the result of agent/initialize: name is a non-empty string, and capabilities an object.",
    cases: [
      ...["", null, 7, [], {}].map((name) => initializedWith({ name })),
      ...[null, true, "all", []].map((capabilities) => initializedWith({ capabilities })),
    ],
  }),
  handshakeCheck({
    id: "handshake/any-capabilities",
    plays: "odd-capabilities",
    rule: strict(ecp("3.1"), "Any object is accepted as capabilities."),
    fix: "Accept any values in capabilities. If you have require_capabilities, false and null must not count as declared.",
    trigger: ({ initialize = {} }) => declaresCapabilities(initialize),
    cases: [
      initializedWith({ capabilities: { tool_calls: {}, later: { level: 2 } } }),
      initializedWith({ capabilities: { a: null, b: [1], c: "text", tool_calls: false } }),
    ],
  }),
  check({
    id: "handshake/any-reply",
    method: INITIALIZE,
    rule: strict(
      ecp("6"),
      "The reply to initialize is read by the same rules as the reply to a step.",
    ),
    fix: "Send agent/initialize through the same code as agent/step.",
    trigger: ({ initialize = {} }) => {
      const fault = faultOf(initialize);
      if (fault) return fault.at !== "initialize";
      return (
        initialize.result !== undefined &&
        !expectedFor(initialize, "initialize") &&
        !declaresCapabilities(initialize)
      );
    },
    cases: [
      initializedWith({ name: "Agent é 😀", vendor: { id: 7 } }),
      // Without require_capabilities, an agent need not declare what it uses.
      stdio({
        initialize: handshake({}),
        steps: [giving({ tool_calls: [{ name: "search" }] }, uses("search"))],
      }),
      ...["null-result", "no-jsonrpc", "no-result"].map((fault) => stdio(startingWith({ fault }))),
      ...["sse", "http-500", "http-202"].map((fault) => http(startingWith({ fault }))),
    ],
  }),
  handshakeCheck({
    id: "negotiation/legacy-agent",
    plays: "no-version",
    rule: strict(ecp("3.1"), "An agent that names no version is run, as legacy protocol 0.1."),
    fix: "Go on when protocol_version is absent from the result.",
  }),
  check({
    id: "negotiation/legacy-warning",
    feature: "version-negotiation",
    cause: "wrong-output",
    method: INITIALIZE,
    rule: hardened(
      ecp("3.1"),
      "A run with legacy agents prints one warning, which a run with current ones does not.",
    ),
    fix: "Print a warning, in any words, at the first agent of a run that names no protocol_version.",
    judge: (record) => {
      const legacyAgents = callsOf(record).filter(
        (call) => call.spec.fault === "versionless" && wasSent(call),
      );
      if (!record.launch.earlier || record.aborted || legacyAgents.length === 0) return [];
      if (record.legacy) return [NOT_NEGOTIATED];
      return [warnsOnce(record.launch, "current agents")];
    },
    cases: [LEGACY_RUN],
  }),
  negotiationCheck({
    id: "negotiation/higher-minor",
    plays: "higher-minor",
    rule: strict(ecp("3.1"), "An agent that names another minor version is run."),
    fix: "Compare only the major versions, as numbers, and use the lower minor.",
  }),
  negotiationCheck({
    id: "negotiation/other-major",
    plays: "other-major",
    rule: strict(
      ecp("3.1"),
      "An agent that selects another major version, or refuses with error -32001, gets no step.",
    ),
    fix: "Compare the major versions as numbers. Then record protocol_error, or abort with an exit status other than 0.",
    judge: ({ launch, received, legacy }) =>
      !legacy && gaveUpAtMismatch(launch, received) ? [held] : [],
  }),
  negotiationCheck({
    id: "negotiation/malformed-version",
    plays: "bad-version",
    rule: strict(
      ecp("3.1"),
      "A protocol_version that is not a MAJOR.MINOR string is a protocol_error.",
    ),
    fix: "Check the version's type and form before splitting it.",
    cases: [1, "1", "1.0.0", "one", []].map((protocol_version) =>
      initializedWith({ protocol_version }),
    ),
  }),
  check({
    id: "negotiation/offers-version",
    cause: "wrong-request",
    method: INITIALIZE,
    rule: hardened(ecp("3.1"), "The runtime offers its protocol version in agent/initialize."),
    fix: 'Send "protocol_version": "1.0" in the params.',
    ...judgedByRequests(offersVersion),
    cases: [HEALTHY_RUN],
  }),
];
