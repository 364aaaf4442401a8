import { blocked, needsOption, skip, type Violation } from "../core/check.js";
import type { Context, RoleRunner } from "../core/context.js";
import { STEP, type Transport } from "../protocol/ecp.js";
import { Incomplete } from "../system/errors.js";
import { type AgentCase, bytesOf } from "./case/move.js";
import type { AgentCheck } from "./check.js";
import { playHealthyRun } from "./healthy-run.js";
import { ManifestRun } from "./manifest/run.js";
import { nothingPlayedOf } from "./manifest/sample.js";
import { noEvidence, withEvidence } from "./record/evidence.js";
import { type ScriptedCase, scriptOf } from "./script.js";
import { ScriptedRun } from "./scripted.js";
import type { SharedSession } from "./shared-session.js";
import { AgentTarget } from "./target.js";

export function agentRunner(
  allChecks: readonly AgentCheck[],
  context: Context,
): RoleRunner<AgentCase> {
  const { results, settings, budget } = context;
  const target = new AgentTarget(context, allChecks);
  const { checks, triage, player } = target;
  const { transport } = target.facts;
  const facts = { ...target.facts };
  let cases: ScriptedCase[] | undefined;
  const script = () => (cases ??= scriptOf(checks, facts));
  let survivor: SharedSession | undefined;
  const manifest = settings.mode === "replay" ? undefined : settings.manifest;
  context.extras.evidence = {
    ...noEvidence(),
    manifest: manifest ? nothingPlayedOf(manifest) : null,
  };

  const needsStep = (check: AgentCheck) => {
    const testCases = script().filter(({ owners }) => owners.includes(check));
    return testCases.length > 0 ? testCases.every(({ steps }) => steps > 0) : check.method === STEP;
  };

  const block = (some: AgentCheck[], why: string) => {
    for (const check of some) results.explainIfUnexercised(check, blocked(why));
  };

  return {
    async prepare() {
      for (const check of allChecks) {
        if (!checks.includes(check))
          results.setStatus(check, skip(`It applies to ${check.transport ?? ""} only.`));
        else if (settings.maxSteps === 0 && needsStep(check))
          results.setStatus(
            check,
            needsOption("--max-steps", "It needs a step, and --max-steps is 0."),
          );
      }
      for (const warning of manifest?.warnings ?? []) context.warnings.add(warning);
      context.emit({ type: "progress", phase: "starting", detail: "the agent" });
      // What the suite needs next is made ready while the agent starts.
      const isWhole = settings.mode === "suite" && settings.runs !== 0;
      [survivor] = await Promise.all([
        playHealthyRun(target),
        isWhole && import("./generated.js").then(script),
      ]);
      if (target.lost !== undefined) {
        block(checks, target.lost);
        return;
      }
      const hasFailed = (id: string) =>
        checks.some((check) => check.id === id && results.hasFailed(check));
      const agent = {
        ...target.facts,
        isLegacy: target.isLegacy,
        canRestart: target.canRestart,
        hasFailed,
      };
      for (const check of checks) {
        const why = check.exempt?.(agent);
        if (why) results.setStatus(check, typeof why === "string" ? skip(why) : why);
      }
      if (target.unanswered.has(STEP))
        block(checks.filter(needsStep), `It needs ${STEP}, which the agent does not answer.`);
    },

    async runScripted() {
      const scripted = new ScriptedRun(target, script(), survivor);
      // The user's own work comes first: a probe may bring down a server that cannot be restarted.
      if (manifest) await new ManifestRun(manifest, target, scripted.steps).play();
      target.keepsSpare = settings.runs !== 0;
      await scripted.play();
      target.keepsSpare = false;
    },

    async runGenerated() {
      if (settings.runs === 0 || target.lost !== undefined) return;
      const { playGenerated } = await import("./generated.js");
      await playGenerated(target);
    },

    async replay(saved, _transport, id) {
      const own = checks.find((check) => check.id === id);
      if (!own || !fits(saved, transport)) return `it cannot be sent over ${transport}.`;
      if (results.isSkipped(own)) return results.outcome(own).why;
      if (target.lost !== undefined) return undefined;
      const record = await player.playAlone(saved, "long");
      if (!record && !target.canRestart && budget.left >= target.stepsOf(saved.moves))
        throw new Incomplete(target.whyLost);
      if (!record) throw new Incomplete("The cases need more steps than --max-steps allows.");
      context.extras.evidence &&= withEvidence(context.extras.evidence, record.calls);
      const where = ({ at }: Violation) => (saved.moves[at] ?? saved.moves.at(-1))?.where;
      await triage.examine({
        record,
        case: saved,
        transport,
        origin: "replayed",
        fresh: true,
        owners: [own],
        where,
      });
      return undefined;
    },

    close: () => target.close(),
  };
}

function fits({ moves }: AgentCase, transport: Transport): boolean {
  return moves.every((move) =>
    transport === "stdio" ? !move.http && !bytesOf(move).includes("\n") : !move.close,
  );
}
