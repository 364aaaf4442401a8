// From a plan to the outcomes that it allows.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { CallOutcome, ExpectedOutcome, Method } from "../../../fault-agents/fault.js";
import { faultOf, type ReplySpec } from "../../../fault-agents/reply-spec.js";
import { parseVersion, type Transport, USAGE_COUNTS } from "../../protocol/ecp.js";
import { isArray, isObject } from "../../protocol/json.js";
import { sum } from "../../protocol/lists.js";
import { schemaProblems } from "../../protocol/schemas.js";
import { allSpecsOf, type Plan } from "./plan.js";

/** What the reply's fault allows, else what its result does. Undefined if the reply is simply legal. */
export function expectedFor(spec: ReplySpec, method: Method): ExpectedOutcome | undefined {
  if (method === "reset") return expectedAtReset(spec);
  const { result } = spec;
  const ofFault = faultOf(spec)?.expects;
  const ofResult = result === undefined ? undefined : rememberedOutcome(result, method);
  if (!ofFault || !ofResult || !carriesResult(spec)) return ofFault ?? ofResult;
  // Where the fault alone would be let through, the result decides.
  const allowed = ofFault.allowed.flatMap((outcome) =>
    outcome === "ok" ? ofResult.allowed : [outcome],
  );
  const failures = ofResult.allowed.filter((outcome) => outcome !== "ok");
  return { ...ofFault, ...ofResult, allowed: [...new Set([...allowed, ...failures])] };
}

/** Whatever goes wrong at a reset, it is for the checks of resets to judge. */
function expectedAtReset(spec: ReplySpec): ExpectedOutcome | undefined {
  const kind = stalls(spec) ? "reset-stall" : "reset-reply";
  const { result = true } = spec;
  const ofResult = result === true ? undefined : faultNamed("false-at-reset")?.expects;
  const expects = faultOf(spec)?.expects ?? ofResult;
  return expects && { ...expects, kind };
}

/** The methods whose results have a schema. */
type WithSchema = Exclude<Method, "reset">;

// Every check asks about every step, so validating a result anew each time would dominate a run.
type Outcomes = WeakMap<object, ExpectedOutcome | undefined>;
const remembered: Record<WithSchema, Outcomes> = { initialize: new WeakMap(), step: new WeakMap() };

function rememberedOutcome(result: unknown, method: WithSchema): ExpectedOutcome | undefined {
  if (!isObject(result)) return expectedForResult(result, method);
  if (!remembered[method].has(result))
    remembered[method].set(result, expectedForResult(result, method));
  return remembered[method].get(result);
}

const CATALOGUE_NAMES: Record<string, string> = {
  "status-as-array": "array-status",
  "result-as-null": "null-result",
};

/** The catalogue's name for the reply's fault, else one made from what is wrong with its result: `status-as-object`. */
export function faultNameOf(spec: ReplySpec, method: Method): string | undefined {
  const { result } = spec;
  if (method === "reset")
    return faultOf(spec)?.name ?? (expectedAtReset(spec) && `result-as-${typeNameOf(result)}`);
  const kind = result === undefined ? undefined : rememberedOutcome(result, method)?.kind;
  if (kind === undefined || !carriesResult(spec)) return faultOf(spec)?.name;
  const [problem] = schemaProblems(`${method}-result`, result);
  if (!problem && kind !== "borderline") return kind === "other-major" ? kind : "flag-capabilities";
  if (!problem)
    return stringsIn(result).some(hasLoneSurrogate) ? "lone-surrogate" : "count-as-null";
  const { path, value } = problem;
  const member = path.replace(/s\/\d+$/, "").replace(/.*\//, "") || "result";
  const name = value === undefined ? `${member}-missing` : `${member}-as-${typeNameOf(value)}`;
  return CATALOGUE_NAMES[name] ?? name;
}

function typeNameOf(value: unknown): string {
  if (value === null) return "null";
  return isArray(value) ? "array" : typeof value;
}

const hasLoneSurrogate = (text: string) => !text.isWellFormed();

function expectedForResult(result: unknown, method: WithSchema): ExpectedOutcome | undefined {
  const problems = schemaProblems(`${method}-result`, result);
  // Null for a tool's arguments may be read as giving none.
  const problem = problems.find(
    ({ path, value }) => !(path.endsWith("/arguments") && value === null),
  );
  if (!isObject(result)) return { kind: "wrong-type", allowed: ["protocol_error"] };
  if (method === "initialize") {
    if (problem?.path === "/protocol_version") {
      // Null may be read as naming no version.
      const allowed: CallOutcome[] =
        result.protocol_version === null ? ["ok", "protocol_error"] : ["protocol_error"];
      return { kind: "bad-version", allowed, negotiated: true, endsRun: true };
    }
    if (problem) return { kind: "bad-handshake", allowed: ["protocol_error"] };
    if ((parseVersion(result.protocol_version)?.major ?? 1) !== 1)
      return faultNamed("other-major")?.expects;
    if (
      !Object.values(result.capabilities as object).every(isObject) &&
      !stringsIn(result).some(hasLoneSurrogate)
    )
      return faultNamed("flag-capabilities")?.expects;
  } else if (problem) {
    const isBadValue =
      problem.keyword !== "type" && !isObject(problem.value) && !isArray(problem.value);
    const wrongType = /^(\/status)?$/.test(problem.path) ? "wrong-type" : "wrong-member-type";
    return { kind: isBadValue ? "bad-value" : wrongType, allowed: ["protocol_error"] };
  }
  const { usage } = result;
  const hasNullCount = isObject(usage) && USAGE_COUNTS.some((count) => usage[count] === null);
  const isBorderline =
    problems.length > 0 || hasNullCount || stringsIn(result).some(hasLoneSurrogate);
  return isBorderline ? { kind: "borderline", allowed: ["ok", "protocol_error"] } : undefined;
}

/** Whether the call cannot end well. */
export function isFatal(spec: ReplySpec, method: Method): boolean {
  return expectedFor(spec, method)?.allowed.includes("ok") === false;
}

export const fails = (step: ReplySpec): boolean => isFatal(step, "step");

export function allowedBy(
  expects: ExpectedOutcome | undefined,
  transport: Transport,
): CallOutcome[] {
  if (!expects) return ["ok"];
  return [...new Set([...expects.allowed, ...((transport === "http" && expects.overHttp) || [])])];
}

/** Whether the planned result is what reaches the runtime. */
export function carriesResult(spec: ReplySpec): boolean {
  const actions = faultOf(spec)?.actions;
  return (
    actions?.some((action) => "template" in action && /\{(reply|result)\}/.test(action.template)) ??
    true
  );
}

export function pauses(spec: ReplySpec | undefined): boolean {
  return isObject(spec?.result) && spec.result.status === "paused" && carriesResult(spec);
}

const actionsOf = (fault: string | undefined) => faultNamed(fault)?.actions ?? [];

/** Whether the agent keeps a careless runtime waiting far past its timeout. */
export const stalls = ({ fault }: ReplySpec): boolean =>
  actionsOf(fault).some((action) => ["hold", "trickle", "leave-child"].includes(action.do));

export const trickles = ({ fault }: ReplySpec): boolean =>
  actionsOf(fault).some((action) => action.do === "trickle");

export const outlivesInput = ({ fault }: ReplySpec): boolean =>
  actionsOf(fault).some((action) => action.do === "ignore" && action.what === "end-of-input");

/** How long the agent waits on purpose before it replies, in timeouts. */
export function delayOf({ fault, delay = 0 }: ReplySpec): number {
  return (
    delay + sum(actionsOf(fault).map((action) => (action.do === "wait" ? action.timeouts : 0)))
  );
}

/** The most timeouts that a conformant runtime may spend waiting. */
export function waitsIn(plan: Plan): number {
  return plan.llmJudge ? 1 : sum(allSpecsOf(plan).map((spec) => waitsAt(spec, plan.transport)));
}

export function waitsAt(spec: ReplySpec, transport: Transport): number {
  const mayTimeOut =
    transport === "stdio" && faultNamed(spec.fault)?.expects?.allowed.includes("timeout");
  return stalls(spec) || mayTimeOut ? 1 : Math.min(1, delayOf(spec));
}

/** The most steps that a conformant runtime may send. It may try initialize again until an agent answers well. */
export function stepsIn({ scenarios, unreachable, twice }: Plan): number {
  const startsNoAgent = scenarios.every(({ initialize = {} }) => isFatal(initialize, "initialize"));
  if (unreachable || (startsNoAgent && !twice)) return 0;
  const inOneRun = sum(scenarios.map(({ steps }) => steps.findIndex(fails) + 1 || steps.length));
  return twice ? 2 * inOneRun : inOneRun;
}

/** Every string in a JSON value, member names too. */
export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  else if (isArray(value)) for (const item of value) stringsIn(item, found);
  else if (isObject(value)) stringsIn([Object.keys(value), Object.values(value)], found);
  return found;
}
