import { setMaxListeners } from "node:events";
import { Incomplete } from "../system/errors.js";
import type { FailureEvent, RunEvent } from "./events.js";
import type { RunOptions } from "./options.js";

export class EnoughFailures extends Incomplete {}

interface Limits {
  /** Aborts with the user's own signal, at --max-duration, or at --max-failures. */
  signal: AbortSignal;
  note: (event: RunEvent) => void;
  stop: () => void;
}

/** `counts` says whether a failure counts towards --max-failures. */
export function watchLimits(
  options: RunOptions,
  counts: (failure: FailureEvent) => boolean,
): Limits {
  const { maxDuration, maxFailures } = options;
  const limit = new AbortController();
  const signal = options.signal ? AbortSignal.any([limit.signal, options.signal]) : limit.signal;
  // Every worker listens to it.
  setMaxListeners(0, signal);

  let timer: NodeJS.Timeout | undefined;
  if (maxDuration) {
    const outOfTime = new Incomplete(`The run's budget (--max-duration ${maxDuration}) ran out.`);
    timer = setTimeout(() => limit.abort(outOfTime), maxDuration * 1000);
  }

  const failedChecks = new Set<string>();
  const note = (event: RunEvent) => {
    if (event.type !== "failure" || !counts(event)) return;
    failedChecks.add(event.id);
    if (failedChecks.size === maxFailures) {
      limit.abort(new EnoughFailures(`The run was stopped at --max-failures ${maxFailures}.`));
    }
  };
  return { signal, note, stop: () => clearTimeout(timer) };
}
