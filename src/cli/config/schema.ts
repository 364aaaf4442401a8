// The keys of a config file, and the values that each takes. Each message completes "key needs …".
import * as z from "zod";
import { flagOf, optionsSchema, someText } from "../../core/option-schema.js";
import { PAIR_FLAGS, type PairFlag } from "../run-flags.js";

/** Each of these is a decision about one run, which a file must not make for all of them. */
export const FLAGS_ONLY = ["stubbed", "update-baseline", "config"];

const onOrOff = z.boolean("true or false");
const patterns = z.union([someText, z.array(someText)], "a pattern, or a list of them");

function pairsOf(flag: PairFlag) {
  const { form } = PAIR_FLAGS[flag];
  const name = z.string().regex(/^[^:=\s]+$/);
  const value = z.union([z.string(), z.number(), z.boolean()]);
  const some = z.union([z.string().regex(form), z.record(name, value)]);
  return z.union([some, z.array(some)]);
}

const fromLibrary = optionsSchema.omit({ headers: true, stubbed: true, updateBaseline: true });

/** By the names that the flags have in the code, such as `maxSteps`. */
const configOptionsSchema = fromLibrary
  .extend({
    header: pairsOf("header"),
    headerEnv: pairsOf("headerEnv"),
    env: pairsOf("env"),
    only: patterns,
    skip: patterns,
    json: onOrOff,
    tap: onOrOff,
  })
  .partial();

export type ConfigOptions = z.infer<typeof configOptionsSchema>;

export const keyOf = (option: string): string => flagOf(option).slice("--".length);

/** By the keys of the file, such as `max-steps`. */
export const CONFIG_KEYS = new Map<string, { option: string; schema: z.ZodType }>(
  Object.entries(configOptionsSchema.shape).map(([option, schema]) => [
    keyOf(option),
    { option, schema },
  ]),
);

export const VERSION_KEY = "config_version";
export const versionSchema = z.literal(1, "1, the only version that this release reads");
