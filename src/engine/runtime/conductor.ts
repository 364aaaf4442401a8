import { HTTP_CONTROL } from "../../../suites/runtime/cases.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { shrinkPlan } from "../../fuzz/runtime/shrink.js";
import type { Plan } from "../../protocol/runtime/plan.js";
import { type Seen, stepsOf, wasSent } from "../../protocol/runtime/seen.js";
import type { Conductor, Context, Pace } from "../context.js";
import { Examiner } from "../examiner.js";
import { runControl } from "./control.js";
import { runGenerated } from "./generated.js";
import { Launcher } from "./launcher.js";
import { PackPlayer } from "./pack-player.js";
import { NO_BUDGET, noteFaults, runScripted } from "./scripted.js";
import { viewOf } from "./view.js";

export function conductRuntime(context: Context): Conductor<Plan> {
  const launcher = new Launcher(context);
  const playAlone = (plan: Plan, pace: Pace) => launcher.play(() => plan, { pace, urgent: true });
  const examiner = new Examiner({ checks: runtimeChecks, playAlone, shrink: shrinkPlan, view: viewOf }, context);
  const player = new PackPlayer(launcher, examiner, context.ledger);

  const examineControl = (seen: Seen) =>
    examiner.examine({ seen, case: seen.plan, transport: seen.plan.transport, origin: "control", fresh: true });

  async function tryHttp(): Promise<boolean> {
    const seen = await playAlone(HTTP_CONTROL, "patient");
    // With no steps to spare for the control, the cases must speak for themselves.
    if (!seen) return true;
    await examineControl(seen);
    return !seen.aborted && stepsOf(seen).every((step) => wasSent(step) && (step.reason ?? "ok") === "ok");
  }
  let httpVerdict: Promise<boolean> | undefined;
  const speaksHttp = () => (httpVerdict ??= tryHttp());

  return {
    async prepare() {
      context.emit({ type: "progress", phase: "starting", detail: "a healthy control run" });
      await examineControl(await runControl(launcher, context));
    },
    runScripted: () => runScripted(context, launcher, player, speaksHttp),
    runGenerated: () => runGenerated(context, launcher, player, speaksHttp),
    async replay(plan, _, id) {
      if (plan.budget !== undefined && !launcher.traits.takesBudget) return NO_BUDGET;
      const seen = await playAlone(plan, "patient");
      if (!seen) return "--max-steps leaves no room for it.";
      noteFaults(seen, context);
      const own = runtimeChecks.find((check) => check.id === id);
      await examiner.examine({ seen, case: plan, transport: plan.transport, origin: "replayed", fresh: true, own });
      return undefined;
    },
    close: () => launcher.close(),
  };
}
