import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { planSchema } from "../../src/runtime/case/schema.js";
import { generateLaunch } from "../../src/runtime/fuzz/plans.js";
import { MANIFEST_FILE, manifestFiles } from "../../src/runtime/launch/manifest.js";
import { fuzz, replay } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { scratch } from "../support/paths.js";
import { plantedRuntimes } from "./planted/build.js";

t.test("a seed fixes the cases, and each of them can be saved", async (t) => {
  // As text, since tap takes seconds to compare objects of this size.
  const launchOf = (seed) => JSON.stringify(generateLaunch(seed, 3, true));
  t.ok(launchOf(7) === launchOf(7));
  t.ok(launchOf(7) !== launchOf(8));
  const generated = Array.from({ length: 20 }, (_, index) => generateLaunch(1, index, true)).flat();
  const plans = [...generated, ...runtimeChecks.flatMap(({ cases }) => cases)];
  t.same(
    plans.flatMap(
      (plan) => planSchema.safeParse(JSON.parse(JSON.stringify(plan))).error?.issues ?? [],
    ),
    [],
  );
});

t.test("generated cases vary all that a manifest can, but for llm_judge", async (t) => {
  let unseen = ["targetWords", "savedAs", "input", "args"];
  const plans = [];
  for (let index = 0; index < 300 && unseen.length > 0; index++) {
    const launch = generateLaunch(2, index, true);
    const json = JSON.stringify(launch);
    unseen = unseen.filter((member) => !json.includes(`"${member}":`));
    plans.push(...launch);
  }
  t.same(unseen, []);
  t.notOk(plans.some((plan) => manifestFiles(plan, "agent")[MANIFEST_FILE].includes("llm_judge")));
});

t.test("a saved plan that cannot be played is refused", async (t) => {
  const problem = (transport, step) =>
    planSchema.safeParse({ transport, scenarios: [{ steps: [step] }] }).error.issues[0].message;
  t.match(problem("stdio", { fault: "melt" }), 'no fault named "melt"');
  t.match(problem("http", { fault: "crash" }), "only over stdio");
  t.match(problem("stdio", { fault: "versionless" }), "only at agent/initialize");
  t.match(problem("stdio", { inputPadding: 1e9 }), /big/);
});

t.test("two faults are both found, shrunk and replayed", async (t) => {
  const [folder, out] = [scratch(t), scratch(t)];
  const runtimeThat = await plantedRuntimes(folder);
  const [sound, target] = [runtimeThat(), runtimeThat("has two faults")];
  const report = await fuzz({ role: "runtime", target, seed: 2, runs: 30, out });
  const failures = report.checks.filter(({ status }) => status === "fail");
  t.same(failures.map(({ id }) => id).sort(), ["grader/equals", "result/types"]);
  for (const failure of failures) {
    const { scenarios } = JSON.parse(readFileSync(join(out, failure.case), "utf8")).case;
    t.equal(
      scenarios.flatMap(({ steps }) => steps).length,
      1,
      `${failure.id} is shrunk to one step`,
    );
  }
  const cases = join(out, "cases");
  t.equal((await replay(cases, { target })).exit_code, 1);
  t.equal((await replay(cases, { target: sound })).exit_code, 0);
});
