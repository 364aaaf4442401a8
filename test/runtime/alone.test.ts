import pLimit from "p-limit";
import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { scratch } from "../support/paths.js";
import { drawnRuntime } from "./drawn/index.js";
import { plantedRuntimes } from "./planted/build.js";

const example = { target: (await plantedRuntimes(scratch(t)))() };
/** The example runtime never sends a reset. */
const resetting = drawnRuntime(34, { pool: "reset-on-taking", overHttp: "reset" });

async function runAlone(t, { id, feature }) {
  const runtime = feature === "reset" ? resetting : example;
  const report = await run({ role: "runtime", ...runtime, only: [id], llmJudge: true });
  t.match(report, { exit_code: 0, checks: [{ id, status: "pass" }] }, id);
}

t.test("each check can be run alone, and a sound runtime passes it", async (t) => {
  await pLimit(6).map(runtimeChecks, (check) => runAlone(t, check));
});
