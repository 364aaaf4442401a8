// How the engine plays an agent's cases again.

import type { WaitLength } from "../core/context.js";
import type { Player, Unplayed } from "../core/trial.js";
import { pause } from "../system/wait.js";
import type { AgentCase } from "./case/move.js";
import { withoutTriggers } from "./fuzz/without-trigger.js";
import { errorOfStep, errsWhereOwed, hasStepResult, isGatewayError } from "./record/errors.js";
import type { AgentRecord } from "./record/record.js";
import type { RunningAgent } from "./running-agent.js";
import type { PlayOptions } from "./session.js";
import type { AgentTarget } from "./target.js";

export function agentPlayer(target: AgentTarget): Player<AgentCase, AgentRecord> {
  return {
    play: async (testCase, wait, options) => {
      if (!target.pay(testCase.moves)) return "no-room";
      const endsAt = options?.endsAtError ? errsWhereOwed(testCase) : undefined;
      return target.copies.use(() => playOnFreshAgent(target, testCase, wait, { endsAt }));
    },
    expectPlays: (count) => target.copies.startAhead(count),
    stepsOf: ({ moves }) => target.stepsOf(moves),
    hasHadResult: () => target.hasHadResult,
    pause: (ms) => pause(ms, target.context.signal),

    slowDown(how) {
      // A limit on the rate would have let some step through.
      if (target.hasHadResult) target.pace.slowDown(how);
    },

    async quietDown() {
      await target.copies.whenIdle();
      if (target.pace.isSlowed) target.pace.slowDown("fully");
    },

    whyVoid({ calls, exchanges, ending }) {
      const hasErred = calls.some((call) => call.exchange.before.isReady && errorOfStep(call));
      const isCutShort = hasErred || exchanges.some(isGatewayError) || ending?.cause === "died";
      return isCutShort ? "cut-short" : undefined;
    },

    /** Timing decides which of several messages in flight meets a fault, so they are one place. */
    placeOf({ exchanges }, violation) {
      const moveAt = (at: number) => exchanges.find((exchange) => exchange.at === at)?.move;
      let { at } = violation;
      const own = moveAt(at);
      if (own && target.sentinels.has(own)) at--;
      while (moveAt(at - 1)?.pipelined) at--;
      return { at };
    },

    without({ case: { input, moves }, record, violation }, triggers) {
      const facts = { ...target.facts, input };
      const shown = { record, violation };
      return { input, moves: withoutTriggers({ ...shown, moves }, triggers, target.checks, facts) };
    },

    contrast({ input, moves }, { at }, { isDifference }) {
      const plain = target.plain(input);
      const initialize = plain.initialize();
      if (isDifference) {
        const sameStep = moves.slice(at, at + 1);
        return { case: { input, moves }, control: { input, moves: [initialize, ...sameStep] } };
      }
      const end = moves.findIndex((move, index) => index >= at && !move.pipelined);
      return {
        case: { input, moves: end < 0 ? moves : moves.slice(0, end + 1) },
        control: { input, moves: [initialize, plain.step()] },
      };
    },

    async shrink(shrinking) {
      const { shrinkCase } = await import("./fuzz/shrink-case.js");
      await shrinkCase(shrinking, target.checks, target.facts);
    },
  };
}

async function playOnFreshAgent(
  target: AgentTarget,
  { input, moves }: AgentCase,
  wait: WaitLength,
  options: PlayOptions,
): Promise<AgentRecord | Unplayed> {
  const { copies } = target;
  const agent = await copies.start();
  try {
    if (!target.canRestart) await clear(target, agent);
    const session = target.open(agent, { input, isRerun: true });
    await session.play(moves, wait, options);
    target.giveBack(moves.slice(session.moves.length));
    await session.drain(wait);
    copies.confirmStart(session, {
      beganPlainly: moves[0]?.send === target.plain().initialize().send,
    });
    // A server that is still down from an earlier case says nothing about this one.
    if (!session.hasSpoken && !target.canRestart) return "gone";
    const record = session.take(wait === "long");
    target.hasHadResult ||= hasStepResult(record);
    return record;
  } finally {
    void copies.stop(agent);
  }
}

/** For a server that cannot be restarted, "fresh" can only mean an initialize and a reset. */
async function clear(target: AgentTarget, agent: RunningAgent): Promise<void> {
  const session = target.open(agent);
  await session.play([target.plain().initialize()], "short");
  await session.sendSentinel("short");
}
