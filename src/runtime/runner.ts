import type { Context, RoleRunner } from "../core/context.js";
import { Triage } from "../core/triage.js";
import { BatchRunner } from "./batch-runner.js";
import { HEALTHY_HTTP_RUN } from "./case/builders.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { noteFaults } from "./fault-table.js";
import { runGenerated } from "./generated.js";
import { playHealthyRun } from "./healthy-run.js";
import { Launcher } from "./launch/launcher.js";
import { whyUnplayable } from "./playable.js";
import { type RuntimeRecord, stepsOf, wasSent } from "./record/record.js";
import { runtimePlayer } from "./reproducer.js";
import { runScripted } from "./scripted.js";
import { viewOf } from "./view.js";

export function runtimeRunner(checks: readonly RuntimeCheck[], context: Context): RoleRunner<Plan> {
  const launcher = new Launcher(context);
  const player = runtimePlayer((plan, wait) => batchRunner.playAlone(plan, wait));
  const triage = new Triage({ checks, view: viewOf, player }, context);
  const batchRunner: BatchRunner = new BatchRunner(checks, launcher, triage);

  const examineHealthy = (record: RuntimeRecord) =>
    triage.examine({ record, case: record.plan, transport: record.plan.transport, origin: "healthy", fresh: true });

  async function tryHttp(): Promise<boolean> {
    const timeoutMs = launcher.ampleTimeoutMs;
    const record = await launcher.play(() => HEALTHY_HTTP_RUN, { wait: "long", urgent: true, timeoutMs });
    // With no steps to spare for the healthy run, the cases must speak for themselves.
    if (!record) return true;
    await examineHealthy(record);
    return !record.aborted && stepsOf(record).every((step) => wasSent(step) && (step.reason ?? "ok") === "ok");
  }
  let httpVerdict: Promise<boolean> | undefined;
  const speaksHttp = () => (httpVerdict ??= tryHttp());

  return {
    async prepare() {
      context.emit({ type: "progress", phase: "starting", detail: "a healthy run" });
      await examineHealthy(await playHealthyRun(launcher, context));
    },
    runScripted: () => runScripted(context, batchRunner, speaksHttp),
    runGenerated: () => runGenerated(context, batchRunner, speaksHttp),
    async replay(plan, _, id) {
      const whyNot = whyUnplayable(plan, launcher.traits, context.settings);
      if (whyNot) return whyNot.why;
      const record = await batchRunner.playAlone(plan, "long");
      if (!record) return "--max-steps leaves no room for it.";
      noteFaults(record, context, checks);
      const owners = checks.filter((check) => check.id === id);
      await triage.examine({ record, case: plan, transport: plan.transport, origin: "replayed", fresh: true, owners });
      return undefined;
    },
    close: () => launcher.close(),
  };
}
