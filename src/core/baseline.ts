import { existsSync } from "node:fs";
import { isSeq, parseDocument } from "yaml";
import * as z from "zod";
import { TRANSPORTS } from "../protocol/roles.js";
import { asFormat, readText, readYaml } from "../system/read-file.js";
import { writeAtomically } from "../system/write-file.js";
import type { Draft } from "./grade.js";

export const DEFAULT_BASELINE = "ecp-baseline.yaml";
const EMPTY =
  "# Known failures of ecp-conformance. Give each a reason; with flaky: true it may pass or fail.\nbaseline_version: 1\nknown: []\n";

const entrySchema = z.strictObject({
  check: z.string(),
  transport: z
    .enum([...TRANSPORTS, "both"])
    .optional()
    .describe("`both` is for a runtime. Left out, the entry holds for any."),
  reason: z.union([z.string(), z.number()]).nullish(),
  flaky: z.boolean().nullish(),
});

export const baselineSchema = z
  .strictObject({ baseline_version: z.literal(1), known: z.array(entrySchema).nullable() })
  .meta({ title: "ecp-conformance baseline" });

type Entry = z.infer<typeof entrySchema>;

export interface Baseline {
  file: string;
  entries: Entry[];
}

export function readBaseline(file: string, mayBeMissing = false): Baseline {
  if (mayBeMissing && isBlank(file)) return { file, entries: [] };
  return { file, entries: asFormat("baseline", baselineSchema, readYaml(file), file).known ?? [] };
}

/** Marks the known failures, and lists the entries that no longer hold. Statuses, and so the grade, stay as they are. */
export function applyBaseline(draft: Draft, { entries }: Baseline, allIds: ReadonlySet<string>): void {
  for (const check of draft.checks) {
    const entry = entryFor(check.id, entries, draft);
    if (entry && check.status === "fail")
      check.known = { reason: String(entry.reason ?? ""), flaky: entry.flaky ?? false };
  }
  draft.stale_baseline = entries.flatMap((entry) => {
    const why = whyStale(entry, draft, allIds);
    return why === undefined
      ? []
      : [{ id: entry.check, why: `${why} Remove it from the baseline, or run --update-baseline.` }];
  });
}

/** Edits the file in place, so that reasons, comments and what this run did not judge all stay. */
export function updateBaseline({ file, entries }: Baseline, draft: Draft, allIds: ReadonlySet<string>): Baseline {
  const document = parseDocument(isBlank(file) ? EMPTY : readText(file).replaceAll("\r\n", "\n"));
  const written = document.get("known");
  const list = isSeq(written) ? written : document.createNode<unknown[]>([]);
  const stale = entries.map((entry) => whyStale(entry, draft, allIds) !== undefined);
  const added = draft.checks
    .filter(({ id, status }) => status === "fail" && !entryFor(id, entries, draft))
    .map(({ id, repeats }) => ({ check: id, transport: draft.transport, reason: "", flaky: repeats?.flaky ?? false }));
  list.items = [...list.items.filter((_, index) => !stale[index]), ...added.map((entry) => document.createNode(entry))];
  list.flow = list.items.length === 0;
  document.set("known", list);
  writeAtomically(file, document.toString({ lineWidth: 0 }));
  return readBaseline(file);
}

function isBlank(file: string): boolean {
  return !existsSync(file) || readText(file).trim() === "";
}

function appliesTo({ transport }: Draft, entry: Entry): boolean {
  return (entry.transport ?? transport) === transport || transport === "both" || entry.transport === "both";
}

function entryFor(id: string, entries: Entry[], draft: Draft): Entry | undefined {
  return entries.find((entry) => entry.check === id && appliesTo(draft, entry));
}

function whyStale(entry: Entry, draft: Draft, allIds: ReadonlySet<string>): string | undefined {
  if (!allIds.has(entry.check)) return "No check has this id.";
  // Only a finished suite run is sure to have played the case that used to fail.
  const isProven = draft.mode === "suite" && draft.cutShort === undefined && !entry.flaky && appliesTo(draft, entry);
  return isProven && draft.checks.some(({ id, passed }) => id === entry.check && passed)
    ? "This check now passes."
    : undefined;
}
