// What --manifest plays must be what the reference runtime sends, or else a message must say why not.
// For a longer search: SAMPLES=20000 SEED=2 node dist/test/manifest-differential.test.js
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import t from "tap";
import { unicodeEscape } from "../src/protocol/json.js";
import { readManifest } from "../src/validate/index.js";
import { oddManifests } from "./reference/odd-manifests.js";
import { inRoot, scratch } from "./support/paths.js";
import { referenceBin } from "./support/python.js";

const [numRuns, seed] = [Number(process.env.SAMPLES ?? 250), Number(process.env.SEED ?? 1)];
/** The warnings that account for a difference. Others, as of an empty input, excuse none. */
const EXPLAINS = /BOM|is blank|cannot load|line break|as a tag/;

/** The differences are in characters that do not show, and that would break a line of TAP. */
const inAscii = (value) => JSON.stringify(value).replace(/[^ -~]/g, unicodeEscape);

function ourReading(file) {
  try {
    const { scenarios, warnings } = readManifest(file);
    const inputs = scenarios.map(({ inputs }) => [...inputs]);
    return { inputs, message: warnings.find((warning) => EXPLAINS.test(warning)) };
  } catch (error) {
    if (error.name !== "UsageError") throw error;
    return { message: error.message };
  }
}

t.test("manifests and datasets are read as the reference runtime reads them", async (t) => {
  const bin = referenceBin(t, "0.10.0");
  if (!bin) return;
  const folder = scratch(t);
  const samples = Object.entries(oddManifests).flatMap(([kind, arbitrary]) =>
    fc.sample(arbitrary, { numRuns, seed }).map(({ manifest, rows }, index) => {
      const file = join(folder, `${kind}-${index}.yaml`);
      writeFileSync(file, manifest.replace("ROWS", `${kind}-${index}`));
      if (rows !== undefined) writeFileSync(join(folder, `${kind}-${index}`), rows);
      return { kind, file, text: rows ?? manifest, ours: ourReading(file) };
    }),
  );
  const input = JSON.stringify(samples.map(({ file }) => file));
  const script = inRoot("test/reference/load_manifests.py");
  const theirs = JSON.parse(
    execFileSync(join(bin, "python"), [script], { input, maxBuffer: Infinity }),
  );
  const compared = samples.map((sample, index) => ({ ...sample, theirs: theirs[index] }));

  for (const kind of Object.keys(oddManifests)) {
    const all = compared.filter((sample) => sample.kind === kind);
    const silent = all.filter(({ ours }) => ours.message === undefined);
    const show = (found) =>
      found.slice(0, 12).map(({ text, ours, theirs }) => inAscii({ text, ours, theirs }));
    t.same(
      show(silent.filter(({ ours, theirs }) => !isDeepStrictEqual(ours.inputs, theirs))),
      [],
      `${kind}: no silent difference`,
    );
    const blamed = all.filter(
      ({ ours, theirs }) => /cannot load/.test(ours.message) && Array.isArray(theirs),
    );
    t.same(show(blamed), [], `${kind}: what is said not to load does not load`);
    t.ok(
      silent.length > numRuns / 4,
      `${kind}: ${silent.length} of ${numRuns} are played with no message`,
    );
  }
});
