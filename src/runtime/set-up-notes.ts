import { preview, shorten } from "../protocol/json.js";
import type { ScenarioPlan } from "./case/plan.js";
import { MANIFEST_FLAWS } from "./case/set-ups.js";
import type { Launch } from "./record/launch.js";

/** What the plan does apart from its steps. */
export function describeSetUp(launch: Launch): string | null {
  const notes = [...notesOnLaunch(launch), ...launch.plan.scenarios.flatMap(notesOnScenario)];
  return notes.length > 0 ? shorten(notes.join("; "), 600) : null;
}

function notesOnLaunch({ plan, budgetMs = 0, wasInterrupted }: Launch): string[] {
  const resets = plan.resets?.map((spec) => spec.fault ?? preview(spec.result ?? true));
  const notes = [
    plan.unreachable &&
      (plan.transport === "http" ? "the URL refuses connections" : "the command does not exist"),
    plan.budget !== undefined && !plan.zeroLimit && `a budget of ${budgetMs / 1000} s`,
    plan.twice && "the same manifest was run once before, with healthy agents",
    plan.targetWords && `the target ends with the words ${preview(plan.targetWords)}`,
    plan.handwritten &&
      "the manifest has plain and block scalars, anchors, CR LF and a byte order mark",
    plan.variable && `${plan.variable} is set in place of its flag`,
    resets && `the first resets meet: ${resets.join(", ")}`,
    plan.zeroLimit && `the ${plan.zeroLimit} is given as 0`,
    plan.replacesShell && "the target begins with exec",
    wasInterrupted &&
      `${plan.interrupt ?? ""} went to the runtime's process group during the step that hangs`,
    plan.requireCapabilities !== undefined &&
      `the manifest sets require_capabilities: ${plan.requireCapabilities}`,
    plan.llmJudge && "llm_judge graders ask a stand-in",
    plan.flaw && `the manifest ${MANIFEST_FLAWS[plan.flaw]}`,
  ];
  return notes.filter((note) => typeof note === "string");
}

function notesOnScenario(
  { initialize, dataset, savedAs = [] }: ScenarioPlan,
  at: number,
): string[] {
  const notes = [];
  if (initialize) {
    notes.push(`agent ${at + 1} at initialize: ${initialize.fault ?? preview(initialize, 120)}`);
  }
  if (dataset) {
    const how = savedAs.length > 0 ? ` (${savedAs.join(", ")})` : "";
    notes.push(`scenario ${at + 1} is a ${dataset} dataset${how}`);
  }
  return notes;
}
