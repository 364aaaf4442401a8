// A baseline's format, and what its entries say of a run.
import { existsSync } from "node:fs";
import * as z from "zod";
import { TRANSPORTS } from "../../protocol/ecp.js";
import { showsSupport } from "../../report/failures.js";
import { asFormat, readText, readYaml } from "../../system/read-file.js";
import type { Draft } from "../grade.js";

export const DEFAULT_BASELINE = "ecp-baseline.yaml";

const transportSchema = z.enum([...TRANSPORTS, "both"]);

const entrySchema = z.strictObject({
  check: z.string(),
  transport: transportSchema
    .optional()
    .describe("`both` is for a runtime. Left out, the entry holds for any."),
  reason: z.union([z.string(), z.number()]).nullish(),
  flaky: z.boolean().nullish(),
  causes: z
    .array(z.string())
    .optional()
    .describe(
      "What it excuses: `CAUSE`, or `CAUSE on FAULT` for a runtime. Left out, it excuses any failure.",
    ),
});

export const baselineSchema = z
  .strictObject({
    baseline_version: z.literal(1),
    known: z.array(entrySchema).nullable(),
    supported: z
      .partialRecord(transportSchema, z.array(z.string()))
      .optional()
      .describe("For each transport, the optional features that the target must not lose."),
  })
  .meta({ title: "ecp-conformance baseline" });

export type Entry = z.infer<typeof entrySchema>;
type Run = Pick<Draft, "transport">;

export interface Baseline {
  file: string;
  entries: Entry[];
  supported: NonNullable<z.infer<typeof baselineSchema>["supported"]>;
}

export function readBaseline(file: string, mayBeMissing = false): Baseline {
  if (mayBeMissing && isBlank(file)) return { file, entries: [], supported: {} };
  const { known, supported = {} } = asFormat("baseline", baselineSchema, readYaml(file), file);
  return { file, entries: known ?? [], supported };
}

export function excuses({ entries }: Baseline, run: Run, id: string, cause: string): boolean {
  return entriesFor(id, entries, run).some(({ causes }) => causes?.includes(cause) ?? true);
}

export function isBlank(file: string): boolean {
  return !existsSync(file) || readText(file).trim() === "";
}

export function appliesTo({ transport }: Run, entry: Entry): boolean {
  return (
    (entry.transport ?? transport) === transport ||
    transport === "both" ||
    entry.transport === "both"
  );
}

export function entriesFor(id: string, entries: Entry[], run: Run): Entry[] {
  return entries.filter((entry) => entry.check === id && appliesTo(run, entry));
}

export function checkLacking(feature: string, { checks }: Draft) {
  return checks.find((check) => check.feature === feature && check.unsupported);
}

export function featuresOf(draft: Draft): string[] {
  const features = draft.checks.filter(showsSupport).flatMap(({ feature }) => feature ?? []);
  return [...new Set(features)].filter((feature) => !checkLacking(feature, draft));
}

/** Only a finished suite run is sure to have played the case that used to fail. */
export function isProven(entry: Entry, draft: Draft): boolean {
  return (
    draft.mode === "suite" &&
    draft.cutShort === undefined &&
    !entry.flaky &&
    appliesTo(draft, entry)
  );
}

export function whyStale(
  entry: Entry,
  draft: Draft,
  allIds: ReadonlySet<string>,
): string | undefined {
  if (!allIds.has(entry.check)) return "No check has this id.";
  const passes = draft.checks.some(({ id, passed }) => id === entry.check && passed);
  return passes && isProven(entry, draft) ? "This check now passes." : undefined;
}
