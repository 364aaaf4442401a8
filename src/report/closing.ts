// The few facts with which a run closes. The page and the JSON have the rest.
import { sum } from "../protocol/lists.js";
import {
  hasToolCalls,
  howToSeeToolCalls,
  manifestLine,
  skipLines,
  takesManifest,
} from "./evidence.js";
import type { CheckResult, Report } from "./schema.js";
import { costLine } from "./summary.js";
import { counted } from "./text.js";

export function closingFacts(report: Report): [name: string, lines: string[]][] {
  const facts = {
    Errors: errorLines(report),
    Played: playedLines(report),
    "Not tested": gapLines(report),
    "Held back": report.held_back ?? [],
    Cost: [costLine(report)],
  };
  return Object.entries(facts).filter(([, lines]) => lines.length > 0);
}

function errorLines({ evidence }: Report): string[] {
  if (!evidence || evidence.steps.errors === 0) return [];
  const { errors, valid } = evidence.steps;
  return [`${errors} of ${counted(valid, "valid step")} got an error reply`];
}

function playedLines({ mode, coverage, seed, evidence }: Report): string[] {
  const lines: string[] = [];
  if (mode === "fuzz") {
    const cases = sum(Object.values(coverage?.cases ?? {}));
    lines.push(`${counted(cases, "generated case")}, with --seed ${seed}`);
  }
  if (evidence?.manifest) lines.push(manifestLine(evidence.manifest));
  return lines;
}

/** What was not tested, as far as the user can change that. */
function gapLines(report: Report): string[] {
  // The owner of a target that hardly works has no use for more tests yet.
  if (report.grade === "none" || report.incomplete !== null) return [];
  const toolCalls = takesManifest(report.mode) ? toolCallGap(report) : [];
  // Only the suite is meant to reach every rule, and every step of a manifest.
  if (report.mode !== "suite") return toolCalls;
  return [...toolCalls, ...manifestGap(report), ...skipLines(checksThatNeedAnOption(report))];
}

function toolCallGap({ evidence }: Report): string[] {
  if (!evidence || evidence.statuses.length === 0 || hasToolCalls(evidence)) return [];
  return [`Tool calls: the agent made none. If it has tools, ${howToSeeToolCalls(evidence)}.`];
}

function manifestGap({ evidence }: Report): string[] {
  const steps = evidence?.manifest?.steps;
  if (!steps || steps.played === steps.of) return [];
  return [
    "The manifest's other steps. A scenario ends at its first failure, and --max-steps caps the run.",
  ];
}

function checksThatNeedAnOption({ checks, evidence }: Report): CheckResult[] {
  const isGiven = (option: string) => option === "--manifest" && Boolean(evidence?.manifest);
  return checks.filter(({ status, option }) => status === "skip" && option && !isGiven(option));
}
