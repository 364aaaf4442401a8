// A vector for each reply that a check of runtimes plays, on each transport on which it exists.
import { faultOf } from "../../../fault-agents/reply-spec.js";
import { TRANSPORTS } from "../../../src/protocol/ecp.js";
import { rank } from "../../../src/report/tiers.js";
import { passing } from "../../../src/runtime/case/builders.js";
import { allowedBy, carriesResult, expectedFor } from "../../../src/runtime/case/model.js";
import { resultOf } from "../../../src/runtime/case/plan.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { agentOutput, callOf } from "./agent-output.js";
import { toParts } from "./bytes.js";
import { digestOf, distinct, heading, highest } from "./naming.js";
import { triggeredBy } from "./triggers.js";

const healthySteps = runtimeChecks.find(({ id }) => id === "run/healthy-steps");

export async function replyVectors() {
  const played = runtimeChecks.flatMap((own) =>
    own.cases.flatMap(({ scenarios }) =>
      scenarios.flatMap(({ initialize, steps }) => [
        ...(initialize ? [{ own, method: "initialize", spec: initialize }] : []),
        ...steps.map((spec) => ({ own, method: "step", spec })),
      ]),
    ),
  );
  const healthy = [
    { own: healthySteps, method: "initialize", spec: {}, label: "healthy" },
    { own: healthySteps, method: "step", spec: passing, label: "healthy" },
  ];
  const all = [...healthy, ...distinct(played, ({ own, method, spec }) => [own.id, method, spec])];
  const vectors = [];
  for (const reply of all)
    for (const transport of TRANSPORTS) vectors.push(...(await vectorOf(reply, transport)));
  return withoutRepeats(vectors);
}

/** Of faults that write the same, such as two ways to die, a later or higher one is kept only if it allows less. */
function withoutRepeats(vectors) {
  const allowedSoFar = new Map();
  const kept = vectors
    .toSorted(
      (a, b) =>
        rank(a.tier) - rank(b.tier) || Number("public_output" in b) - Number("public_output" in a),
    )
    .filter(({ transport, call, status, headers, bytes, then, allowed }) => {
      const key = JSON.stringify([transport, call, status, headers, bytes, then]);
      const isRepeat = allowedSoFar.get(key)?.every((reason) => allowed.includes(reason));
      return !isRepeat && allowedSoFar.set(key, allowed);
    });
  return vectors.filter((vector) => kept.includes(vector));
}

async function vectorOf({ own, method, spec, label }, transport) {
  const { fault, error, framing, result, escaped, outputPadding } = spec;
  const reply = { fault, error, framing, result, escaped, outputPadding };
  if ((faultOf(reply)?.transport ?? transport) !== transport) return [];
  const plan = {
    transport,
    scenarios: [method === "step" ? { steps: [reply] } : { initialize: reply, steps: [{}] }],
  };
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
  const text = allowed.includes("ok") ? gradedText(spec, output.bytes) : undefined;
  return [
    {
      ...heading(
        check,
        transport,
        method,
        label ?? (result === undefined && fault ? fault : digestOf(reply)),
      ),
      transport,
      call,
      ...output,
      bytes: toParts(output.bytes),
      allowed,
      ...(text !== undefined && { public_output: text }),
    },
  ];
}

/** The text that the suite's own grader requires to come through unchanged. A fault may bring a text of its own. */
function gradedText(step, bytes) {
  const isSent = (text) =>
    carriesResult(step)
      ? text === (resultOf(step) as { public_output })?.public_output
      : bytes.includes(`"public_output":${JSON.stringify(text)}`);
  const comparesIt = ({ condition, field = "public_output", value }) =>
    condition === "equals" && field === "public_output" && isSent(value);
  return step.graders?.find(comparesIt)?.value;
}
