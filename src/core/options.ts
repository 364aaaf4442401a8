import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type * as z from "zod";
import type { Report } from "../report/schema.js";
import { UsageError } from "../system/errors.js";
import { readManifest } from "../validate/index.js";
import type { RunEvent } from "./context.js";
import {
  type ANALYZE_OPTIONS,
  flagOf,
  type FUZZ_ONLY,
  type optionsSchema,
} from "./option-schema.js";
import { toTargetSettings } from "./target-settings.js";

/** Each option is the command's flag of the same name. Times are in seconds. */
export interface FuzzOptions extends z.input<typeof optionsSchema> {
  /** How the commands in the report call this tool. */
  command?: string;
  /** Aborting ends the target and resolves to a report that is marked incomplete. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

export type RunOptions = Omit<FuzzOptions, (typeof FUZZ_ONLY)[number]>;
export type AnalyzeOptions = Pick<RunOptions, (typeof ANALYZE_OPTIONS)[number]>;

const STEPS = { suite: 100, most: 200 };
export const NOT_FOR = {
  agent: ["llmJudge", "auditGlob"],
  runtime: ["manifest", "rateLimit", "idle"],
} as const;
const MOST_JOBS = 8;

/** `neededSteps` is for a replay: the default cap is never below what its cases need to be played once. */
export function toSettings(mode: Report["mode"], options: FuzzOptions, neededSteps = 0) {
  const { role = "agent", runs, time } = options;
  const misplaced = NOT_FOR[role].find((name) => options[name]);
  if (misplaced) throw new UsageError(`${flagOf(misplaced)} is not for --role ${role}`);
  const manifest = options.manifest === undefined ? undefined : readManifest(options.manifest);
  const targetSettings = toTargetSettings(options, manifest?.target);
  if (mode === "fuzz" && runs === 0) throw new UsageError("--runs: fuzzing needs at least 1");
  const inMs = (value: number | undefined) => (value === undefined ? undefined : value * 1000);
  const isFuzz = mode === "fuzz";
  const stubbed = isFuzz && options.stubbed === true;
  const stepsCostMoney = role === "agent" && mode !== "analyze" && !stubbed;
  const usualCap = mode === "suite" && !manifest ? STEPS.suite : Math.max(STEPS.most, neededSteps);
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
    fuzzMs: isFuzz ? inMs(time ?? (runs === undefined ? 30 : undefined)) : undefined,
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
