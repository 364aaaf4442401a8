// A runtime whose design is drawn from a seed. It borrows the example's reading of manifests and
// results.
//   main.js '[SEED, CHANGES]' --suite M --out F --call-timeout S [--record F] [--budget S]
import { parseArgs } from "node:util";
import { loadManifest } from "../../../examples/runtime/manifest.js";
import { designOf } from "./design.js";
import { playRun } from "./run.js";
import { writeResults } from "./write.js";

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: { suite: text, out: text, record: text, "call-timeout": text, budget: text },
  allowPositionals: true,
});
const [seed, changes] = JSON.parse(positionals[0]);
const design = designOf(seed, changes);

const run = {
  design,
  manifest: loadManifest(values.suite),
  limits: {
    timeoutSeconds: Number(values["call-timeout"]),
    maxDurationSeconds: values.budget === undefined ? null : Number(values.budget),
  },
  startedAt: new Date(),
  startedMs: performance.now(),
  scenarios: [],
};
await playRun(run);
const { failed } = writeResults(run, values.out, values.record);
process.exit(failed > 0 ? design.exitStatus : 0);
