import pLimit from "p-limit";
import { INITIALIZE } from "../../protocol/rpc.js";
import { type AgentTrial, Company } from "./company.js";
import type { ScriptedTurn } from "./script.js";
import type { AgentTarget } from "./target.js";

/**
 * Plays ahead, side by side, the cases that each need a new process. A case with no initialize shares its process with
 * one that has. Left out of the result is whatever met an agent that cannot run beside another.
 */
export async function playFirstCases(
  turns: ScriptedTurn[],
  target: AgentTarget,
): Promise<Map<ScriptedTurn, AgentTrial>> {
  const initializing = turns.filter(({ methods }) => methods.has(INITIALIZE));
  const opening = turns.filter((turn) => !initializing.includes(turn));
  const lanes = Array.from({ length: Math.max(initializing.length, opening.length) }, (_, index) =>
    [opening[index], initializing.at(-1 - index)].filter((turn) => turn !== undefined),
  );
  const trials = new Map<ScriptedTurn, AgentTrial>();
  const workedInCompany: boolean[] = [];
  const playLane = async (lane: ScriptedTurn[]) => {
    const company = new Company(await target.open({ alongside: true }), target, "scripted", "steady");
    const { session } = company;
    for (const turn of lane) {
      if (session.isOver || !target.pay(turn.moves)) break;
      await company.play(turn);
      await session.roundOff("steady");
      if (turn === lane.at(-1)) await session.drain();
      const trial = company.takeTrial();
      // Whatever goes wrong here may come from a port or a lock that another process holds, so it is played again alone.
      if (session.hasSpoken) trials.set(turn, { ...trial, fresh: false });
      else target.stepsLeft += turn.steps;
    }
    workedInCompany.push(session.conversation.history.isInitialized);
    target.release(session);
  };
  const limit = pLimit(target.context.settings.jobs);
  await Promise.all(lanes.map((lane) => limit(playLane, lane)));
  target.runsInParallel = workedInCompany.filter(Boolean).length >= Math.min(2, lanes.length) && lanes.length > 0;
  return trials;
}
