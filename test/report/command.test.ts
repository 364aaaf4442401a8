// What the command prints around a report.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import t from "tap";
import { Progress } from "../../src/cli/progress.js";
import { sdkHint } from "../../src/cli/sdk-hint.js";
import { scratch } from "../support/paths.js";
import { check, known, report } from "./samples.js";

t.test(
  "piped, a slow run prints failures as they come, and its progress; a quick one prints nothing",
  async (t) => {
    const lines = [];
    const failure = (id) => ({
      type: "failure",
      id,
      tier: "core",
      expected: "a reply",
      actual: "none\n::error::x",
    });
    mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    const progress = new Progress({ write: (line) => lines.push(line) });
    progress.update(failure("a/early"));
    mock.timers.tick(4000);
    const early = lines.length;
    mock.timers.tick(2000);
    progress.update(failure("a/late"));
    progress.update(failure("a/late"));
    progress.update({ type: "progress", phase: "checking", detail: "3 of 9 cases" });
    mock.timers.tick(4000);
    progress.stop();
    mock.timers.tick(20_000);
    mock.timers.reset();
    t.equal(early, 0);
    t.same(lines, [
      "[0 s] found a/early (core): expected a reply; got none\\n::error::x\n",
      "[6 s] found a/late (core): expected a reply; got none\\n::error::x\n",
      "[10 s] 2 failed so far; checking 3 of 9 cases\n",
    ]);
  },
);

t.test("the SDK's baseline is pointed to only when all that it lists has failed", async (t) => {
  const folder = scratch(t);
  const entries = [{ check: "a/1" }, { check: "a/2" }, { check: "a/sometimes", flaky: true }];
  writeFileSync(
    join(folder, "ecp-sdk-stdio.yaml"),
    JSON.stringify({ baseline_version: 1, known: entries, supported: { stdio: ["versions"] } }),
  );
  const hint = (ids, changes, rest) =>
    sdkHint(
      report(
        ids.map((id) => check(id, "strict", "fail", rest)),
        changes,
      ),
      folder,
    );
  t.match(hint(["a/1", "a/2"]), /fails the same checks.*--baseline .*ecp-sdk-stdio\.yaml/);
  t.match(hint(["a/1", "a/2", "a/own"]), "2 of these 3 checks");
  t.equal(hint(["a/1", "a/own"]), undefined);
  t.equal(hint(["a/1", "a/2"], {}, { feature: "versions", unsupported: true }), undefined);
  t.equal(hint(["a/1", "a/2"], { transport: "both" }), undefined);
  t.equal(hint(["a/1", "a/2"], {}, { known }), undefined, "nor once a baseline excuses them");
});
