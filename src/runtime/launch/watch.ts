// Follows a running runtime through the journal of its agents.
import { readFileSync } from "node:fs";
import { holdMs } from "../../../fault-agents/actions.js";
import type { JournalEntry } from "../../../fault-agents/journal.js";
import { unlessThrown } from "../../protocol/json.js";
import { FILE_BYTES } from "../../protocol/limits.js";
import type { ProcessTree } from "../../system/process-tree.js";
import { pause, within } from "../../system/wait.js";
import { outlivesInput, stalls, stepsIn, waitsIn } from "../case/model.js";
import { allSpecsOf, type Plan } from "../case/plan.js";
import { isStep, receivedIn } from "../record/traffic.js";
import { journalSize, readJournal } from "./written.js";

const POLL_MS = 50;
/**
 * How long the journal stays still before a launch counts as waiting: soon if its plan has waits,
 * else much later.
 */
const QUIET_MS = { planned: 100, unplanned: 3000 };
/**
 * A runtime that calls its agents in a loop makes no progress past this many times the calls of its
 * plan.
 */
const MOST_PROGRESS_PER_CALL = 10;

export interface WatchOptions {
  /** Created by the launch; the caller removes it. */
  folder: string;
  timeoutMs: number;
  /**
   * How long the runtime may do nothing, beyond the waits of the plan, before the watchdog ends it.
   */
  idleLimitMs: number;
  signal: AbortSignal;
  /** Told when the launch has begun to wait, and so needs no processor. */
  onQuiet(): void;
}

/**
 * Returns when the runtime ends, or when it has left its agents alone for too long. Sends the
 * plan's signal.
 */
export async function watch(runtime: ProcessTree, plan: Plan, options: WatchOptions) {
  const { folder, timeoutMs, idleLimitMs, signal } = options;
  const waits = waitsIn(plan) > 0;
  const mayStall = plan.llmJudge === true || allSpecsOf(plan).some(stalls);
  const usualWaitMs = waits ? 2 * timeoutMs : 0;
  const longestWaitMs = mayStall ? holdMs(timeoutMs) : usualWaitMs;
  const quietMs = waits ? QUIET_MS.planned : QUIET_MS.unplanned;
  let progressLeft = MOST_PROGRESS_PER_CALL * (stepsIn(plan) + 2 * plan.scenarios.length);
  let size = 0;
  let stillSince = performance.now();
  let polledAt = performance.now();
  let lagMs = 0;
  let wasInterrupted = false;
  for (;;) {
    const hasEnded = await within(POLL_MS, runtime.exited, signal);
    lagMs = Math.max(lagMs, performance.now() - polledAt - POLL_MS);
    polledAt = performance.now();
    if (hasEnded) return { lagMs, wasInterrupted };
    const newSize = journalSize(folder);
    if (newSize > size && progressLeft > 0) {
      progressLeft--;
      size = newSize;
      stillSince = performance.now();
    }
    const stillMs = performance.now() - stillSince;
    const isStuck = stillMs > longestWaitMs + idleLimitMs;
    if (isStuck || newSize > FILE_BYTES) return { lagMs, wasInterrupted };
    if (size === 0 || stillMs <= quietMs) continue;
    options.onQuiet();
    if (plan.interrupt && !wasInterrupted && isTimeToInterrupt(folder, stillMs > timeoutMs)) {
      runtime.kill(plan.interrupt);
      wasInterrupted = true;
    }
  }
}

/**
 * While a step hangs, and after another was answered, unless the runtime began with the one that
 * hangs.
 */
function isTimeToInterrupt(folder: string, hasWaitedLong: boolean): boolean {
  const steps = receivedIn(readJournal(folder)).filter(isStep);
  return steps.some(stalls) && (hasWaitedLong || steps.some(({ replied }) => replied));
}

/** Only an agent that outlives its input can show whether the runtime ended it. */
export async function survivorsOf(
  journal: JournalEntry[],
  ms: number,
  signal: AbortSignal,
): Promise<number[]> {
  const outliving = journal.filter((entry) => entry.event === "received" && outlivesInput(entry));
  const living = () => outliving.map(({ agent }) => agent).filter(isRunning);
  const deadline = performance.now() + ms;
  while (living().length > 0 && performance.now() < deadline) await pause(POLL_MS, signal);
  return living();
}

function isRunning(pid: number): boolean | undefined {
  if (process.platform !== "linux") return unlessThrown(() => process.kill(pid, 0));
  // Where nothing reaps orphans, as in many containers, a dead one stays as a zombie.
  return unlessThrown(() => !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
}
