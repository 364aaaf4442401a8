// Checks what a program passes to the library, since JavaScript checks no types.
import { closestMatch } from "leven";
import type * as z from "zod";
import { isObject, preview } from "../protocol/json.js";
import { UsageError } from "../system/errors.js";

/** Throws a UsageError unless the value fits. The schema's message completes "`name` needs …". */
export function checkArgument(name: string, schema: z.ZodType, value: unknown): void {
  const issue = schema.safeParse(value, { reportInput: true }).error?.issues[0];
  if (issue) throw new UsageError(`${name} needs ${issue.message}, not ${describe(issue.input)}`);
}

/** Throws a UsageError unless `options` is an object, and each option that it sets is a known one. */
export function checkOptionNames(call: string, known: string[], options: unknown): void {
  if (!isObject(options)) {
    throw new UsageError(`${call} needs an object of options, not ${describe(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || known.includes(name)) continue;
    const meant = closestName(name, known);
    const hint = meant ? `did you mean ${meant}?` : `its options are ${known.join(", ")}`;
    throw new UsageError(`${call} has no option ${preview(name)}; ${hint}`);
  }
}

/** The known name that was probably meant, if there is one. */
export function closestName(name: string, known: string[]): string | undefined {
  const byLetters = new Map(known.map((candidate) => [lettersOf(candidate), candidate]));
  const maxDistance = name.length < 5 ? 1 : 2;
  const closest = closestMatch(lettersOf(name), [...byLetters.keys()], { maxDistance });
  return closest === undefined ? undefined : byLetters.get(closest);
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}

/** An object is not quoted, since it may hold a secret. */
function describe(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (isObject(value)) return "an object";
  if (typeof value === "function") return "a function";
  return typeof value === "string" ? preview(value) : String(value);
}
