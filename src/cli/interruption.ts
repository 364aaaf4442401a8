import { Incomplete } from "../system/errors.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/**
 * Runs the work with a signal that aborts when the user, or the system, asks this process to stop.
 */
export async function interruptibly<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const interruption = new AbortController();
  // A second signal changes nothing: leaving at once would leave the target running.
  const interrupt = (name: NodeJS.Signals) =>
    interruption.abort(new Incomplete(`The run was interrupted by ${name}.`));
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(interruption.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
