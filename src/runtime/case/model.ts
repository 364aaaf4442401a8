// From a plan to the outcomes that it allows.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { CallOutcome, ExpectedOutcome, Method } from "../../../fault-agents/fault.js";
import { faultOf, type ReplySpec } from "../../../fault-agents/reply-spec.js";
import { parseVersion, type Transport, USAGE_COUNTS } from "../../protocol/ecp.js";
import { isArray, isObject, type JsonObject, membersOf } from "../../protocol/json.js";
import { sum } from "../../protocol/lists.js";
import { memoize } from "../../protocol/memoize.js";
import { schemaProblems } from "../../protocol/schemas.js";
import { allSpecsOf, type Plan, type ScenarioPlan } from "./plan.js";

/**
 * What the reply's fault allows, else what its result does. Undefined if the reply is simply legal.
 */
export function expectedFor(spec: ReplySpec, method: Method): ExpectedOutcome | undefined {
  if (method === "reset") return expectedAtReset(spec);
  const ofFault = faultOf(spec)?.expects;
  const ofResult = expectedForResult(spec.result, method);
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
const EXPECTED_FOR = { initialize: memoize(expectedForInitialize), step: memoize(expectedForStep) };

function expectedForResult(result: unknown, method: WithSchema): ExpectedOutcome | undefined {
  if (result === undefined) return undefined;
  if (!isObject(result)) return { kind: "wrong-type", allowed: ["protocol_error"] };
  return EXPECTED_FOR[method](result);
}

function expectedForInitialize(result: JsonObject): ExpectedOutcome | undefined {
  const [problem] = schemaProblems("initialize-result", result);
  if (problem?.path === "/protocol_version") {
    // Null may be read as naming no version.
    const allowed: CallOutcome[] =
      result.protocol_version === null ? ["ok", "protocol_error"] : ["protocol_error"];
    return { kind: "bad-version", allowed, negotiated: true, endsRun: true };
  }
  if (problem) return { kind: "bad-handshake", allowed: ["protocol_error"] };
  const major = parseVersion(result.protocol_version)?.major ?? 1;
  if (major !== 1) return faultNamed("other-major")?.expects;

  const hasFlags = !Object.values(membersOf(result.capabilities)).every(isObject);
  if (hasFlags && !hasLoneSurrogate(result)) return faultNamed("flag-capabilities")?.expects;
  return isBorderline(result) ? BORDERLINE : undefined;
}

function expectedForStep(result: JsonObject): ExpectedOutcome | undefined {
  const problems = schemaProblems("step-result", result);
  // Null for a tool's arguments may be read as giving none.
  const problem = problems.find(
    ({ path, value }) => !(path.endsWith("/arguments") && value === null),
  );
  if (!problem) return problems.length > 0 || isBorderline(result) ? BORDERLINE : undefined;

  const { keyword, path, value } = problem;
  const allowed: CallOutcome[] = ["protocol_error"];
  const isBadValue = keyword !== "type" && !isObject(value) && !isArray(value);
  if (isBadValue) return { kind: "bad-value", allowed };
  const isOfResultOrStatus = path === "" || path === "/status";
  return { kind: isOfResultOrStatus ? "wrong-type" : "wrong-member-type", allowed };
}

/** A runtime may take such a result, or refuse it. */
const BORDERLINE: ExpectedOutcome = { kind: "borderline", allowed: ["ok", "protocol_error"] };

function isBorderline(result: JsonObject): boolean {
  const usage = membersOf(result.usage);
  return USAGE_COUNTS.some((count) => usage[count] === null) || hasLoneSurrogate(result);
}

function hasLoneSurrogate(result: unknown): boolean {
  return stringsIn(result).some((text) => !text.isWellFormed());
}

/** The made-up names for which the catalogue has one of its own. */
const CATALOGUE_NAMES: Record<string, string> = {
  "status-as-array": "array-status",
  "result-as-null": "null-result",
};

/**
 * The catalogue's name for the reply's fault, else one made from what is wrong with its result,
 * such as `status-as-object`.
 */
export function faultNameOf(spec: ReplySpec, method: Method): string | undefined {
  const { result } = spec;
  const ownName = faultOf(spec)?.name;
  if (method === "reset") {
    return ownName ?? (expectedAtReset(spec) && `result-as-${typeNameOf(result)}`);
  }
  const kind = expectedForResult(result, method)?.kind;
  if (kind === undefined || !carriesResult(spec)) return ownName;

  const [problem] = schemaProblems(`${method}-result`, result);
  if (problem) return nameOfProblem(problem.path, problem.value);
  if (kind === "borderline") return hasLoneSurrogate(result) ? "lone-surrogate" : "count-as-null";
  return kind === "other-major" ? kind : "flag-capabilities";
}

function nameOfProblem(path: string, value: unknown): string {
  // An item of a list is named in the singular: /tool_calls/0 gives tool_call.
  const member = path.replace(/s\/\d+$/, "").replace(/.*\//, "") || "result";
  const name = value === undefined ? `${member}-missing` : `${member}-as-${typeNameOf(value)}`;
  return CATALOGUE_NAMES[name] ?? name;
}

function typeNameOf(value: unknown): string {
  if (value === null) return "null";
  return isArray(value) ? "array" : typeof value;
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
  const { allowed, overHttp = [] } = expects;
  return [...new Set(transport === "http" ? [...allowed, ...overHttp] : allowed)];
}

/** Whether the planned result is what reaches the runtime. */
export function carriesResult(spec: ReplySpec): boolean {
  const fault = faultOf(spec);
  if (!fault) return true;
  return fault.actions.some(
    (action) => "template" in action && /\{(reply|result)\}/.test(action.template),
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
  const waits = actionsOf(fault).map((action) => (action.do === "wait" ? action.timeouts : 0));
  return delay + sum(waits);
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

/**
 * The most steps that a conformant runtime may send. It may try initialize again until an agent
 * answers well.
 */
export function stepsIn({ scenarios, unreachable, twice }: Plan): number {
  const startsNoAgent = scenarios.every(({ initialize = {} }) => isFatal(initialize, "initialize"));
  if (unreachable || (startsNoAgent && !twice)) return 0;
  const inOneRun = sum(scenarios.map(stepsUpToFailure));
  return twice ? 2 * inOneRun : inOneRun;
}

/** How many steps the scenario has up to the first that fails, which counts too. */
export function stepsUpToFailure({ steps }: ScenarioPlan): number {
  const failing = steps.findIndex(fails);
  return failing < 0 ? steps.length : failing + 1;
}

/** Every string in a JSON value, member names too. */
export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  else if (isArray(value)) for (const item of value) stringsIn(item, found);
  else if (isObject(value)) stringsIn([Object.keys(value), Object.values(value)], found);
  return found;
}
