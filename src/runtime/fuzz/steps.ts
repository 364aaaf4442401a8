// Generated steps: legal results with graders whose outcome the model knows, and steps that go wrong.
import fc from "fast-check";
import { catalogue } from "../../../fault-agents/catalogue/index.js";
import type { Fault, Method } from "../../../fault-agents/fault.js";
import type { Framing } from "../../../fault-agents/reply-spec.js";
import { weighted } from "../../core/weighted.js";
import { TEXT_FIELDS, type Transport } from "../../protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import type { TextClass } from "../../text/generate.js";
import { uses } from "../case/graders.js";
import { stalls, waitsIn } from "../case/model.js";
import type { Grader, StepPlan } from "../case/plan.js";
import { FOREIGN_NAMES, PLACES, under } from "../case/samples.js";
import { CONDITIONS } from "../case/set-ups.js";
import { length, textOf, word } from "./texts.js";

export const FEATURES = [
  "inputs",
  "lengths",
  "members",
  "tools",
  "graders",
  "cuts",
  "framing",
  "oddities",
  "repeats",
  "foreign names",
] as const;

/** What one launch draws on. */
export interface Mix {
  transport: Transport;
  texts: TextClass[];
  features: (typeof FEATURES)[number][];
}

const NOTHING = fc.constant(undefined);
export const sometimes = <Value>(enabled: boolean, value: fc.Arbitrary<Value>, oneIn = 2) =>
  enabled ? fc.noBias(fc.nat(oneIn - 1)).chain((draw) => (draw === 0 ? value : NOTHING)) : NOTHING;

/** As it would be read back from a file: no undefined members, and ordinary prototypes. */
export const asSaved = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value)) as Value;

const name = fc.constantFrom(
  "id",
  "page",
  "query",
  "name",
  "type",
  "result",
  "length",
  "constructor",
  "user id",
);
const toolName = fc.constantFrom("search", "search_web", "Search", "get.order", "toString");
const count = fc.oneof(fc.nat(2000), fc.constantFrom(0, 2 ** 31 - 1, 2 ** 32));

/** Its numbers are spelled alike in JSON and in every version of YAML. */
function jsonOf(text: fc.Arbitrary<string>): fc.Arbitrary<unknown> {
  const scalar = fc.oneof(
    fc.constantFrom<unknown>(null, true, false, 0, "", 1, -1, 2.5, "1"),
    fc.nat(999),
    text,
  );
  const holding = (item: typeof scalar) => [
    fc.array(item, { maxLength: 2 }),
    fc.dictionary(name, item, { maxKeys: 2 }),
  ];
  const nested = fc.oneof(scalar, ...holding(scalar));
  return fc.oneof(scalar, scalar, nested, ...holding(nested));
}

function legalResult({ texts, features }: Mix): fc.Arbitrary<JsonObject> {
  const [text, varied] = [textOf(texts), features.includes("members")];
  const orNull = <Value>(value: fc.Arbitrary<Value>) =>
    sometimes(varied, fc.option(value, { freq: 4 }), 3);
  const foreign = (names: string[], value: fc.Arbitrary<unknown>) =>
    sometimes(
      features.includes("foreign names"),
      fc.tuple(fc.constantFrom(...names), value),
      5,
    ).map((member) => member && under([member[0]], member[1]));
  const args = fc.dictionary(name, jsonOf(text), { maxKeys: 3 });
  const call = together(
    fc.record({ name: toolName, arguments: fc.option(args, { nil: undefined }) }),
    foreign(FOREIGN_NAMES.arguments, args),
  );
  const usage = together(
    fc.record(
      { input_tokens: count, output_tokens: count, total_tokens: count },
      { requiredKeys: [] },
    ),
    foreign(FOREIGN_NAMES.counts, count),
  );
  const maybeEmpty = fc.oneof(text, text, text, fc.constant(""));
  return together(
    fc.record({
      status: varied ? fc.constantFrom("done", "done", "paused") : fc.constant("done"),
      public_output: varied
        ? fc.oneof(text, text, text, fc.constantFrom(null, "", undefined))
        : text,
      evaluation_context: orNull(maybeEmpty),
      private_thought: orNull(maybeEmpty),
      logs: orNull(text),
      tool_calls: features.includes("tools")
        ? fc.array(call, { maxLength: 3 })
        : orNull(fc.constant([])),
      usage: orNull(usage),
      extra: sometimes(varied, jsonOf(text), 6),
    }),
    foreign(FOREIGN_NAMES.text, text),
  );
}

function together(...parts: fc.Arbitrary<JsonObject | undefined>[]): fc.Arbitrary<JsonObject> {
  return fc
    .tuple(...parts)
    .map((objects) => Object.fromEntries(objects.flatMap((each) => Object.entries(each ?? {}))));
}

const anchored = word.map((text) => `^${text}`);
const pattern = fc.oneof(word, anchored, fc.constantFrom("[0-9]+", "x$", "order|yes", "^.+$"));

/** Hits and near misses, cut from the result itself. */
function graderFor(result: JsonObject, { texts, features }: Mix): fc.Arbitrary<Grader> {
  const filled = TEXT_FIELDS.filter((field) => field === "public_output" || result[field]);
  // What a grader would find if it fell back to another member.
  const elsewhere = Object.values(result).filter((member) => typeof member === "string");
  const onText = fc
    .constantFrom(...filled, ...filled, ...(features.includes("members") ? TEXT_FIELDS : []))
    .chain((field) => {
      const letters = Array.from(typeof result[field] === "string" ? result[field] : "");
      const part = fc
        .tuple(fc.nat(letters.length), fc.nat(letters.length))
        .map(([from, size]) => letters.slice(from, from + size + 1).join(""));
      const whole = letters.join("");
      const value = fc
        .oneof(
          fc.constantFrom(whole, whole, whole.toUpperCase(), whole.trim(), `${whole} `),
          part,
          fc.oneof(textOf(texts), fc.constantFrom("x", ...elsewhere)),
        )
        .filter(Boolean);
      const common = {
        type: fc.constant("text_match" as const),
        field: fc.constant(field === "public_output" ? undefined : field),
      };
      const compares = fc.record({ ...common, condition: fc.constantFrom(...CONDITIONS), value });
      return weighted<Grader>(
        [3, compares],
        [1, fc.record({ ...common, condition: fc.constant("regex"), pattern })],
      );
    });
  if (!features.includes("tools")) return onText;
  const onTools = fc
    .constantFrom(
      { name: "search" },
      ...objectsIn(result.tool_calls),
      ...objectsIn(result.tool_calls),
    )
    .chain((call: JsonObject) =>
      fc
        .tuple(
          sometimes(true, fc.oneof(toolName, toolName, fc.constant("")), 5),
          fc.subarray(
            ["arguments", ...FOREIGN_NAMES.arguments].flatMap((key) =>
              Object.entries(membersOf(call[key])),
            ),
          ),
          sometimes(true, fc.tuple(name, jsonOf(textOf(texts)))),
        )
        .map(([other, kept, changed]): Grader => {
          const wanted = Object.fromEntries(changed ? [...kept, changed] : kept);
          const hasArguments = Object.keys(wanted).length > 0;
          return uses(
            other === "" ? undefined : (other ?? String(call.name)),
            hasArguments ? wanted : undefined,
          );
        }),
    );
  return fc.oneof(onText, onTools);
}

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

/** The faults of the catalogue that a launch may hold among others: not those that cost many seconds or megabytes. */
export function faultsFor(
  transport: Transport,
  at: Method,
  test: (fault: Fault) => boolean,
): string[] {
  const waits = (fault: string) =>
    waitsIn({ transport, scenarios: [{ steps: [{ fault }] }] }) > 0 || stalls({ fault });
  return catalogue
    .filter(
      (fault) =>
        fault.expects && (fault.transport ?? transport) === transport && (fault.at ?? at) === at,
    )
    .filter(
      (fault) =>
        !waits(fault.name) && fault.expects?.kind !== "extreme-size" && !fault.expects?.endsRun,
    )
    .filter(test)
    .map((fault) => fault.name);
}

/** Brings the output, or the whole reply, to a length of note. */
function paddingFor(result: JsonObject): fc.Arbitrary<number> {
  const parts = [result.public_output ?? "", { jsonrpc: "2.0", id: 1, result }];
  const taken = fc.constantFrom(...parts.map((part) => Buffer.byteLength(JSON.stringify(part))));
  return fc.tuple(length, taken).map(([size, taken]) => Math.max(1, size - taken));
}

export const isHarmless = ({ expects }: Fault): boolean =>
  expects?.allowed.join() === "ok" && !expects.next;

export function legalStep(mix: Mix): fc.Arbitrary<StepPlan> {
  const { transport, texts, features } = mix;
  const has = (feature: Mix["features"][number]) => features.includes(feature);
  const oddity = fc.constantFrom(...faultsFor(transport, "step", isHarmless));
  return legalResult(mix)
    .chain((result) =>
      fc.record({
        result: fc.constant(result),
        graders: fc.array(graderFor(asSaved(result), mix), {
          minLength: 1,
          maxLength: has("graders") ? 4 : 1,
        }),
        input: sometimes(
          has("repeats") && transport === "stdio",
          fc.constantFrom("yes", "yes", "Go on", ""),
          3,
        ),
        text: sometimes(has("inputs"), textOf(texts)),
        inputPadding: sometimes(has("lengths") && has("inputs"), length, 5),
        outputPadding: sometimes(has("lengths"), paddingFor(result)),
        cuts: sometimes(has("cuts"), cuts),
        escaped: sometimes(texts.length > 0, fc.constant(true), 4),
        framing: sometimes(has("framing") && transport === "http", framing),
        fault: sometimes(has("oddities"), oddity, 4),
      }),
    )
    .map((step): StepPlan => {
      // Raw line separators in SSE have a check of their own, which would otherwise be found again under other names.
      const mayBeStream = transport === "http" && (step.framing ?? step.fault) !== undefined;
      const escaped =
        step.escaped ??
        ((mayBeStream && /[\u0085\u2028\u2029]/.test(JSON.stringify(step.result))) || undefined);
      return { ...step, escaped, fault: step.framing ? undefined : step.fault };
    });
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
  const mutant = fc
    .tuple(legalResult(mix), fc.constantFrom(...PLACES), anything)
    .map(([result, place, value]) => ({ ...result, ...place(value) }));
  const wrong: fc.Arbitrary<StepPlan>[] = [
    fc.record({ fault }),
    fc.record({ fault: plainFault }),
    fc.record({ result: mutant }),
    fc.record({ result: fc.record({ status: anything }) }),
    fc.record({ error }),
    fc.record({
      error: fc.oneof(error, anything, fc.record({ code: anything, message: anything })),
    }),
  ];
  const graders = sometimes(
    true,
    fc.array(graderFor({ public_output: "yes" }, mix), { minLength: 1, maxLength: 2 }),
  );
  return fc.tuple(fc.oneof(...wrong), graders).map(([step, graders]) => ({ ...step, graders }));
}
