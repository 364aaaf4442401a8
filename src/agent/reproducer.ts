import type { WaitLength } from "../core/context.js";
import type { Player } from "../core/trial.js";
import type { AgentCase } from "./case/move.js";
import { withoutTriggers } from "./fuzz/without-trigger.js";
import type { AgentRecord } from "./record/record.js";
import type { AgentTarget } from "./target.js";

/** A model may be behind a step, and make an agent slip by chance. Everything else is the work of plain code. */
const REPEATS = { withStep: 3, without: 1 };

export function agentPlayer(target: AgentTarget): Player<AgentCase, AgentRecord> {
  const { checks } = target;
  const plain = target.plain();
  return {
    healthyCase: { input: plain.input, moves: [plain.initialize(), plain.step()] },
    stepsOf: ({ moves }) => target.stepsOf(moves),
    repeatsFor: ({ moves }) => REPEATS[target.stepsOf(moves) > 0 ? "withStep" : "without"],
    upTo: ({ input, moves }, at) => ({ input, moves: moves.slice(0, at + 1) }),

    without({ input, moves }, triggers, shown) {
      return {
        input,
        moves: withoutTriggers(moves, triggers, shown, checks, { ...target.facts, input }),
      };
    },

    async playAlone({ input, moves }: AgentCase, wait: WaitLength) {
      if (!target.pay(moves)) return undefined;
      const session = await target.open({ restart: true, input });
      try {
        // One try of the shrinker is seldom its last.
        if (wait === "short") target.startSpare();
        await session.play(moves, wait);
        await session.drain(wait);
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
