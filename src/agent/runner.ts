import { blocked, needsOption, skip, type Violation } from "../core/check.js";
import type { Context, RoleRunner } from "../core/context.js";
import { STEP, type Transport } from "../protocol/ecp.js";
import { Incomplete } from "../system/errors.js";
import { type AgentCase, bytesOf } from "./case/move.js";
import type { AgentCheck } from "./check.js";
import { AgentExaminer } from "./examiner.js";
import { playHealthyRun } from "./healthy-run.js";
import { ManifestRun } from "./manifest/run.js";
import { nothingPlayedOf } from "./manifest/sample.js";
import { playQueue, type Workers } from "./queue.js";
import { noEvidence } from "./record/evidence.js";
import { type ScriptedCase, scriptOf } from "./script.js";
import { ScriptedRun } from "./scripted.js";
import { AgentTarget } from "./target.js";
import { Worker } from "./worker.js";

export class AgentRunner implements RoleRunner<AgentCase> {
  private readonly target: AgentTarget;
  private readonly workers: Workers;
  private cases: ScriptedCase[] | undefined;

  constructor(
    private readonly allChecks: readonly AgentCheck[],
    private readonly context: Context,
  ) {
    const target = new AgentTarget(context, allChecks);
    const examiner = new AgentExaminer(target);
    this.target = target;
    this.workers = { target, examiner, first: new Worker(target, examiner) };
  }

  async prepare(): Promise<void> {
    const { context, target } = this;
    const { settings, extras, warnings, emit } = context;
    const manifest = settings.mode === "replay" ? undefined : settings.manifest;
    extras.evidence = { ...noEvidence(), manifest: manifest ? nothingPlayedOf(manifest) : null };
    for (const warning of manifest?.warnings ?? []) warnings.add(warning);
    this.skipWhatCannotApply();

    emit({ type: "progress", phase: "starting", detail: "the agent" });
    // What the suite needs next is made ready while the agent starts.
    const isWhole = settings.mode === "suite" && settings.runs !== 0;
    const ready = isWhole && import("./generated.js").then(() => this.script());
    await Promise.all([playHealthyRun(this.workers), ready]);
    if (target.lost !== undefined) {
      this.block(target.checks, target.lost);
      return;
    }
    this.skipExempt();
    if (target.unanswered.has(STEP)) {
      const needingStep = target.checks.filter((check) => this.needsStep(check));
      this.block(needingStep, `It needs ${STEP}, which the agent does not answer.`);
    }
  }

  async runSuite(): Promise<void> {
    const { workers, target } = this;
    const { settings, warnings } = this.context;
    const scripted = new ScriptedRun(workers, this.script());
    const tasks = scripted.tasks();
    // The user's own work comes first: a probe may bring down a server that cannot be restarted.
    if (settings.manifest) tasks.unshift(...new ManifestRun(settings.manifest, workers).tasks());
    const hasGenerated = settings.runs !== 0 && target.lost === undefined;
    if (hasGenerated) tasks.push((await import("./generated.js")).generatedTask(workers));

    await playQueue(tasks, workers);
    await scripted.playVoidCases();
    if (hasGenerated && target.lost !== undefined) {
      warnings.add(`The generated cases were cut short. ${target.lost}`);
    }
    await workers.examiner.lookForCasesOfErrors();
    workers.examiner.errors.refuseIfTooMany();
  }

  async fuzz(): Promise<void> {
    if (this.target.lost !== undefined) return;
    const { Fuzzing } = await import("./fuzzing.js");
    await new Fuzzing(this.workers).run();
    this.workers.examiner.errors.refuseIfTooMany();
  }

  async replay(saved: AgentCase, _transport: Transport, id: string | undefined) {
    const { target } = this;
    const { examiner } = this.workers;
    const { results } = this.context;
    const { transport } = target.facts;
    const owners = target.checks.filter((check) => check.id === id);
    const isForOtherTransport = id !== undefined && owners.length === 0;
    if (isForOtherTransport || !fits(saved, transport)) {
      return `it cannot be sent over ${transport}.`;
    }
    const skipped = owners.find((check) => results.isSkipped(check));
    if (skipped) return results.outcome(skipped).why;
    if (target.lost !== undefined) return undefined;

    const record = await examiner.player.play(saved, "long");
    if (record === "gone") throw new Incomplete(target.whyLost);
    if (record === "no-room") {
      throw new Incomplete("The cases need more steps than --max-steps allows.");
    }
    await examiner.examine({
      record,
      newCalls: record.calls,
      case: saved,
      transport,
      origin: "replayed",
      fresh: true,
      wait: "long",
      owners,
      where: ({ at }: Violation) => (saved.moves[at] ?? saved.moves.at(-1))?.where,
    });
    return undefined;
  }

  close(): Promise<void> {
    return this.target.copies.close();
  }

  private script(): ScriptedCase[] {
    const { transport, input, idleMs, isPaced } = this.target.facts;
    this.cases ??= scriptOf(this.target.checks, { transport, input, idleMs, isPaced });
    return this.cases;
  }

  private needsStep(check: AgentCheck): boolean {
    const own = this.script().filter(({ owners }) => owners.includes(check));
    return own.length > 0 ? own.every(({ steps }) => steps > 0) : check.method === STEP;
  }

  private skipWhatCannotApply(): void {
    const { results, settings } = this.context;
    for (const check of this.allChecks) {
      if (!this.target.checks.includes(check)) {
        results.setStatus(check, skip(`It applies to ${check.transport ?? ""} only.`));
      } else if (settings.maxSteps === 0 && this.needsStep(check)) {
        results.setStatus(
          check,
          needsOption("--max-steps", "It needs a step, and --max-steps is 0."),
        );
      }
    }
  }

  private skipExempt(): void {
    const { checks, facts, isLegacy, canRestart } = this.target;
    const { results } = this.context;
    const hasFailed = (id: string) =>
      checks.some((check) => check.id === id && results.hasFailed(check));
    for (const check of checks) {
      const why = check.exempt?.({ ...facts, isLegacy, canRestart, hasFailed });
      if (why) results.setStatus(check, typeof why === "string" ? skip(why) : why);
    }
  }

  private block(checks: AgentCheck[], why: string): void {
    for (const check of checks) this.context.results.explainIfUnexercised(check, blocked(why));
  }
}

function fits({ moves }: AgentCase, transport: Transport): boolean {
  return moves.every((move) =>
    transport === "stdio" ? !move.http && !bytesOf(move).includes("\n") : !move.close,
  );
}
