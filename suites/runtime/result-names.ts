// The names of a step result's members, and the names that are not ECP's.
import { TEXT_FIELDS, USAGE_COUNTS } from "../../src/protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn } from "../../src/protocol/json.js";
import { FOREIGN_NAMES } from "../../src/runtime/case/samples.js";

export const OPTIONAL_MEMBERS = [...TEXT_FIELDS, "logs", "tool_calls", "usage"];

/** The names in a result, its usage and its tool calls that are not ECP's. */
export function unknownNames(result: JsonObject): { name: string; isOtherCase: boolean }[] {
  const others = (object: unknown, known: readonly string[]) =>
    Object.keys(membersOf(object))
      .filter((name) => !known.includes(name))
      .map((name) => ({ name, isOtherCase: known.includes(name.toLowerCase()) }));
  const inCalls = objectsIn(result.tool_calls).flatMap((call) =>
    others(call, ["name", "arguments"]),
  );
  return [
    ...others(result, ["status", ...OPTIONAL_MEMBERS]),
    ...others(result.usage, USAGE_COUNTS),
    ...inCalls,
  ];
}

const FOREIGN = Object.values(FOREIGN_NAMES).flat();

/** Whether it has a name that another library uses, such as args or prompt_tokens. */
export const hasForeignNames = (result: JsonObject): boolean =>
  unknownNames(result).some(({ name }) => FOREIGN.includes(name));
