import pLimit from "p-limit";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../src/index.js";
import { plantedRuntimes } from "../../test/runtime/planted/build.js";
import { ALL } from "../../test/runtime/planted/index.js";
import { withStatus } from "../../test/support/reports.js";
import { wanted } from "../measure.js";

const FAULTS = [
  "loses one reply in 100",
  "records one failed check in 30 as passed",
  "gives initialize ten seconds",
];
/** A fault may fail this many checks beside its own. */
const MOST_OTHERS = 3;
/** A run spends much of its time waiting for timeouts, so two overlap well. */
const RUNS_AT_ONCE = 2;

/** Plays the whole suite, since only that shows which other checks fail. Says whether 19 runs in 20 were right. */
export async function benchRuntimes({ runs }) {
  const folder = mkdtempSync(join(tmpdir(), "ecp-bench-"));
  const runtimeThat = await plantedRuntimes(folder);
  const seeds = Array.from({ length: runs }, (_, n) => n + 1);
  let isMet = true;
  for (const { name, caughtBy } of ALL.filter(
    ({ name }) => FAULTS.includes(name) && wanted(`runtime ${name}`),
  )) {
    const failures = await pLimit(RUNS_AT_ONCE).map(seeds, async (seed) => {
      const target = `CHANCE_SEED=${seed} ${runtimeThat(name)}`;
      const report = await run({ role: "runtime", target, seed });
      if (report.incomplete) console.log(`  seed ${seed} was incomplete: ${report.incomplete}`);
      return withStatus(report, "fail");
    });
    const isRight = (ids) => ids.includes(caughtBy[0]) && ids.length <= 1 + MOST_OTHERS;
    const most = Math.max(...failures.map((ids) => ids.filter((id) => id !== caughtBy[0]).length));
    const wrong = failures.flatMap((ids, n) =>
      isRight(ids) ? [] : `  seed ${seeds[n]}: ${ids.join(", ") || "none"}`,
    );
    console.log(
      [
        `runtime ${name}: ${runs - wrong.length} of ${runs} right, with up to ${most} other checks`,
        ...wrong,
      ].join("\n"),
    );
    isMet &&= wrong.length <= Math.floor(runs / 20);
  }
  rmSync(folder, { recursive: true });
  return isMet;
}
