import { type Cause, CAUSES } from "./causes.js";
import { failuresOf } from "./failures.js";
import type { CheckResult, Failure } from "./schema.js";

/** One mistake that has such a cause breaks many rules. */
const FAR_REACHING: readonly string[] = [
  "crash",
  "no-reply",
  "http-status",
  "abort",
  "lost-reply",
] satisfies Cause[];
const WORDS = new Map<string, string>(Object.entries(CAUSES));

/** The way in which failures of different checks are alike. Undefined in the reports of releases that gave no causes. */
export function symptomOf(check: CheckResult): { key: string; text: string } | undefined {
  const [failure] = failuresOf(check);
  if (failure?.cause === undefined) return undefined;
  const { cause, detail, fault, broke } = failure;
  // Any other cause, such as a bad member, can have as many mistakes behind it as there are rules and faults.
  const isFarReaching =
    FAR_REACHING.includes(cause) || (cause === "wrong-code" && isCatchAll(Number(detail)));
  const scope = isFarReaching ? [] : (reasonsOwed(failure) ?? [fault, broke?.id ?? check.id]);
  const words = (WORDS.get(cause) ?? cause) + (detail === undefined ? "" : ` (${detail})`);
  const text = cause === "crash" && detail === "at start" ? "the agent did not start" : words;
  return { key: JSON.stringify([cause, detail, scope]), text };
}

/** JSON-RPC's internal error, and its range for servers' own errors. */
const isCatchAll = (code: number) => code === -32603 || (code >= -32099 && code <= -32000);

/** If the runtime took one kind of failure for another. To accept a bad reply, or refuse a good one, is not that. */
function reasonsOwed({ cause, detail, record }: Failure): string[] | undefined {
  if (cause !== "wrong-reason" || detail === "ok" || record.kind !== "runtime") return undefined;
  const allowed = record.scenarios
    .flatMap(({ steps }) => steps)
    .find(({ offending }) => offending)?.allowed;
  return allowed?.length && !allowed.includes("ok") ? allowed : undefined;
}
