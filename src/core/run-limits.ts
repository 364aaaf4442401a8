import { Incomplete } from "../system/errors.js";
import type { RunEvent } from "./context.js";
import type { RunOptions } from "./options.js";

export class EnoughFailures extends Incomplete {}

type FailureEvent = Extract<RunEvent, { type: "failure" }>;

/** A signal that aborts with the user's own, at --max-duration, or at --max-failures of those that `counts` takes. */
export function watchLimits(options: RunOptions, counts: (failure: FailureEvent) => boolean) {
  const { maxDuration, maxFailures, signal } = options;
  const limit = new AbortController();
  const outOfTime = () =>
    limit.abort(new Incomplete(`The run's budget (--max-duration ${maxDuration ?? ""}) ran out.`));
  const timer = maxDuration && setTimeout(outOfTime, maxDuration * 1000);
  const failed = new Set<string>();
  return {
    signal: AbortSignal.any([limit.signal, ...(signal ? [signal] : [])]),
    note: (event: RunEvent) => {
      if (event.type === "failure" && counts(event) && failed.add(event.id).size === maxFailures)
        limit.abort(new EnoughFailures(`The run was stopped at --max-failures ${maxFailures}.`));
    },
    stop: () => clearTimeout(timer),
  };
}
