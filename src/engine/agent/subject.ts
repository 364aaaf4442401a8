import type { AgentCase } from "../../protocol/agent/move.js";
import type { Seen } from "../../protocol/agent/record.js";
import type { Subject } from "../context.js";
import type { AgentCheck } from "./agent-check.js";
import type { AgentTarget } from "./target.js";
import { viewOf } from "./view.js";

/** A rerun this small may use steps that later scripted cases were promised. */
const CHEAP_STEPS = 3;

export function agentSubject(checks: readonly AgentCheck[], target: AgentTarget): Subject<AgentCase, Seen> {
  return {
    checks,
    reportsEachManner: true,
    view: viewOf,

    async playAlone({ input, moves }, pace) {
      if (!target.pay(moves, pace === "patient" && target.stepsOf(moves) <= CHEAP_STEPS ? 0 : target.stepsPromised))
        return undefined;
      const session = await target.open({ restart: true, input });
      try {
        await session.play(moves, pace);
        await session.roundOff(pace);
        await session.drain();
        // A server that is still down from an earlier case says nothing about this one.
        return session.hasSpoken || target.canRestart ? session.take(pace === "patient") : undefined;
      } finally {
        target.release(session);
      }
    },

    async shrink(shrinking) {
      const { shrinkCase } = await import("../../fuzz/agent/shrink-case.js");
      await shrinkCase(shrinking, checks, target.facts);
    },
  };
}
