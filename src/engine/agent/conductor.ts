import { agentChecks } from "../../../suites/agent/index.js";
import { type AgentCase, bytesOf } from "../../protocol/agent/move.js";
import { STEP } from "../../protocol/rpc.js";
import type { Transport } from "../../protocol/tiers.js";
import type { Conductor, Context } from "../context.js";
import { Incomplete } from "../../errors.js";
import { Examiner } from "../examiner.js";
import type { AgentCheck } from "./agent-check.js";
import type { Company } from "./company.js";
import { playControl, whyLost } from "./control.js";
import { scriptOf } from "./script.js";
import { ScriptedRun } from "./scripted.js";
import { agentSubject } from "./subject.js";
import { AgentTarget } from "./target.js";

export function conductAgent(context: Context): Conductor<AgentCase> {
  const { ledger, settings } = context;
  const target = new AgentTarget(context);
  const { transport } = target.facts;
  const checks = agentChecks.filter((check) => (check.transport ?? transport) === transport);
  const subject = agentSubject(checks, target);
  const examiner = new Examiner(subject, context);
  const script = scriptOf(checks, target.facts);
  let survivor: Company | undefined;

  const needsStep = (check: AgentCheck) => {
    const turns = script.filter(({ own }) => own === check);
    return turns.length > 0 ? turns.every(({ steps }) => steps > 0) : check.method === STEP;
  };

  const blockTheRest = (why: string) => {
    for (const check of checks) ledger.explainIfUnexercised(check, "blocked", why);
  };

  return {
    async prepare() {
      for (const check of agentChecks) {
        if (!checks.includes(check)) ledger.rule(check, "skip", `It applies to ${check.transport ?? ""} only.`);
        else if (settings.maxSteps === 0 && needsStep(check))
          ledger.rule(check, "skip", "It needs a step, and --max-steps is 0.");
      }
      context.emit({ type: "progress", phase: "starting", detail: "the agent" });
      survivor = await playControl(target, examiner);
      if (target.lost !== undefined) {
        blockTheRest(target.lost);
        return;
      }
      for (const check of checks) {
        const why = check.exempt?.({ ...target.facts, isLegacy: target.isLegacy, canRestart: target.canRestart });
        if (why) ledger.rule(check, "skip", why);
      }
      if (target.unanswered.has(STEP)) {
        for (const check of checks.filter(needsStep))
          ledger.explainIfUnexercised(check, "blocked", `It needs ${STEP}, which the agent does not answer.`);
      }
    },

    runScripted: () => new ScriptedRun(target, examiner, survivor).play(script),

    async runGenerated() {
      if (settings.runs === 0 || target.lost !== undefined) return;
      const { playGenerated } = await import("./generated.js");
      await playGenerated(checks, target, examiner);
    },

    async replay(saved, _transport, id) {
      const own = checks.find((check) => check.id === id);
      if (!own || !fits(saved, transport)) return `it cannot be sent over ${transport}.`;
      if (ledger.isSkipped(own)) return ledger.outcome(own).why;
      if (target.lost !== undefined) return undefined;
      const seen = await subject.playAlone(saved, "patient");
      if (!seen)
        throw new Incomplete(
          target.canRestart || target.stepsLeft < target.stepsOf(saved.moves)
            ? "The cases need more steps than --max-steps allows."
            : whyLost(target),
        );
      await examiner.examine({ seen, case: saved, transport, origin: "replayed", fresh: true, own });
      return undefined;
    },

    close: () => target.close(),
  };
}

function fits({ moves }: AgentCase, transport: Transport): boolean {
  return moves.every((move) => (transport === "stdio" ? !move.http && !bytesOf(move).includes("\n") : !move.close));
}
