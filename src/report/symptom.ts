import { type Cause, CAUSES } from "./causes.js";
import { failuresOf } from "./failures.js";
import type { CheckResult, Failure } from "./schema.js";

/** One mistake of such a kind, such as a crash, breaks many rules at once. */
const FAR_REACHING: readonly string[] = [
  "crash",
  "no-reply",
  "http-status",
  "abort",
  "lost-reply",
] satisfies Cause[];
const WORDS = new Map<string, string>(Object.entries(CAUSES));

/**
 * The way in which failures of different checks are alike. Undefined in the reports of releases
 * that gave no causes.
 */
export function symptomOf(check: CheckResult): { key: string; text: string } | undefined {
  const [failure] = failuresOf(check);
  if (failure?.cause === undefined) return undefined;
  const { cause, detail } = failure;
  const key = JSON.stringify([cause, detail, scopeOf(check, failure)]);
  return { key, text: inWords(cause, detail) };
}

/**
 * Two failures are taken for one mistake if they have the same cause, the same detail and the same
 * scope. An empty scope joins failures of any rules and faults.
 */
function scopeOf(check: CheckResult, failure: Failure): (string | undefined)[] {
  const { cause = "", detail, fault, broke } = failure;
  if (FAR_REACHING.includes(cause)) return [];
  if (cause === "wrong-code" && isCatchAll(Number(detail))) return [];
  // Any other cause, such as a bad member, can have as many mistakes behind it as there are rules
  // and faults.
  return mistakenReasons(failure) ?? [fault, broke?.id ?? check.id];
}

function inWords(cause: string, detail: string | undefined): string {
  if (cause === "crash" && detail === "at start") return "the agent did not start";
  const words = WORDS.get(cause) ?? cause;
  return detail === undefined ? words : `${words} (${detail})`;
}

/** JSON-RPC's internal error, and its range for servers' own errors. */
function isCatchAll(code: number): boolean {
  return code === -32603 || (code >= -32099 && code <= -32000);
}

/**
 * If the runtime took one kind of failure for another: the exit reasons that it should have
 * recorded. Undefined if it accepted a bad reply, or refused a good one.
 */
function mistakenReasons({ cause, detail, record }: Failure): string[] | undefined {
  if (cause !== "wrong-reason" || detail === "ok" || record.kind !== "runtime") return undefined;
  const steps = record.scenarios.flatMap((scenario) => scenario.steps);
  const allowed = steps.find(({ offending }) => offending)?.allowed ?? [];
  return allowed.length > 0 && !allowed.includes("ok") ? allowed : undefined;
}
