import { existsSync } from "node:fs";
import { isMap, isSeq, parseDocument } from "yaml";
import * as z from "zod";
import { TRANSPORTS } from "../protocol/ecp.js";
import { causesOf, showsSupport } from "../report/failures.js";
import { asFormat, readText, readYaml } from "../system/read-file.js";
import { writeAtomically } from "../system/write-file.js";
import type { Draft } from "./grade.js";

export const DEFAULT_BASELINE = "ecp-baseline.yaml";
const EMPTY =
  "# Known failures of ecp-conformance. Give each a reason; with flaky: true it may pass or fail.\nbaseline_version: 1\nknown: []\n";

const UPDATE = "Run once with --update-baseline to";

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

type Entry = z.infer<typeof entrySchema>;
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

/** Marks the known failures, and lists where the baseline no longer holds. Statuses, and so the grade, stay as they are. */
export function applyBaseline(draft: Draft, baseline: Baseline, allIds: ReadonlySet<string>): void {
  const { entries, supported } = baseline;
  const warnOf = (names: string[], warning: (listed: string) => string) =>
    names[0] && draft.warnings.push(warning(names.join(", ")));
  for (const check of draft.checks) {
    const [entry] = entriesFor(check.id, entries, draft);
    if (!entry || check.status !== "fail") continue;
    const unknown = causesOf(check).filter((cause) => !excuses(baseline, draft, check.id, cause));
    if (unknown.length === 0)
      check.known = { reason: String(entry.reason ?? ""), flaky: entry.flaky ?? false };
    warnOf(
      unknown,
      (causes) => `${check.id} fails in a new way, which the baseline does not excuse: ${causes}.`,
    );
  }
  const excused = draft.checks.filter(({ known }) => known).map(({ id }) => id);
  const broad = entries.filter(
    (entry) => !entry.causes && excused.includes(entry.check) && appliesTo(draft, entry),
  );
  const broadIds = broad.map(({ check }) => check);
  warnOf(
    broadIds,
    (ids) =>
      `The baseline names no causes for ${ids}, so it excuses any failure there. ${UPDATE} add them.`,
  );
  const unrecorded = featuresOf(draft).filter(
    (feature) => !supported[draft.transport]?.includes(feature),
  );
  warnOf(
    unrecorded,
    (features) =>
      `The baseline does not record that the target supports ${features}, so losing that would not fail the run. ${UPDATE} record it.`,
  );

  const stale = entries.flatMap((entry) => {
    const why = whyStale(entry, draft, allIds);
    return why
      ? [{ id: entry.check, why: `${why} Remove it from the baseline, or run --update-baseline.` }]
      : [];
  });
  const lost = (supported[draft.transport] ?? []).flatMap((feature) => {
    const check = checkLacking(feature, draft);
    const why = `The target no longer supports ${feature}, which the baseline records as supported.`;
    return check ? [{ id: check.id, feature, why: `${why} ${check.message}` }] : [];
  });
  draft.stale_baseline = [...lost, ...stale];
}

/** Edits the file in place, so that reasons, comments and what this run did not judge all stay. */
export function updateBaseline(
  baseline: Baseline,
  draft: Draft,
  allIds: ReadonlySet<string>,
): Baseline {
  const { file, entries, supported } = baseline;
  const document = parseDocument(isBlank(file) ? EMPTY : readText(file).replace(/\r\n?/g, "\n"));
  const written = document.get("known");
  const list = isSeq(written) ? written : document.createNode<unknown[]>([]);
  const { transport } = draft;
  for (const check of draft.checks.filter(({ status }) => status === "fail")) {
    const [entry] = entriesFor(check.id, entries, draft);
    const node = entry && list.items[entries.indexOf(entry)];
    // A cause that did not show is dropped only if it would have: a shared entry may need it for the other transport.
    const kept =
      entry?.transport === transport && isProven(entry, draft) ? [] : (entry?.causes ?? []);
    const causes = [...new Set([...kept, ...causesOf(check)])].sort();
    const fresh = {
      check: check.id,
      transport,
      reason: "",
      flaky: check.repeats?.flaky ?? false,
      causes,
    };
    if (!isMap(node)) list.add(document.createNode(fresh));
    else if (causes.join() !== entry?.causes?.toSorted().join())
      node.set("causes", document.createNode(causes));
  }
  list.items = list.items.filter(
    (_, index) => !entries[index] || !whyStale(entries[index], draft, allIds),
  );
  list.flow = list.items.length === 0;
  document.set("known", list);

  const kept = (supported[transport] ?? []).filter((feature) => !checkLacking(feature, draft));
  const features = [...new Set([...kept, ...featuresOf(draft)])].sort();
  if (features.join() !== (supported[transport] ?? []).join())
    document.setIn(["supported", transport], features);
  writeAtomically(file, document.toString({ lineWidth: 0 }));
  return readBaseline(file);
}

function isBlank(file: string): boolean {
  return !existsSync(file) || readText(file).trim() === "";
}

function appliesTo({ transport }: Run, entry: Entry): boolean {
  return (
    (entry.transport ?? transport) === transport ||
    transport === "both" ||
    entry.transport === "both"
  );
}

function entriesFor(id: string, entries: Entry[], run: Run): Entry[] {
  return entries.filter((entry) => entry.check === id && appliesTo(run, entry));
}

function checkLacking(feature: string, { checks }: Draft) {
  return checks.find((check) => check.feature === feature && check.unsupported);
}

function featuresOf(draft: Draft): string[] {
  const features = draft.checks.filter(showsSupport).flatMap(({ feature }) => feature ?? []);
  return [...new Set(features)].filter((feature) => !checkLacking(feature, draft));
}

/** Only a finished suite run is sure to have played the case that used to fail. */
function isProven(entry: Entry, draft: Draft): boolean {
  return (
    draft.mode === "suite" &&
    draft.cutShort === undefined &&
    !entry.flaky &&
    appliesTo(draft, entry)
  );
}

function whyStale(entry: Entry, draft: Draft, allIds: ReadonlySet<string>): string | undefined {
  if (!allIds.has(entry.check)) return "No check has this id.";
  const passes = draft.checks.some(({ id, passed }) => id === entry.check && passed);
  return passes && isProven(entry, draft) ? "This check now passes." : undefined;
}
