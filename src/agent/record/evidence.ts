import type { Context } from "../../core/context.js";
import { LEGACY_VERSION, parseVersion, STEP } from "../../protocol/ecp.js";
import { isArray, isObject, type JsonObject, membersOf, shorten } from "../../protocol/json.js";
import type { Evidence } from "../../report/schema.js";
import { isValidCall, replyTo } from "./calls.js";
import type { Call } from "./record.js";

/** An agent can make up a new name for every reply. */
const KEPT = { names: 40, characters: 80 };

export function noEvidence(): Evidence {
  return { members: [], statuses: [], tools: [], steps: { valid: 0, errors: 0 }, manifest: null };
}

/** Adds what the steps among these calls show. */
export function withEvidence(evidence: Evidence, calls: readonly Call[]): Evidence {
  let { members, statuses, tools } = evidence;
  const steps = { ...evidence.steps };
  for (const call of calls) {
    if (call.method !== STEP) continue;
    const reply = replyTo(call);
    if (isValidCall(call)) {
      steps.valid++;
      if (reply?.isError) steps.errors++;
    }
    if (!isObject(reply?.result)) continue;
    members = withNames(members, filledMembersOf(reply.result));
    statuses = withNames(statuses, [reply.result.status]);
    tools = withNames(tools, toolsOf(reply.result));
  }
  return { ...evidence, members, statuses, tools, steps };
}

/** The name and the version in a result of initialize, as far as they are fit to show. */
export function claimsIn(result: unknown): Pick<Context["target"], "name" | "protocolVersion"> {
  const { name, protocol_version: named } = membersOf(result);
  const version = isObject(result) && named === undefined ? LEGACY_VERSION : named;
  const isVersion = typeof version === "string" && version.length < 12 && parseVersion(version);
  return {
    name: typeof name === "string" && name !== "" ? name.slice(0, 100) : null,
    protocolVersion: isVersion ? version : null,
  };
}

/** The members that hold something. */
export function filledMembersOf(result: JsonObject): string[] {
  const isEmpty = (value: unknown) =>
    value === null ||
    value === "" ||
    (typeof value === "object" && Object.keys(value).length === 0);
  return Object.keys(result).filter((name) => !isEmpty(result[name]));
}

export function toolsOf({ tool_calls: calls }: JsonObject): unknown[] {
  return isArray(calls) ? calls.map((call) => membersOf(call).name) : [];
}

function withNames(known: string[], values: unknown[]): string[] {
  let names = known;
  for (const value of values) {
    if (typeof value !== "string" || value === "" || names.length >= KEPT.names) continue;
    const name = shorten(value, KEPT.characters);
    if (!names.includes(name)) names = [...names, name].sort();
  }
  return names;
}
