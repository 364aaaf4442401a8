import { isMap, isSeq, parseDocument } from "yaml";
import { causesOf } from "../../report/failures.js";
import type { CheckResult } from "../../report/schema.js";
import { readText } from "../../system/read-file.js";
import { writeAtomically } from "../../system/write-file.js";
import type { Draft } from "../grade.js";
import {
  type Baseline,
  checkLacking,
  entriesFor,
  type Entry,
  featuresOf,
  isBlank,
  isProven,
  readBaseline,
  whyStale,
} from "./entries.js";

const EMPTY =
  "# Known failures of ecp-conformance. Give each a reason; with flaky: true it may pass or fail.\nbaseline_version: 1\nknown: []\n";

/** Edits the file in place, so that reasons, comments and what this run did not judge all stay. */
export function updateBaseline(
  baseline: Baseline,
  draft: Draft,
  allIds: ReadonlySet<string>,
): Baseline {
  const { file, entries } = baseline;
  const { transport } = draft;
  const document = parseDocument(isBlank(file) ? EMPTY : readText(file).replace(/\r\n?/g, "\n"));
  const written = document.get("known");
  // Its first items stand for `entries`, in the same order.
  const list = isSeq(written) ? written : document.createNode<unknown[]>([]);

  for (const check of draft.checks.filter(({ status }) => status === "fail")) {
    const [entry] = entriesFor(check.id, entries, draft);
    const node = entry && list.items[entries.indexOf(entry)];
    const causes = causesToRecord(check, entry, draft);
    if (!isMap(node)) {
      const flaky = check.repeats?.flaky ?? false;
      list.add(document.createNode({ check: check.id, transport, reason: "", flaky, causes }));
    } else if (causes.join() !== entry?.causes?.toSorted().join()) {
      node.set("causes", document.createNode(causes));
    }
  }
  const isStale = (entry: Entry | undefined) => entry && whyStale(entry, draft, allIds);
  list.items = list.items.filter((_, index) => !isStale(entries[index]));
  list.flow = list.items.length === 0;
  document.set("known", list);

  const recorded = baseline.supported[transport] ?? [];
  const stillSupported = recorded.filter((feature) => !checkLacking(feature, draft));
  const features = [...new Set([...stillSupported, ...featuresOf(draft)])].sort();
  if (features.join() !== recorded.join()) document.setIn(["supported", transport], features);

  writeAtomically(file, document.toString({ lineWidth: 0 }));
  return readBaseline(file);
}

/** An earlier cause is dropped only if this run would have shown it. A shared entry may need it for the other transport. */
function causesToRecord(check: CheckResult, entry: Entry | undefined, draft: Draft): string[] {
  const wouldHaveShownAll = entry?.transport === draft.transport && isProven(entry, draft);
  const earlier = wouldHaveShownAll ? [] : (entry?.causes ?? []);
  return [...new Set([...earlier, ...causesOf(check)])].sort();
}
