import { randomInt } from "node:crypto";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { ROLES } from "../protocol/ecp.js";
import { preview } from "../protocol/json.js";
import type { Report } from "../report/schema.js";
import { TIERS } from "../report/tiers.js";
import { UsageError } from "../system/errors.js";
import { readManifest } from "../validate/index.js";
import type { RunEvent } from "./context.js";
import { checkTarget, headersOf, isUrl } from "./target-options.js";

/** Each option is the command's flag of the same name. Times are in seconds. */
export interface RunOptions extends Omit<z.input<typeof optionsSchema>, "time"> {
  llmJudge?: boolean;
  keep?: boolean;
  updateBaseline?: boolean;
  debug?: boolean;
  /** How the commands in the report call this tool. */
  command?: string;
  /** Aborting ends the target and resolves to a report that is marked incomplete. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

export interface FuzzOptions extends RunOptions {
  time?: number;
  /** The agent's model and tools are stand-ins. It changes nothing for a runtime, whose agents always are. */
  stubbed?: boolean;
}

const STEPS = { suite: 50, most: 200 };
const NOT_FOR = { agent: ["llmJudge"], runtime: ["manifest", "rateLimit", "idle"] } as const;
const MOST_JOBS = 8;
/** Timers overflow at 2^31 ms, and some waits are a multiple of an option. */
const MOST_SECONDS = 500_000;

const seconds = z
  .number(`a number of seconds above 0, at most ${MOST_SECONDS}`)
  .positive()
  .max(MOST_SECONDS);
const whole = (least: number) => z.int(`a whole number of at least ${least}`).min(least);
const text = z.string("some text").regex(/^[^\0]*[^\0\s][^\0]*$/);
const pairs = z.record(z.string(), z.string("text"), "names with values");

const optionsSchema = z
  .object({
    /** A shell line or an http(s) URL. May be left out with `start`. */
    target: text,
    role: z.enum(ROLES, ROLES.join(" or ")),
    start: text,
    label: text,
    input: z.string("text"),
    manifest: text,
    rateLimit: z.number("a number of requests a second above 0").positive(),
    idle: seconds,
    timeout: seconds,
    runtimeTimeout: seconds,
    maxDuration: seconds,
    maxSteps: whole(0),
    maxFailures: whole(1),
    require: z.enum(TIERS, "core, strict or hardened"),
    only: z.array(text, "a list of patterns"),
    skip: z.array(text, "a list of patterns"),
    headers: pairs,
    /** From a header's name to the environment variable that holds its value. */
    headerEnv: pairs,
    cwd: text,
    env: pairs,
    jobs: whole(1),
    seed: z.int("a whole number"),
    runs: whole(0),
    time: seconds,
    repeat: whole(1),
    /** The folder for reports and saved cases. Without it, nothing is written. */
    out: text,
    jsonOut: text,
    baseline: text,
  })
  .partial();

/** `neededSteps` is for a replay: the default cap is never below what its cases need to be played once. */
export function toSettings(mode: Report["mode"], options: FuzzOptions, neededSteps = 0) {
  checkTypes(options);
  const { role = "agent", start, cwd, runs, time } = options;
  const misplaced = NOT_FOR[role].find((name) => options[name]);
  if (misplaced) throw new UsageError(`${flagOf(misplaced)} is not for --role ${role}`);
  const manifest = options.manifest === undefined ? undefined : readManifest(options.manifest);
  // With --start, a command in the manifest is not what is tested.
  const usual = manifest && (start === undefined || isUrl(manifest.target)) ? manifest.target : "";
  const target = (options.target ?? usual).trim();
  const headers = headersOf(options);
  checkTarget(role, target, start, Object.keys(headers).length > 0);
  if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--cwd: ${cwd} is not a folder`);
  if (mode === "fuzz" && runs === 0) throw new UsageError("--runs: fuzzing needs at least 1");
  const inMs = (value: number | undefined) => (value === undefined ? undefined : value * 1000);
  const isFuzz = mode === "fuzz";
  const stubbed = isFuzz && options.stubbed === true;
  const stepsCostMoney = role === "agent" && mode !== "analyze" && !stubbed;
  const usualCap = mode === "suite" && !manifest ? STEPS.suite : Math.max(STEPS.most, neededSteps);
  return {
    mode,
    role,
    /** Empty only if `start` is set. */
    target,
    start,
    label: options.label,
    input: options.input ?? "hello",
    timeoutMs: (options.timeout ?? 30) * 1000,
    runtimeTimeoutMs: inMs(options.runtimeTimeout),
    /** Infinity for no cap. */
    maxSteps: options.maxSteps ?? (stepsCostMoney ? usualCap : Infinity),
    required: options.require ?? "strict",
    only: options.only ?? [],
    skip: options.skip ?? [],
    headers,
    cwd,
    env: options.env ?? {},
    // One more than there are processors, since every launch also waits.
    jobs: options.jobs ?? Math.min(MOST_JOBS, availableParallelism() + 1),
    seed: options.seed ?? (isFuzz ? randomInt(2 ** 31) : 1),
    /** Undefined leaves it to the role, or to `fuzzMs`. */
    runs,
    fuzzMs: isFuzz ? inMs(time ?? (runs === undefined ? 30 : undefined)) : undefined,
    manifest,
    debug: options.debug ?? false,
    rateLimit: options.rateLimit ?? Infinity,
    idleMs: inMs(options.idle),
    stubbed,
    llmJudge: options.llmJudge ?? false,
    /** Where to keep generated files, if anywhere. */
    keepIn: options.keep && options.out !== undefined ? join(options.out, "kept") : undefined,
  };
}

function checkTypes(options: FuzzOptions): void {
  if (process.platform === "win32")
    throw new UsageError("Windows is not supported; run ecp-conformance under WSL");
  const [issue] = optionsSchema.safeParse(options, { reportInput: true }).error?.issues ?? [];
  if (!issue) return;
  const name = String(issue.path[0]);
  const given = name === "headers" || name === "env" ? "" : `, not ${preview(issue.input)}`;
  throw new UsageError(`${flagOf(name)} needs ${issue.message}${given}`);
}

function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
