import * as z from "zod";
import { CONFIG_KEYS, VERSION_KEY, versionSchema } from "../../src/cli/config/schema.js";
import { createProgram } from "../../src/cli/program.js";

// `fuzz` has every option that the file can set.
const { options } = createProgram(() => undefined).commands.find((each) => each.name() === "fuzz");
const helpFor = (key) => options.find((option) => option.name() === key).description;
const keys = [...CONFIG_KEYS].map(([key, { schema }]) => [key, schema.describe(helpFor(key))]);

/** The config file as an editor checks it. */
export const configSchema = z
  .strictObject({ [VERSION_KEY]: versionSchema.optional(), ...Object.fromEntries(keys) })
  .meta({ title: "ecp-conformance.yaml" });
