import type { Reproducer } from "../core/context.js";
import type { AgentCase } from "./case/move.js";
import type { AgentCheck } from "./check.js";
import type { AgentRecord } from "./record/record.js";
import type { AgentTarget } from "./target.js";
import { viewOf } from "./view.js";

/** A rerun this small may use steps that later scripted cases were promised. */
const CHEAP_STEPS = 3;

export function agentReproducer(
  checks: readonly AgentCheck[],
  target: AgentTarget,
): Reproducer<AgentCase, AgentRecord> {
  return {
    checks,
    reportsEachSignature: true,
    view: viewOf,

    async playAlone({ input, moves }, wait) {
      const isCheap = wait === "long" && target.stepsOf(moves) <= CHEAP_STEPS;
      if (!target.pay(moves, isCheap ? 0 : target.context.budget.promised)) return undefined;
      const session = await target.open({ restart: true, input });
      try {
        // One rerun is seldom the last.
        target.startSpare();
        await session.play(moves, wait);
        await session.sendSentinel(wait);
        await session.drain();
        // A server that is still down from an earlier case says nothing about this one.
        return session.hasSpoken || target.canRestart ? session.take(wait === "long") : undefined;
      } finally {
        target.release(session);
      }
    },

    async shrink(shrinking) {
      const { shrinkCase } = await import("./fuzz/shrink-case.js");
      await shrinkCase(shrinking, checks, target.facts);
    },
  };
}
