import type { Context, RoleRunner } from "../core/context.js";
import { BatchRunner } from "./batch-runner.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { noteFaults } from "./fault-table.js";
import { runGenerated } from "./generated.js";
import { playHealthyRun } from "./healthy-run.js";
import { Launcher } from "./launch/launcher.js";
import { whyUnplayable } from "./playable.js";
import { runScripted } from "./scripted.js";

export function runtimeRunner(checks: readonly RuntimeCheck[], context: Context): RoleRunner<Plan> {
  const launcher = new Launcher(context);
  const batchRunner = new BatchRunner(checks, launcher, context);
  const { examiner } = batchRunner;

  return {
    async prepare() {
      context.emit({ type: "progress", phase: "starting", detail: "a healthy run" });
      await examiner.examineAlone(await playHealthyRun(launcher, context), "healthy");
    },
    async runSuite() {
      await runScripted(context, batchRunner);
      await runGenerated(context, batchRunner);
    },
    fuzz: () => runGenerated(context, batchRunner),
    async replay(plan, _, id) {
      const whyNot = whyUnplayable(plan, launcher.traits, context.settings);
      if (whyNot) return whyNot.why;
      const record = await examiner.player.play(plan, "long");
      if (typeof record === "string") return "--max-steps leaves no room for it.";
      noteFaults(record, context, checks);
      const owners = checks.filter((check) => check.id === id);
      await examiner.examineAlone(record, "replayed", owners);
      return undefined;
    },
    close: () => launcher.close(),
  };
}
