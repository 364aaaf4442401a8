import { setImmediate } from "node:timers/promises";
import { skip, type CheckInfo } from "../../core/check.js";
import type { Context } from "../../core/context.js";
import type { Finding } from "../../core/result-store.js";
import type { RoleRunner } from "../../core/role.js";
import { Incomplete } from "../../system/errors.js";
import type { EntryReader } from "./entry-reader.js";
import { openRecording, type Recording } from "./read-recording.js";
import { Remarks } from "./remarks.js";

/** How many different failures of one check are kept. */
const FAILURES_PER_CHECK = 5;
/** How often signals and the progress line get a turn. */
const ENTRIES_PER_TURN = 1000;

/** One role's judges, applied to recordings. */
export interface Analysis {
  checks: readonly CheckInfo[];
  readerFor(recording: Recording, remarks: Remarks): EntryReader;
}

/** In place of a target, reads what the proxy recorded, one entry at a time. */
export function analysisRunner(files: string[], analysis: Analysis, context: Context): RoleRunner<unknown> {
  const nothing = () => Promise.resolve(undefined);
  const prepare = () => analyze(files, analysis, context);
  return { prepare, runScripted: nothing, runGenerated: nothing, replay: nothing, close: nothing };
}

async function analyze(files: string[], analysis: Analysis, context: Context): Promise<void> {
  const { results, signal, settings, warnings, target } = context;
  const remarks = new Remarks();
  const targets = new Set<string>();
  let entries = 0;
  for (const [index, file] of files.entries()) {
    context.emit({ type: "progress", phase: "checking", detail: `recording ${index + 1} of ${files.length}` });
    const recording = openRecording(file, remarks);
    if (!recording) continue;
    const transport = recording.heading[`${settings.role}_transport`];
    target.transport = (target.transport ?? transport) === transport ? transport : "both";
    if (targets.size < 2) targets.add(recording.heading.target);
    const reader = analysis.readerFor(recording, remarks);
    for (const entry of recording.entries) {
      if (entry.event === "injected") remarks.noteInjected(entry.fault);
      reader.read(entry);
      if (++entries % ENTRIES_PER_TURN === 0) await setImmediate();
      signal.throwIfAborted();
    }
    reader.finish();
  }

  if (targets.size > 1) warnings.add("The recordings are of more than one target, and are judged together.");
  for (const warning of remarks.warnings) warnings.add(warning);
  const unexercised = analysis.checks.filter((check) => results.outcome(check).status === "blocked");
  for (const check of unexercised)
    results.setStatus(check, skip("Nothing in the recordings put the rule to the test."));
  if (remarks.whyIncomplete !== undefined) throw new Incomplete(remarks.whyIncomplete);
  if (files.length === 0) throw new Incomplete(`${settings.target} holds no recordings (*.jsonl).`);
  if (!analysis.checks.some((check) => results.exercised(check) > 0) && !results.hasFailures)
    throw new Incomplete("The recordings hold no message that could be judged.");
}

/** Nothing can be rerun here, so a violation stands as it was recorded. `describe` is called only for a new one. */
export function report(
  found: Pick<Finding, "owner" | "rule" | "violation">,
  describe: () => Omit<Finding, "owner" | "rule" | "violation" | "shown" | "seen">,
  { results, emit }: Context,
): void {
  const { owner, rule, violation } = found;
  const known = results.findingsOf(owner);
  const isKnown = known.some(
    (other) =>
      other.rule === rule && other.violation.cause === violation.cause && other.violation.detail === violation.detail,
  );
  if (isKnown || known.length >= FAILURES_PER_CHECK) return;
  results.fail({ owner, rule, violation, shown: "unconfirmed", seen: { times: 1, of: 1 }, ...describe() });
  const { expected, actual, cause } = violation;
  if (results.isSelected(owner)) emit({ type: "failure", id: owner.id, tier: owner.tier, expected, actual, cause });
}
