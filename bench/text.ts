// Which of the planted faults about text the suite finds, and which 20 s of fuzzing does.
// The pattern "https" picks the faults that name the report that they are taken from.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fuzz, run, type RunOptions } from "../src/index.js";
import { TEXT_FAULTS, textAgent } from "../test/agent/planted/text.js";
import { plantedRuntimes } from "../test/runtime/planted/build.js";
import { textFaults } from "../test/runtime/planted/text.js";
import { withStatus } from "../test/support/reports.js";
import { wanted } from "./measure.js";

const folder = mkdtempSync(join(tmpdir(), "ecp-bench-"));
const runtimeThat = await plantedRuntimes(folder);

const failuresIn = (report) => withStatus(report, "fail").join(", ") || "nothing";

async function measure(name: string, fault: object, options: RunOptions) {
  const row = "source" in fault ? `${name} (${String(fault.source)})` : name;
  if (!wanted(row)) return;
  const suite = await run({ ...options, require: "hardened" });
  const fuzzed = await fuzz({
    ...options,
    require: "hardened",
    stubbed: true,
    seed: 1,
    time: 20,
    maxFailures: 1,
  });
  const seconds = (fuzzed.duration_ms / 1000).toFixed(1);
  console.log(
    `${row}: the suite finds ${failuresIn(suite)}; fuzzing finds ${failuresIn(fuzzed)} (${seconds} s)`,
  );
}

for (const [name, fault] of Object.entries(TEXT_FAULTS)) {
  await measure(`agent/${name}`, fault, textAgent(name));
}
for (const fault of textFaults) {
  const target = runtimeThat(fault.name);
  await measure(`runtime/${fault.name}`, fault, { role: "runtime", target, llmJudge: true });
}
rmSync(folder, { recursive: true });
