import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { applyBaseline } from "../../src/core/baseline/apply.js";
import { readBaseline } from "../../src/core/baseline/entries.js";
import { updateBaseline } from "../../src/core/baseline/update.js";
import { conclude } from "../../src/core/grade.js";
import { compare } from "../../src/report/compare.js";
import { diff } from "../../src/report/diff.js";
import { scratch } from "../support/paths.js";

const IDS = new Set(["a", "b"]);
const check = (id, status, rest = {}) => ({
  id,
  tier: "core",
  status,
  passed: status === "pass",
  message: "",
  ...rest,
});
const failing = (...causes) =>
  check("a", "fail", {
    more: causes.map((text) => text.split(" on ")).map(([cause, fault]) => ({ cause, fault })),
  });
const csv = (status, rest = {}) => check("b", status, { feature: "csv", ...rest });
const LOST = csv("skip", { unsupported: true });
const draftOf = (checks, rest = {}) => ({
  mode: "suite",
  transport: "both",
  required: "strict",
  warnings: [],
  checks,
  ...rest,
});

function baselineWith(t, text = "") {
  const file = join(scratch(t), "baseline.yaml");
  writeFileSync(file, text);
  return {
    text: () => readFileSync(file, "utf8"),
    update: (checks, rest?) => updateBaseline(readBaseline(file, true), draftOf(checks, rest), IDS),
    gate(checks, rest?) {
      const draft = draftOf(structuredClone(checks), rest);
      applyBaseline(draft, readBaseline(file), IDS);
      return conclude(draft);
    },
  };
}

t.test(
  "an entry excuses only the causes and faults that it names, also if it is flaky",
  async (t) => {
    for (const flaky of [false, true]) {
      const { update, gate } = baselineWith(t);
      update([{ ...failing("abort on array", "wrong-reason on text"), repeats: { flaky } }]);
      t.match(gate([failing("abort on array")]), { exit_code: 0, warnings: { length: 0 } });
      for (const cause of ["abort on text", "abort", "not-in-time on array"])
        t.match(gate([failing("abort on array", cause)]), {
          exit_code: 1,
          warnings: [`does not excuse: ${cause}.`],
        });
    }
  },
);

t.test(
  "an entry without causes excuses any failure and says so, until an update adds them",
  async (t) => {
    const { update, gate, text } = baselineWith(
      t,
      "baseline_version: 1\rknown:\r  - check: a # soon\r    reason: Why\r",
    );
    t.match(gate([failing("crash")]), {
      exit_code: 0,
      warnings: [/names no causes for a.*--update-baseline/],
    });
    update([failing("wrong-code")]);
    t.match(text(), /# soon[^]*reason: Why/);
    t.same([gate([failing("wrong-code")]).exit_code, gate([failing("crash")]).exit_code], [0, 1]);
  },
);

t.test("an update drops a cause only if this run would have shown it", async (t) => {
  const causesAfter = (entry, run = {}) => {
    const known = [{ check: "a", transport: "stdio", causes: ["crash"], ...entry }];
    const { update } = baselineWith(t, JSON.stringify({ baseline_version: 1, known }));
    return update([failing("no-reply")], { transport: "stdio", ...run }).entries[0].causes;
  };
  t.same(causesAfter({}), ["no-reply"]);
  for (const causes of [
    causesAfter({ flaky: true }),
    causesAfter({ transport: undefined }),
    causesAfter({}, { mode: "fuzz" }),
  ])
    t.same(causes, ["crash", "no-reply"]);
});

t.test(
  "a feature that is lost fails the run, and one that was only not seen does not",
  async (t) => {
    const { update, gate, text } = baselineWith(t, "baseline_version: 1\nknown: []");
    const other = check("a", "pass");
    t.match(gate([other, csv("pass")]), {
      exit_code: 0,
      warnings: [/does not record that the target supports csv/],
    });
    update([other, csv("pass", { tier: "hardened" })]);
    update([other, csv("skip")]);
    update([other, LOST], { transport: "stdio" });
    t.same(parse(text()).supported, { both: ["csv"] });
    t.match(gate([other, LOST]), {
      exit_code: 1,
      stale_baseline: [{ id: "b", why: /no longer supports csv/ }],
    });
    t.same([gate([other, csv("skip")]).exit_code, gate([other]).exit_code], [0, 0]);
    update([other, LOST]);
    t.equal(gate([other, LOST]).exit_code, 0);
  },
);

t.test("diff gates on any new failure, and the matrix ranks only against a pass", async (t) => {
  for (const [before, after, kind, change] of [
    [csv("pass"), LOST, "regressed", "worse"],
    [csv("fail"), LOST, "regressed", "changed"],
    [check("b", "pass"), LOST, "regressed", "worse"],
    [csv("pass"), csv("skip"), "other", "changed"],
    [LOST, LOST],
    [failing("abort on array"), failing("abort on array", "abort on text"), "regressed", "changed"],
    [failing("crash", "no-reply"), failing("crash"), "other", "changed"],
    [failing(""), failing("crash")],
    [csv("pass"), csv("blocked"), "newly_blocked", "worse"],
    [csv("blocked"), csv("blocked")],
    [csv("fail"), csv("pass"), "fixed", "better"],
  ]) {
    const changes = Object.entries(diff({ checks: [before] }, { checks: [after] }));
    t.same(
      [changes.find(([, { length }]) => length > 0)?.[0], compare(before, after)?.direction],
      [kind, change],
    );
  }
});
