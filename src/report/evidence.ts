import type { Report } from "./schema.js";
import { counted } from "./summary.js";

type Evidence = NonNullable<Report["evidence"]>;
type Fact = [name: string, value: string];

/** What the verdict rests on, and the figures that were measured beside it. */
export function evidenceOf({ evidence, overhead, mode }: Report): Fact[] {
  const facts: Fact[] = [];
  if (evidence && (evidence.steps.valid > 0 || evidence.manifest)) {
    facts.push(["Steps", stepsLine(evidence, mode)], ["Seen", seenLine(evidence, mode)]);
  }
  if (overhead) facts.push(["Overhead", overheadLine(overhead)]);
  return facts;
}

export function overheadLine({ launch_ms, step_ms }: NonNullable<Report["overhead"]>): string {
  return `${Math.round(launch_ms)} ms a launch, ${Number(step_ms.toFixed(2))} ms a step`;
}

const takesManifest = (mode: Report["mode"]) => mode === "suite" || mode === "fuzz";

function stepsLine({ steps, manifest }: Evidence, mode: Report["mode"]): string {
  const errors = `${steps.errors} of ${counted(steps.valid, "valid step")} drew an error reply`;
  if (!manifest) return takesManifest(mode) ? `${errors}; no manifest was played` : errors;
  const scenarios = `${manifest.scenarios.played} of ${counted(manifest.scenarios.of, "scenario")}`;
  const played = `${manifest.steps.played} of ${counted(manifest.steps.of, "step")}`;
  return `${errors}; played ${scenarios} and ${played} of ${manifest.file}`;
}

function seenLine({ members, statuses, tools, manifest }: Evidence, mode: Report["mode"]): string {
  const lists = Object.entries({ statuses, members, tools }).filter(([, names]) => names.length > 0);
  const seen = lists.map(([what, names]) => `${what}: ${names.join(", ")}`);
  if (members.includes("tool_calls") || tools.length > 0) return seen.join("; ");
  const none = [...seen, "no tool call"].join("; ");
  if (!takesManifest(mode)) return none;
  return `${none}. To test tool calls, ${manifest ? "add a scenario that makes one" : "give --manifest FILE"}.`;
}
