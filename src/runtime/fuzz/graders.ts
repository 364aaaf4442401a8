// Generated graders: hits and near misses, cut from the result that they grade.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { TEXT_FIELDS } from "../../protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import { uses } from "../case/graders.js";
import type { Grader, TextField } from "../case/plan.js";
import { FOREIGN_NAMES } from "../case/samples.js";
import { CONDITIONS } from "../case/set-ups.js";
import { sometimes } from "./chance.js";
import type { Mix } from "./mix.js";
import { argumentName, jsonOf, toolName } from "./results.js";
import { textOf, word } from "./texts.js";

const pattern = fc.oneof(
  word,
  word.map((text) => `^${text}`),
  fc.constantFrom("[0-9]+", "x$", "order|yes", "^.+$"),
);

export function graderFor(result: JsonObject, mix: Mix): fc.Arbitrary<Grader> {
  const filled = TEXT_FIELDS.filter((field) => field === "public_output" || result[field]);
  const others = mix.features.includes("members") ? TEXT_FIELDS : [];
  const onText = fc
    .constantFrom(...filled, ...filled, ...others)
    .chain((field) => textGrader(result, field, mix));
  if (!mix.features.includes("tools")) return onText;

  const calls = objectsIn(result.tool_calls);
  const onTool = fc
    .constantFrom<JsonObject>({ name: "search" }, ...calls, ...calls)
    .chain((call) => toolGrader(call, mix));
  return fc.oneof(onText, onTool);
}

function textGrader(result: JsonObject, field: TextField, mix: Mix): fc.Arbitrary<Grader> {
  const whole = typeof result[field] === "string" ? result[field] : "";
  const letters = Array.from(whole);
  const part = fc
    .record({ from: fc.nat(letters.length), size: fc.nat(letters.length) })
    .map(({ from, size }) => letters.slice(from, from + size + 1).join(""));
  // What a grader would find if it fell back to another member.
  const elsewhere = Object.values(result).filter((member) => typeof member === "string");
  const value = fc
    .oneof(
      fc.constantFrom(whole, whole, whole.toUpperCase(), whole.trim(), `${whole} `),
      part,
      fc.oneof(textOf(mix.texts), fc.constantFrom("x", ...elsewhere)),
    )
    .filter((text) => text !== "");
  const common = {
    type: fc.constant("text_match" as const),
    field: fc.constant(field === "public_output" ? undefined : field),
  };
  return weighted<Grader>(
    [3, fc.record({ ...common, condition: fc.constantFrom(...CONDITIONS), value })],
    [1, fc.record({ ...common, condition: fc.constant("regex"), pattern })],
  );
}

function toolGrader(call: JsonObject, mix: Mix): fc.Arbitrary<Grader> {
  const name = weighted<string | undefined>(
    [12, fc.constant(String(call.name))],
    [2, toolName],
    [1, fc.constant(undefined)],
  );
  const given = ["arguments", ...FOREIGN_NAMES.arguments].flatMap((key) =>
    Object.entries(membersOf(call[key])),
  );
  const kept = fc.subarray(given);
  const changed = sometimes(true, fc.tuple(argumentName, jsonOf(textOf(mix.texts))));
  return fc.record({ name, kept, changed }).map(({ name, kept, changed }) => {
    const wanted = changed ? [...kept, changed] : kept;
    return uses(name, wanted.length > 0 ? Object.fromEntries(wanted) : undefined);
  });
}
