// Generated steps: legal ones, with graders whose outcome the model knows, and ones that go wrong.
import fc from "fast-check";
import { catalogue } from "../../../fault-agents/catalogue/index.js";
import type { Fault, Method } from "../../../fault-agents/fault.js";
import type { Framing } from "../../../fault-agents/reply-spec.js";
import type { Transport } from "../../protocol/ecp.js";
import type { JsonObject } from "../../protocol/json.js";
import { stalls, waitsIn } from "../case/model.js";
import type { StepPlan } from "../case/plan.js";
import { PLACES } from "../case/samples.js";
import { sometimes } from "./chance.js";
import { graderFor } from "./graders.js";
import type { Feature, Mix } from "./mix.js";
import { jsonOf, legalResult } from "./results.js";
import { length, textOf } from "./texts.js";

/** As it would be read back from a file: no undefined members, and ordinary prototypes. */
export const asSaved = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value)) as Value;

const JSON_TYPES = [
  "Application/JSON",
  "application/json;charset=UTF-8",
  'application/json ; charset="utf-8"',
];
const STREAM_TYPES = [
  "text/event-stream",
  "text/event-stream",
  "Text/Event-Stream",
  "text/event-stream;charset=UTF-8",
];
const lineEnd = fc.constantFrom("\n", "\r\n", "\r");
const framing: fc.Arbitrary<Framing> = fc.oneof(
  fc.record({ contentType: fc.constantFrom(...JSON_TYPES) }),
  fc.record({ contentType: fc.constantFrom(...STREAM_TYPES), lineEnd, spread: fc.boolean() }),
);

/** A few neighbouring bytes, most often near the end, where the result and the line ends are. */
const firstCut = fc.oneof(fc.integer({ min: -16, max: -1 }), fc.integer({ min: -60, max: 60 }));
const cuts = fc
  .noBias(fc.tuple(firstCut, fc.integer({ min: 1, max: 4 })))
  .map(([first, size]) => Array.from({ length: size }, (_, index) => first - index));

const repeatedInput = fc.constantFrom("yes", "yes", "Go on", "");

/**
 * The names of the faults that pass the test and can share a launch: not those that cost many
 * seconds or megabytes.
 */
export function faultsFor(
  transport: Transport,
  method: Method,
  test: (fault: Fault) => boolean,
): string[] {
  const existsHere = (fault: Fault) =>
    (fault.transport ?? transport) === transport && (fault.at ?? method) === method;
  const isCheap = ({ name, expects }: Fault) => {
    if (!expects || expects.kind === "extreme-size" || expects.endsRun) return false;
    const step = { fault: name };
    return !stalls(step) && waitsIn({ transport, scenarios: [{ steps: [step] }] }) === 0;
  };
  return catalogue
    .filter((fault) => existsHere(fault) && isCheap(fault) && test(fault))
    .map(({ name }) => name);
}

const isHarmless = ({ expects }: Fault) => expects?.allowed.join() === "ok" && !expects.next;

/** Brings the output, or the whole reply, to a length of note. */
function paddingFor(result: JsonObject): fc.Arbitrary<number> {
  const parts = [result.public_output ?? "", { jsonrpc: "2.0", id: 1, result }];
  const taken = fc.constantFrom(...parts.map((part) => Buffer.byteLength(JSON.stringify(part))));
  return fc.record({ length, taken }).map(({ length, taken }) => Math.max(1, length - taken));
}

export function legalStep(mix: Mix): fc.Arbitrary<StepPlan> {
  const { transport, texts, features } = mix;
  const has = (feature: Feature) => features.includes(feature);
  const oddity = fc.constantFrom(...faultsFor(transport, "step", isHarmless));
  const text = textOf(texts);
  const stepWith = (result: JsonObject) =>
    fc.record({
      result: fc.constant(result),
      graders: fc.array(graderFor(asSaved(result), mix), {
        minLength: 1,
        maxLength: has("graders") ? 4 : 1,
      }),
      input: sometimes(has("repeats") && transport === "stdio", repeatedInput, 3),
      text: sometimes(has("inputs"), text),
      inputPadding: sometimes(has("lengths") && has("inputs"), length, 5),
      outputPadding: sometimes(has("lengths"), paddingFor(result)),
      cuts: sometimes(has("cuts"), cuts),
      escaped: sometimes(texts.length > 0, fc.constant(true), 4),
      framing: sometimes(has("framing") && transport === "http", framing),
      fault: sometimes(has("oddities"), oddity, 4),
    });
  return legalResult(mix)
    .chain(stepWith)
    .map((step) => withoutClashes(step, transport));
}

function withoutClashes(step: StepPlan, transport: Transport): StepPlan {
  const playable = step.framing ? { ...step, fault: undefined } : step;
  const mayBeStream = transport === "http" && (step.framing ?? step.fault) !== undefined;
  // Raw line separators in SSE have a check of their own, which would be found again under other
  // names.
  const hasSeparator = /[\u0085\u2028\u2029]/.test(JSON.stringify(step.result));
  return mayBeStream && hasSeparator ? { ...playable, escaped: true } : playable;
}

export function faultyStep(mix: Mix): fc.Arbitrary<StepPlan> {
  const text = textOf(mix.texts);
  const anything = jsonOf(text);
  const fault = fc.constantFrom(...faultsFor(mix.transport, "step", (each) => !isHarmless(each)));
  const plainFault = fc.constantFrom(
    "error-reply",
    "missing-status",
    mix.transport === "stdio" ? "crash" : "http-500",
  );
  const code = fc.oneof(
    fc.integer({ min: -32_768, max: -32_002 }),
    fc.integer({ min: -999, max: 999 }),
  );
  const error = fc.record(
    { code, message: text, data: anything },
    { requiredKeys: ["code", "message"] },
  );
  const anyError = fc.oneof(error, anything, fc.record({ code: anything, message: anything }));
  const alteredResult = fc
    .record({ result: legalResult(mix), place: fc.constantFrom(...PLACES), value: anything })
    .map(({ result, place, value }) => ({ ...result, ...place(value) }));
  const step: fc.Arbitrary<StepPlan> = fc.oneof(
    fc.record({ fault }),
    fc.record({ fault: plainFault }),
    fc.record({ result: alteredResult }),
    fc.record({ result: fc.record({ status: anything }) }),
    fc.record({ error }),
    fc.record({ error: anyError }),
  );
  const grader = graderFor({ public_output: "yes" }, mix);
  const graders = sometimes(true, fc.array(grader, { minLength: 1, maxLength: 2 }));
  return fc.record({ step, graders }).map(({ step, graders }) => ({ ...step, graders }));
}
