// Checks how a run's options go together, and fills in their defaults.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Report } from "../report/schema.js";
import { UsageError } from "../system/errors.js";
import { readManifest } from "../validate/index.js";
import { flagOf } from "./option-schema.js";
import type { FuzzOptions } from "./options.js";
import { toTargetSettings } from "./target-settings.js";

/** The default caps on an agent's steps. */
const MAX_STEPS = { plainSuite: 100, otherwise: 200 };
const FUZZ_SECONDS = 30;
const MOST_JOBS = 8;

/** The options that each role refuses. */
export const NOT_FOR = {
  agent: ["llmJudge", "auditGlob"],
  runtime: ["manifest", "rateLimit", "idle"],
} as const;

/** `neededSteps` is for a replay: the default cap is never below what its cases need to be played once. */
export function toSettings(mode: Report["mode"], options: FuzzOptions, neededSteps = 0) {
  const { role = "agent", runs, time } = options;
  const misplaced = NOT_FOR[role].find((name) => options[name]);
  if (misplaced) throw new UsageError(`${flagOf(misplaced)} is not for --role ${role}`);
  const manifest = options.manifest === undefined ? undefined : readManifest(options.manifest);
  const targetSettings = toTargetSettings(options, manifest?.target);
  if (mode === "fuzz" && runs === 0) throw new UsageError("--runs: fuzzing needs at least 1");
  const isFuzz = mode === "fuzz";
  const stubbed = isFuzz && options.stubbed === true;
  const stepsCostMoney = role === "agent" && mode !== "analyze" && !stubbed;
  const isPlainSuite = mode === "suite" && !manifest;
  const usualCap = isPlainSuite ? MAX_STEPS.plainSuite : Math.max(MAX_STEPS.otherwise, neededSteps);
  const usualFuzzSeconds = runs === undefined ? FUZZ_SECONDS : undefined;
  return {
    ...targetSettings,
    mode,
    label: options.label,
    runtimeTimeoutMs: inMs(options.runtimeTimeout),
    /** Infinity for no cap. */
    maxSteps: options.maxSteps ?? (stepsCostMoney ? usualCap : Infinity),
    only: options.only ?? [],
    skip: options.skip ?? [],
    jobs: options.jobs ?? usualJobs(role === "agent" && mode === "suite"),
    seed: options.seed ?? (isFuzz ? randomInt(2 ** 31) : 1),
    /** Undefined leaves it to the role, or to `fuzzMs`. */
    runs,
    fuzzMs: isFuzz ? inMs(time ?? usualFuzzSeconds) : undefined,
    manifest,
    debug: options.debug ?? false,
    idleMs: inMs(options.idle),
    stubbed,
    repeat: options.repeat ?? 1,
    llmJudge: options.llmJudge ?? false,
    auditGlob: options.auditGlob,
    /** Where to keep generated files, if anywhere. */
    keepIn: options.keep && options.out !== undefined ? join(options.out, "kept") : undefined,
  };
}

/** An agent in the suite mostly waits for its model. Other targets compute, and wait only a little. */
function usualJobs(mostlyWaits: boolean): number {
  return mostlyWaits ? MOST_JOBS : Math.min(MOST_JOBS, availableParallelism() + 1);
}

function inMs(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : seconds * 1000;
}
