import type { Transport } from "../protocol/ecp.js";
import type { ErrorReply } from "../report/schema.js";

/** An entry of the report's `error_replies`, before its case has a file. */
export interface ListedError extends Omit<ErrorReply, "case" | "rerun"> {
  /** A case that draws it every time. */
  saved?: { case: unknown; transport: Transport };
}

/** Of several repetitions, the entry with the last of these outcomes stands. */
const OUTCOMES: ListedError["outcome"][] = ["unsettled", "chance", "allowed", "steady"];

/** One list from those of several repetitions, each by the errors' patterns. */
export function mergeErrors(lists: ReadonlyMap<string, ListedError>[]): ListedError[] {
  const merged = new Map<string, ListedError>();
  for (const [pattern, error] of lists.flatMap((list) => [...list])) {
    const earlier = merged.get(pattern) ?? { ...error, count: 0 };
    const isGraver = OUTCOMES.indexOf(error.outcome) > OUTCOMES.indexOf(earlier.outcome);
    merged.set(pattern, { ...(isGraver ? error : earlier), count: earlier.count + error.count });
  }
  return [...merged.values()];
}
