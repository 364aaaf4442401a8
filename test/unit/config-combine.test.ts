import t from "tap";
import { combine } from "../../src/cli/config/combine.js";

const NO_PAIRS = { header: [], headerEnv: [], env: [] };
const HTTP_AGENT = {
  target: "http://127.0.0.1:{port}/ecp",
  start: "serve {port}",
  header: ["X-Team: a", "Authorization: file"],
  headerEnv: ["X-Key=KEY"],
  env: ["A=1"],
  baseline: "known.yaml",
  maxSteps: 9,
};

const combined = (file, flags, command = "ecp-conformance", folder = ".") =>
  combine({ command, flags, file, folder });

t.test("a flag wins over the config file, name by name", async (t) => {
  const flags = { maxSteps: 3, header: ["x-key: flag"], env: ["A=2"] };
  t.strictSame(combined(HTTP_AGENT, flags), {
    ...HTTP_AGENT,
    maxSteps: 3,
    header: ["X-Team: a", "Authorization: file", "x-key: flag"],
    headerEnv: [],
    env: ["A=1", "A=2"],
  });
  t.strictSame(combined({ json: true }, { tap: true }), { ...NO_PAIRS, tap: true });
  t.strictSame(combined({ runs: 5 }, { time: 60 }, "fuzz"), { ...NO_PAIRS, time: 60 });
});

t.test("another target gets nothing of the file's target", async (t) => {
  t.strictSame(combined(HTTP_AGENT, { target: "b" }), { ...NO_PAIRS, target: "b", maxSteps: 9 });
  t.strictSame(combined({ target: "a", env: ["A=1"] }, { start: "b" }), {
    ...NO_PAIRS,
    start: "b",
  });
  t.strictSame(combined({ manifest: "a", env: ["A=1"] }, { manifest: "b" }), {
    ...NO_PAIRS,
    manifest: "b",
  });
  t.equal(combined({ role: "runtime", target: "ecp run" }, {}, "call").target, undefined);
  t.has(combined(HTTP_AGENT, { start: "b" }), { ...HTTP_AGENT, start: "b" });
  t.has(combined(HTTP_AGENT, { manifest: "b" }), HTTP_AGENT);
});

t.test("what a run cannot use is left out", async (t) => {
  const flags = { role: "runtime", target: "ecp run" };
  t.strictSame(combined({ manifest: "a", idle: 5 }, flags), { ...NO_PAIRS, ...flags });
  t.strictSame(combined({ runs: 0 }, {}, "fuzz"), NO_PAIRS);
  t.equal(combined({ runs: 0 }, {}).runs, 0);
});

t.test("only the file's own command starts in the file's folder", async (t) => {
  const cwdOf = (file, flags) => combined(file, flags, "fuzz", "app").cwd;
  t.equal(cwdOf({ target: "a" }, {}), "app");
  t.equal(cwdOf({ target: "a", cwd: "app/src" }, {}), "app/src");
  t.equal(cwdOf({ target: "a" }, { target: "b" }), undefined);
  t.equal(cwdOf(HTTP_AGENT, { start: "b" }), undefined);
});
