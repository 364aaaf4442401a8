// The options of a run, and the values that each takes. Each message completes "--flag needs …".
import * as z from "zod";
import { ROLES } from "../protocol/ecp.js";
import type { Report } from "../report/schema.js";
import { TIERS } from "../report/tiers.js";
import { UsageError } from "../system/errors.js";
import { checkArgument, checkOptionNames } from "./arguments.js";

/** Timers overflow at 2^31 ms, and some waits are a multiple of an option. */
const MOST_SECONDS = 500_000;

const seconds = z
  .number(`a number of seconds above 0, at most ${MOST_SECONDS}`)
  .positive()
  .max(MOST_SECONDS);
const wholeNumberFrom = (least: number) => z.int(`a whole number of at least ${least}`).min(least);
const pairs = z.record(z.string(), z.string("text"), "names with values");
const onOrOff = z.boolean("true or false");

/** Not blank, and without the NUL that no path or command can hold. */
export const someText = z.string("some text").regex(/^[^\0]*[^\0\s][^\0]*$/);
export const roleSchema = z.enum(ROLES, ROLES.join(" or "));
export const signalSchema = z.instanceof(AbortSignal, { error: "an AbortSignal" });

/** Each option is the flag of the same name, but `headers` is --header. Times are in seconds. */
export const optionsSchema = z
  .object({
    /** A shell line or an http(s) URL. May be left out with `start`. */
    target: someText,
    role: roleSchema,
    start: someText,
    label: someText,
    input: z.string("text"),
    manifest: someText,
    llmJudge: onOrOff,
    /** Where a runtime that names the file itself writes its audit record. */
    auditGlob: someText,
    rateLimit: z.number("a number of requests a second above 0").positive(),
    idle: seconds,
    timeout: seconds,
    runtimeTimeout: seconds,
    maxDuration: seconds,
    maxSteps: wholeNumberFrom(0),
    maxFailures: wholeNumberFrom(1),
    require: z.enum(TIERS, "core, strict or hardened"),
    only: z.array(someText, "a list of patterns"),
    skip: z.array(someText, "a list of patterns"),
    headers: pairs,
    /** From a header's name to the environment variable that holds its value. */
    headerEnv: pairs,
    cwd: someText,
    env: pairs,
    jobs: wholeNumberFrom(1),
    seed: z.int("a whole number"),
    runs: wholeNumberFrom(0),
    time: seconds,
    /** The agent's model and tools are stand-ins. A runtime's agents always are. */
    stubbed: onOrOff,
    repeat: wholeNumberFrom(1),
    /** The folder for reports and saved cases. Without it, nothing is written. */
    out: someText,
    jsonOut: someText,
    keep: onOrOff,
    baseline: someText,
    updateBaseline: onOrOff,
    debug: onOrOff,
    /** `onEvent` also gets a `traffic` event for every message. */
    verbose: onOrOff,
  })
  .partial();

/** The options that only a program can give. */
const programOptionsSchema = z
  .object({
    command: someText,
    signal: signalSchema,
    onEvent: z.custom((value) => typeof value === "function", "a function"),
  })
  .partial();

const ALL_OPTIONS = Object.keys({ ...optionsSchema.shape, ...programOptionsSchema.shape });
export const FUZZ_ONLY = ["time", "stubbed"] as const;
export const ANALYZE_OPTIONS = [
  "role",
  "require",
  "only",
  "skip",
  "baseline",
  "updateBaseline",
  "maxFailures",
  "label",
  "out",
  "jsonOut",
  "debug",
  "command",
  "signal",
  "onEvent",
] as const;

/** The names of the options that this kind of run takes. */
export function optionNamesOf(mode: Report["mode"]): string[] {
  if (mode === "fuzz") return ALL_OPTIONS;
  if (mode === "analyze") return [...ANALYZE_OPTIONS];
  return ALL_OPTIONS.filter((name) => !FUZZ_ONLY.some((fuzzOnly) => fuzzOnly === name));
}

/** Throws a UsageError for an option that this kind of run does not take, or for a wrong value. */
export function checkOptions(mode: Report["mode"], options: object): void {
  checkOptionNames(mode === "suite" ? "run" : mode, optionNamesOf(mode), options);
  checkOptionValues(options);
}

/** Looks only at the options that it knows. */
export function checkOptionValues(options: object): void {
  const given = new Map<string, unknown>(Object.entries(options));
  for (const [name, schema] of Object.entries(optionsSchema.shape)) {
    const value = given.get(name);
    if (name !== "headers" && name !== "env") {
      checkArgument(flagOf(name), schema, value);
    } else if (!schema.safeParse(value).success) {
      // The value may be a secret, so it is not repeated.
      const flag = name === "headers" ? "--header" : "--env";
      throw new UsageError(`${flag} needs names with values that are text`);
    }
  }
  for (const [name, schema] of Object.entries(programOptionsSchema.shape)) {
    checkArgument(name, schema, given.get(name));
  }
}

export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
