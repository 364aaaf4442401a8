import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { Parser } from "tap-parser";
import { render } from "../../src/report/render.js";
import { scratch } from "../support/paths.js";
import { needs } from "./needs.js";
import { AWKWARD, full, mixed, OUTCOMES, saturated } from "./samples.js";

function parse(report) {
  const events = Parser.parse(render(report, "tap"), { strict: true });
  const all = (name) => events.filter(([kind]) => kind === name).map(([, value]) => value);
  return {
    points: all("assert"),
    result: all("complete")[0],
    strays: [...all("extra"), ...all("child")],
  };
}

const awkward = AWKWARD.flatMap((text, n) =>
  Object.entries(OUTCOMES).map(([name, report]) => [
    `${name}, awkward text ${n}`,
    saturated(report, text),
  ]),
);
const reports = [...Object.entries(OUTCOMES), ...awkward];

t.test("tap-parser's verdict is the run's", async (t) => {
  for (const [name, report] of reports) {
    const { result, strays } = parse(report);
    t.same([result.ok, result.bailout, strays], [report.exit_code === 0, false, []], name);
  }
});

const hasProve = !spawnSync("prove", ["--version"]).error;
t.test(
  "prove's verdict is the run's",
  needs(hasProve, "prove is missing: install Perl"),
  async (t) => {
    const cwd = scratch(t);
    const long = ["long text", saturated(OUTCOMES["a warning"], '"\\'.repeat(50_000))];
    const all = [...reports, long];
    const files = all.map(
      ([, report], n) => (writeFileSync(join(cwd, `${n}.tap`), render(report, "tap")), `${n}.tap`),
    );
    const { stdout } = spawnSync("prove", ["--exec", "cat", ...files], { cwd, encoding: "utf8" });
    t.notMatch(stdout, /Parse errors|Bailout/);
    all.forEach(([name, report], n) => {
      t.equal(new RegExp(`^${n}\\.tap \\.+ ok$`, "m").test(stdout), report.exit_code === 0, name);
    });
  },
);

t.test("each standing has its kind of line, and a failure its details", async (t) => {
  const { points } = parse(mixed);
  t.same(
    points.map(({ ok, skip, todo }) => (skip ? "skip" : todo ? "todo" : ok)),
    [true, "skip", "todo", false, "todo", false, false],
  );
  const { expected, actual, fix, rerun } = mixed.checks[3];
  t.has(points[3].diag, { expected, actual, fix, rerun, case: "cases/a-fails.json" });
});

t.test(
  "it tells how much each verdict rests on, every failure, and what was held back",
  async (t) => {
    const { points } = parse(full);
    t.same(points[0].diag, { exercised: 3 });
    t.match(points[7].diag, {
      note: "seen in 1 of 6 tries",
      also_1: "expected error -32601; got error -32000",
    });
    t.has(points[8].diag, { cause: "http-status", detail: "422" });
    t.match(render(full, "tap"), /^# held back: At most 200 steps.*\n# set aside: 2 /m);
    const message = "It came in 0 of 40 tries.";
    t.same(parse({ ...mixed, checks: [{ ...mixed.checks[0], message }] }).points[0].diag, {
      message,
      exercised: 3,
    });
  },
);

t.test("awkward text adds no line or directive, and comes back whole from the YAML", async (t) => {
  const shape = ({ points }) =>
    points.map(({ ok, skip, todo }) => [ok, Boolean(skip), Boolean(todo)]);
  for (const text of AWKWARD) {
    const parsed = parse(saturated(full, text));
    t.same(shape(parsed), shape(parse(full)));
    t.equal(parsed.points[3].diag.actual, text);
  }
});
