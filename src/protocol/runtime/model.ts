// From a plan to the outcomes that it allows.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { CallOutcome, Ruling } from "../../../fault-agents/fault.js";
import { type Cue, faultOf } from "../../../fault-agents/cue.js";
import { isArray, isObject } from "../json.js";
import { schemaProblems } from "../schemas.js";
import type { Transport } from "../tiers.js";
import { parseVersion } from "../version.js";
import { cuesOf, type Plan } from "./plan.js";

export type Method = "initialize" | "step";

export const USAGE_COUNTS = ["input_tokens", "output_tokens", "total_tokens"] as const;

/** The ruling on a cue's fault, else on its result. Undefined if the reply is simply legal. */
export function rulingOn(cue: Cue, method: Method): Ruling | undefined {
  const { result } = cue;
  const ofFault = faultOf(cue)?.ruling;
  const ofResult = result === undefined ? undefined : rememberedRuling(result, method);
  if (!ofFault || !ofResult || !carriesResult(cue)) return ofFault ?? ofResult;
  // Where the fault alone would be let through, the result decides.
  const allowed = ofFault.allowed.flatMap((outcome) => (outcome === "ok" ? ofResult.allowed : [outcome]));
  return {
    ...ofFault,
    ...ofResult,
    allowed: [...new Set([...allowed, ...ofResult.allowed.filter((o) => o !== "ok")])],
  };
}

// Every check asks about every step, so validating a result anew each time would dominate a run.
const rulings = {
  initialize: new WeakMap<object, Ruling | undefined>(),
  step: new WeakMap<object, Ruling | undefined>(),
};

function rememberedRuling(result: unknown, method: Method): Ruling | undefined {
  if (!isObject(result)) return rulingOnResult(result, method);
  if (!rulings[method].has(result)) rulings[method].set(result, rulingOnResult(result, method));
  return rulings[method].get(result);
}

function rulingOnResult(result: unknown, method: Method): Ruling | undefined {
  const problems = schemaProblems(`${method}-result`, result);
  // Null for a tool's arguments may be read as giving none.
  const problem = problems.find(({ path, actual }) => !(path.endsWith("/arguments") && actual === "null"));
  if (!isObject(result)) return { check: "result/types", allowed: ["protocol_error"] };
  if (method === "initialize") {
    if (problem?.path === "/protocol_version") {
      // Null may be read as naming no version.
      const allowed: CallOutcome[] = result.protocol_version === null ? ["ok", "protocol_error"] : ["protocol_error"];
      return { check: "negotiation/malformed-version", allowed, negotiated: true, endsRun: true };
    }
    if (problem) return { check: "handshake/invalid-result", allowed: ["protocol_error"] };
    if ((parseVersion(result.protocol_version)?.major ?? 1) !== 1) return faultNamed("other-major")?.ruling;
  } else if (problem) {
    const isBadValue = /minimum|>=|empty|present|one of/.test(problem.expected) && !/^[[{]/.test(problem.actual);
    return { check: isBadValue ? "result/values" : "result/types", allowed: ["protocol_error"] };
  }
  const { usage } = result;
  const hasNullCount = isObject(usage) && USAGE_COUNTS.some((count) => usage[count] === null);
  const isBorderline = problems.length > 0 || hasNullCount || stringsIn(result).some((text) => /\p{Cs}/u.test(text));
  return isBorderline ? { check: "result/borderline", allowed: ["ok", "protocol_error"] } : undefined;
}

/** Whether the call cannot end well. */
export function isFatal(cue: Cue, method: Method): boolean {
  return rulingOn(cue, method)?.allowed.includes("ok") === false;
}

export function allowedBy(ruling: Ruling | undefined, transport: Transport): CallOutcome[] {
  if (!ruling) return ["ok"];
  return [...new Set([...ruling.allowed, ...((transport === "http" && ruling.overHttp) || [])])];
}

/** Whether the planned result is what reaches the runtime. */
export function carriesResult(cue: Cue): boolean {
  const acts = faultOf(cue)?.acts;
  return acts?.some((act) => "template" in act && /\{(reply|result)\}/.test(act.template)) ?? true;
}

/** Whether the agent keeps a careless runtime waiting far past its timeout. */
export function stalls({ fault }: Cue): boolean {
  return faultNamed(fault)?.acts.some((act) => ["hold", "trickle", "leave-child"].includes(act.do)) ?? false;
}

export function outlivesInput({ fault }: Cue): boolean {
  return faultNamed(fault)?.acts.some((act) => act.do === "ignore" && act.what === "end-of-input") ?? false;
}

/** How long the agent waits on purpose before it replies, in timeouts. */
export function delayOf({ fault, delay = 0 }: Cue): number {
  return (faultNamed(fault)?.acts ?? []).reduce((sum, act) => sum + (act.do === "wait" ? act.timeouts : 0), delay);
}

/** The most timeouts that a conformant runtime may spend waiting. */
export function waitsIn({ scenarios, transport }: Plan): number {
  const waits = scenarios.flatMap(cuesOf).map((cue) => {
    const ruling = faultNamed(cue.fault)?.ruling;
    const mayTimeOut = transport === "stdio" && ruling?.allowed.includes("timeout");
    return stalls(cue) || mayTimeOut ? 1 : Math.min(1, delayOf(cue));
  });
  return waits.reduce((sum, wait) => sum + wait, 0);
}

/** The most steps that a conformant runtime may send. */
export function stepsIn({ scenarios, unreachable, twice }: Plan): number {
  const counts = scenarios.map(({ initialize = {}, steps }) =>
    unreachable || isFatal(initialize, "initialize")
      ? 0
      : steps.findIndex((step) => isFatal(step, "step")) + 1 || steps.length,
  );
  return counts.reduce((sum, count) => sum + count, 0) * (twice ? 2 : 1);
}

/** Every string in a JSON value, member names too. */
export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  else if (isArray(value)) for (const item of value) stringsIn(item, found);
  else if (isObject(value)) stringsIn([Object.keys(value), Object.values(value)], found);
  return found;
}
