import pLimit from "p-limit";
import { INITIALIZE, parseVersion } from "../protocol/ecp.js";
import { paramsOf, readMessage } from "./record/message.js";
import type { ScriptedCase } from "./script.js";
import { type AgentTrial, SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";

/** Whether the case is meant to leave the agent initialized. An offer of another major version is usually refused. */
const initializes = ({ moves }: ScriptedCase) =>
  moves
    .flatMap((move) => readMessage(move, "stdio").items)
    .some(
      (item) =>
        item.method === INITIALIZE &&
        (parseVersion(paramsOf(item).protocol_version)?.major ?? 1) === 1,
    );

/**
 * Plays ahead, side by side, the cases that each need a new process. A case that does not initialize the agent shares
 * its process with one that does. A process that is then ready takes a case that needs an agent with no steps behind it.
 * Left out of the result is whatever has to be played again on a process of its own.
 */
export async function playFirstCases(
  testCases: ScriptedCase[],
  target: AgentTarget,
  pay: (testCase: ScriptedCase) => boolean,
): Promise<Map<ScriptedCase, AgentTrial>> {
  const bare = testCases.filter(({ isBare }) => isBare);
  const [initializing, opening] = [
    bare.filter(initializes),
    bare.filter((testCase) => !initializes(testCase)),
  ];
  const { budget } = target.context;
  // Played ahead, they could take the steps of a lower tier.
  const needingFresh =
    budget.left < budget.promised ? [] : testCases.filter(({ isFresh }) => isFresh);
  const groups = Array.from({ length: Math.max(initializing.length, opening.length) }, (_, index) =>
    [opening[index], initializing.at(-1 - index)].filter((testCase) => testCase !== undefined),
  );
  const trials = new Map<ScriptedCase, AgentTrial>();
  const workedSideBySide: boolean[] = [];
  const playGroup = async (group: ScriptedCase[]) => {
    const shared = new SharedSession(
      await target.open({ alongside: true }),
      target,
      "scripted",
      "normal",
    );
    const { session } = shared;
    for (const testCase of group) {
      const before = session.conversation.history;
      if (session.isOver || (testCase.isBare && before.isInitialized) || !pay(testCase)) break;
      await shared.play(testCase);
      await session.sendSentinel("normal");
      const { isReady, isInitialized, steps } = session.conversation.history;
      if (isReady && steps === 0 && group.length === 1 && shared.isOpen)
        group.push(...needingFresh.splice(0, 1));
      if (testCase === group.at(-1)) await session.drain();
      const trial = shared.takeTrial();
      // An agent may refuse any second initialize, and may be silent because another process holds a port or a lock.
      const isConclusive = session.hasSpoken && (before.initializes === 0 || isInitialized);
      if (isConclusive) trials.set(testCase, { ...trial, fresh: false });
    }
    workedSideBySide.push(session.conversation.history.isInitialized);
    target.release(session);
  };
  const limit = pLimit(target.context.settings.jobs);
  await Promise.all(groups.map((group) => limit(playGroup, group)));
  target.runsInParallel =
    workedSideBySide.filter(Boolean).length >= Math.min(2, groups.length) && groups.length > 0;
  if (target.keepsSpare) target.startSpare();
  return trials;
}
