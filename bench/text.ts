// Which of the planted faults about text the suite finds, and which 20 s of fuzzing does.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fuzz, run } from "../src/index.js";
import { TEXT_FAULTS, textAgent } from "../test/agent/planted/text.js";
import { plantedRuntimes } from "../test/runtime/planted/build.js";
import { textFaults } from "../test/runtime/planted/text.js";
import { withStatus } from "../test/support/reports.js";
import { wanted } from "./measure.js";

const folder = mkdtempSync(join(tmpdir(), "ecp-bench-"));
const runtimeThat = await plantedRuntimes(folder);

const subjects = [
  ...Object.keys(TEXT_FAULTS).map((name) => ({ name, role: "agent" as const, ...textAgent(name) })),
  ...textFaults.map(({ name }) => ({ name, role: "runtime" as const, target: runtimeThat(name) })),
];

const failuresIn = (report) => withStatus(report, "fail").join(", ") || "nothing";

for (const { name, role, target } of subjects) {
  if (!wanted(`${role}/${name}`)) continue;
  const options = { role, target, require: "hardened" as const };
  const suite = await run(options);
  const fuzzed = await fuzz({ ...options, stubbed: true, seed: 1, time: 20, maxFailures: 1 });
  const seconds = (fuzzed.duration_ms / 1000).toFixed(1);
  console.log(
    `${role}/${name}: the suite finds ${failuresIn(suite)}; fuzzing finds ${failuresIn(fuzzed)} (${seconds} s)`,
  );
}
rmSync(folder, { recursive: true });
