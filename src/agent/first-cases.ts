import pLimit from "p-limit";
import { INITIALIZE } from "../protocol/rpc.js";
import type { ScriptedCase } from "./script.js";
import { type AgentTrial, SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";

/**
 * Plays ahead, side by side, the cases that each need a new process. A case with no initialize shares its process with
 * one that has, and a process that is then ready, and has had no step, takes one of the cases that need such an agent.
 * Left out of the result is whatever met an agent that cannot run beside another.
 */
export async function playFirstCases(
  testCases: ScriptedCase[],
  target: AgentTarget,
): Promise<Map<ScriptedCase, AgentTrial>> {
  const initializing = testCases.filter(({ isBare, methods }) => isBare && methods.has(INITIALIZE));
  const opening = testCases.filter(({ isBare, methods }) => isBare && !methods.has(INITIALIZE));
  const { budget } = target.context;
  // Played ahead, they could take the steps of a lower tier.
  const needingFresh = budget.left < budget.promised ? [] : testCases.filter(({ isFresh }) => isFresh);
  const lanes = Array.from({ length: Math.max(initializing.length, opening.length) }, (_, index) =>
    [opening[index], initializing.at(-1 - index)].filter((testCase) => testCase !== undefined),
  );
  const trials = new Map<ScriptedCase, AgentTrial>();
  const workedSideBySide: boolean[] = [];
  const playLane = async (lane: ScriptedCase[]) => {
    const shared = new SharedSession(await target.open({ alongside: true }), target, "scripted", "normal");
    const { session } = shared;
    for (const testCase of lane) {
      if (session.isOver || !target.pay(testCase.moves)) break;
      await shared.play(testCase);
      await session.sendSentinel("normal");
      const { isReady, steps } = session.conversation.history;
      if (isReady && steps === 0 && lane.length === 1 && shared.isOpen) lane.push(...needingFresh.splice(0, 1));
      if (testCase === lane.at(-1)) await session.drain();
      const trial = shared.takeTrial();
      // Whatever goes wrong here may come from a port or a lock that another process holds, so it is played again alone.
      if (session.hasSpoken) trials.set(testCase, { ...trial, fresh: false });
    }
    workedSideBySide.push(session.conversation.history.isInitialized);
    target.release(session);
  };
  const limit = pLimit(target.context.settings.jobs);
  await Promise.all(lanes.map((lane) => limit(playLane, lane)));
  target.runsInParallel = workedSideBySide.filter(Boolean).length >= Math.min(2, lanes.length) && lanes.length > 0;
  return trials;
}
