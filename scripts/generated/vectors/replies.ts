// A vector for each reply that a check of runtimes plays, on each transport on which it exists.
import { faultOf } from "../../../fault-agents/reply-spec.js";
import { TRANSPORTS } from "../../../src/protocol/ecp.js";
import { rank } from "../../../src/report/tiers.js";
import { passing } from "../../../src/runtime/case/builders.js";
import { allowedBy, carriesResult, expectedFor } from "../../../src/runtime/case/model.js";
import { type Plan, resultOf } from "../../../src/runtime/case/plan.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { agentOutput, callOf } from "./agent-output.js";
import { toParts } from "./bytes.js";
import { digestOf, distinct, heading, highest } from "./naming.js";
import { triggeredBy } from "./runtime-judges.js";

const checkNamed = (wanted) => runtimeChecks.find(({ id }) => id === wanted);

const HEALTHY = [
  { own: checkNamed("run/healthy-steps"), method: "initialize", spec: {}, label: "healthy" },
  { own: checkNamed("run/healthy-steps"), method: "step", spec: passing, label: "healthy" },
  { own: checkNamed("reset/heeded"), method: "reset", spec: {}, label: "healthy" },
];

function repliesIn({ scenarios, resets = [] }: Plan) {
  return [
    ...scenarios.flatMap(({ initialize, steps }) => [
      ...(initialize ? [{ method: "initialize", spec: initialize }] : []),
      ...steps.map((spec) => ({ method: "step", spec })),
    ]),
    ...resets.map((spec) => ({ method: "reset", spec })),
  ];
}

function planWith(reply, method, transport): Plan {
  if (method === "step") return { transport, scenarios: [{ steps: [reply] }] };
  if (method === "reset") return { transport, scenarios: [{ steps: [{}] }], resets: [reply] };
  return { transport, scenarios: [{ initialize: reply, steps: [{}] }] };
}

export async function replyVectors() {
  const played = runtimeChecks.flatMap((own) =>
    own.cases.flatMap(repliesIn).map((reply) => ({ own, ...reply })),
  );
  const all = [...HEALTHY, ...distinct(played, ({ own, method, spec }) => [own.id, method, spec])];
  const vectors = [];
  for (const reply of all) {
    for (const transport of TRANSPORTS) vectors.push(...(await vectorOf(reply, transport)));
  }
  return withoutRepeats(vectors);
}

/**
 * Of faults that write the same, such as two ways to die, a later or higher one is kept only if it
 * allows less.
 */
function withoutRepeats(vectors) {
  const hasText = (vector) => Number("public_output" in vector);
  const inOrder = vectors.toSorted(
    (a, b) => rank(a.tier) - rank(b.tier) || hasText(b) - hasText(a),
  );
  const allowedSoFar = new Map();
  const kept = [];
  for (const vector of inOrder) {
    const { transport, call, status, headers, bytes, then, allowed } = vector;
    const key = JSON.stringify([transport, call, status, headers, bytes, then]);
    const isRepeat = allowedSoFar.get(key)?.every((reason) => allowed.includes(reason));
    if (isRepeat) continue;
    allowedSoFar.set(key, allowed);
    kept.push(vector);
  }
  return vectors.filter((vector) => kept.includes(vector));
}

async function vectorOf({ own, method, spec, label = undefined }, transport) {
  const { fault, error, framing, result, escaped, outputPadding } = spec;
  const reply = { fault, error, framing, result, escaped, outputPadding };
  if ((faultOf(reply)?.transport ?? transport) !== transport) return [];
  const plan = planWith(reply, method, transport);
  const triggered = triggeredBy(plan);
  const isTolerated = fault !== undefined && own.tolerates === fault;
  if (!label && !isTolerated && !triggered.includes(own)) return [];

  const call = callOf(method);
  const output = await agentOutput(plan, call);
  if (!output) return [];
  const expects = expectedFor(reply, method);
  const allowed = isTolerated ? ["ok"] : allowedBy(expects, transport);
  const check = highest([
    ...triggered.filter(({ plays }) => plays && plays === expects?.kind),
    own,
    ...triggered,
  ]);
  const name = label ?? (result === undefined && fault ? fault : digestOf(reply));
  const text = allowed.includes("ok") ? gradedText(spec, output.bytes) : undefined;
  return [
    {
      ...heading(check, transport, method, name),
      // The agent puts the id in quotes, which a string id has already.
      ...(output.bytes.includes(`"${call.id}"`) && { feature: "numeric-ids" }),
      transport,
      call,
      ...output,
      bytes: toParts(output.bytes),
      allowed,
      ...(text !== undefined && { public_output: text }),
    },
  ];
}

/**
 * The text that the suite's own grader requires to come through unchanged. A fault may bring a text
 * of its own.
 */
function gradedText(step, bytes) {
  const isSent = (text) =>
    carriesResult(step)
      ? text === (resultOf(step) as { public_output })?.public_output
      : bytes.includes(`"public_output":${JSON.stringify(text)}`);
  const comparesIt = ({ condition, field = "public_output", value }) =>
    condition === "equals" && field === "public_output" && isSent(value);
  return step.graders?.find(comparesIt)?.value;
}
