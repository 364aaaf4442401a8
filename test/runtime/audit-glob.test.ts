import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { run } from "../../src/index.js";
import { watchForAudit } from "../../src/runtime/launch/audit-glob.js";
import { exampleRuntime } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { withStatus } from "../support/reports.js";

const save = (folder, name, value) => writeFileSync(join(folder, name), JSON.stringify(value));

t.test("of the files that match, the one that this launch wrote is read", async (t) => {
  const folder = scratch(t);
  const cwd = scratch(t);
  save(cwd, "old.json", { run_id: "old", manifest: { digest: "ours" } });
  const find = watchForAudit({ pattern: "*.json", folder, cwd, digest: "ours" });
  save(folder, "report.json", { passed: 1 });
  t.match(find(), { problem: "no new file matches *.json" });
  save(cwd, "a.json", { run_id: "beside", manifest: { digest: "theirs" } });
  t.match(find(), { problem: "has this manifest's path or digest" });
  save(cwd, "b.json", { run_id: "shared", manifest: { path: join(folder, "manifest.yaml") } });
  t.match(find(), { value: { run_id: "shared" } });
  save(folder, "c.json", { run_id: "own" });
  t.match(find(), { value: { run_id: "own" } });
});

t.test("launches side by side each find their own record in a shared folder", async (t) => {
  const cwd = join(scratch(t), "a (folder)");
  mkdirSync(cwd);
  const only = ["audit/written", "audit/digest", "audit/run-id", "audit/steps"];
  const target = `${exampleRuntime} --audit-out .runs/$$.json`;
  const report = await run({ role: "runtime", target, cwd, auditGlob: ".runs/*.json", only });
  t.same(withStatus(report, "pass").sort(), only.sort());
});

t.test("a runtime that refuses the appended flags is told of placeholders", async (t) => {
  const report = await run({ role: "runtime", target: "echo unknown flag >&2; exit 2 #" });
  t.match(report.incomplete, /unknown flag\n.*placeholders.*\{manifest\}/);
});
