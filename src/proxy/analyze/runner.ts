import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { blocked, type Check, skip } from "../../core/check.js";
import type { Context, RoleRunner } from "../../core/context.js";
import { STEP } from "../../protocol/ecp.js";
import { Incomplete } from "../../system/errors.js";
import type { Entry, Heading } from "../recording.js";
import { entriesOf, headingOf } from "./read-recording.js";
import { Remarks } from "./remarks.js";

/** After so many entries, signals and the progress line get a turn. */
const ENTRIES_PER_TURN = 1000;

/** Turns the entries of one recording into records, and has those judged. */
export interface EntryReader {
  read(entry: Entry): Promise<void>;
  finish(): Promise<void>;
}

/** One role's judges, applied to recordings. */
export interface Analysis {
  checks: readonly Check<never>[];
  readerFor(name: string, heading: Heading, remarks: Remarks): EntryReader;
}

/** In place of a target, reads what the proxy recorded, one entry at a time. */
export function analysisRunner(
  files: string[],
  analysis: Analysis,
  context: Context,
): RoleRunner<unknown> {
  const nothing = () => Promise.resolve(undefined);
  const prepare = () => analyze(files, analysis, context);
  return { prepare, runSuite: nothing, fuzz: nothing, replay: nothing, close: nothing };
}

async function analyze(files: string[], analysis: Analysis, context: Context): Promise<void> {
  const { settings, warnings, target } = context;
  if (files.length === 0) throw new Incomplete(`${settings.target} holds no recordings (*.jsonl).`);
  const remarks = new Remarks();
  const targets = new Set<string>();
  for (const [index, file] of files.entries()) {
    const detail = `recording ${index + 1} of ${files.length}`;
    context.emit({ type: "progress", phase: "checking", detail });
    const name = basename(file);
    const heading = headingOf(file);
    if (!heading?.intact) {
      remarks.unjudged(
        name,
        "the recording is incomplete, since the proxy could not write all of it",
      );
    }
    if (!heading) continue;

    const transport = heading[`${settings.role}_transport`];
    target.transport = (target.transport ?? transport) === transport ? transport : "both";
    targets.add(heading.target);
    if (targets.size > 1) {
      warnings.add("The recordings are of more than one target, and are judged together.");
    }
    await readEntries(file, analysis.readerFor(name, heading, remarks), remarks, context.signal);
  }
  for (const line of [...remarks.injectionLines(), ...remarks.lines("note")]) warnings.add(line);
  conclude(analysis.checks, remarks.lines("unjudged"), context);
}

async function readEntries(
  file: string,
  reader: EntryReader,
  remarks: Remarks,
  signal: AbortSignal,
) {
  let entries = 0;
  for (const entry of entriesOf(file, remarks)) {
    if (entry.event === "injected") remarks.countInjection(entry.fault);
    if (entry.event === "refused") {
      remarks.note(basename(file), `the proxy itself refused a request with ${entry.why}`);
    }
    await reader.read(entry);
    if (entries % ENTRIES_PER_TURN === 0) await setImmediate();
    entries++;
    signal.throwIfAborted();
  }
  await reader.finish();
}

/** Explains the checks that were not exercised, and throws if the recordings showed too little. */
function conclude(
  checks: Analysis["checks"],
  unjudged: string[],
  { results, settings }: Context,
): void {
  const exercised = checks.filter((check) => results.outcome(check).exercised > 0);
  for (const check of checks) {
    // A check with a trigger needs traffic that a runtime seldom sends.
    if (unjudged.length > 0 && !check.trigger) {
      results.explainIfUnexercised(
        check,
        blocked("The traffic that could show it could not be judged."),
      );
    }
    results.explainIfUnexercised(
      check,
      skip("Nothing in the recordings put the rule to the test."),
    );
  }
  if (unjudged.length > 0) {
    throw new Incomplete(["Not all of the traffic could be judged.", ...unjudged].join("\n"));
  }
  if (exercised.length === 0) {
    throw new Incomplete("The recordings hold no message that could be judged.");
  }
  if (settings.role === "agent" && !exercised.some(({ method }) => method === STEP)) {
    throw new Incomplete(
      "No step was answered with a result, so the recordings do not show that the agent works.",
    );
  }
}
