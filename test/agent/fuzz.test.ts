import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { renderTerminal } from "../../src/report/terminal.js";
import { soundAgents, subtleAgents } from "../../bench/subjects/index.js";
import { fuzz, replay } from "../../src/index.js";
import { exampleAgent, faultAgent, plumbing } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";

t.jobs = 2;

const movesIn = (out, failure) =>
  JSON.parse(readFileSync(join(out, failure.case), "utf8")).case.moves;

for (const wanted of ["step-counter-wraps", "brace-in-string"]) {
  const { name, target, minimum } = subtleAgents.find(({ name }) => name === wanted);
  t.test(`${name} is found, shrunk and replayed`, async (t) => {
    const out = scratch(t);
    const found = new AbortController();
    const onEvent = ({ type, tier }) => type === "failure" && tier !== "hardened" && found.abort();
    const report = await fuzz({
      stubbed: true,
      target,
      seed: 1,
      runs: 2000,
      out,
      onEvent,
      signal: found.signal,
    });
    const failure = checkIn(report, brokenMusts(report)[0]);
    t.ok(movesIn(out, failure).length <= minimum + 2);
    t.equal((await replay(join(out, failure.case), { target })).exit_code, 1);
    t.equal(
      (await replay(join(out, failure.case), { target: soundAgents[0].target })).exit_code,
      0,
    );
  });
}

t.test("the example has no finding, and the report says what was covered", async (t) => {
  const report = await fuzz({
    stubbed: true,
    target: exampleAgent,
    seed: 2,
    runs: 100,
    require: "hardened",
  });
  t.same(withStatus(report, "fail", "error"), []);
  t.match(report, { mode: "fuzz", grade: null, exit_code: 0, seed: 2 });
  t.ok(report.coverage.messages["agent/step"] > 0 && report.coverage.cases["short sequence"] > 0);
  t.ok(checkIn(report, "jsonrpc/same-id").exercised > 100);
});

t.test("two faults are each reported once, and shrinking keeps them apart", async (t) => {
  const out = scratch(t);
  const report = await fuzz({
    stubbed: true,
    target: plumbing("two-faults"),
    seed: 1,
    runs: 200,
    out,
    timeout: 2,
  });
  // Padding can make a message too long as well; that check is then listed under the same symptom.
  t.equal(renderTerminal(report, { colour: false, out }).match(/^FAIL /gm).length, 2);
  const textOf = (id) => {
    t.equal(checkIn(report, id).more, undefined, id);
    return JSON.stringify(movesIn(out, checkIn(report, id)));
  };
  t.match(checkIn(report, "step/any-text"), { broke: { id: "jsonrpc/same-id" } });
  t.match(textOf("step/any-text"), String.raw`\"input\":\"\"`);
  t.match(textOf("session/stays-alive"), '"repeat":"w"');
});

t.test("a finding that does not come again is kept whole, and says so", async (t) => {
  const report = await fuzz({
    stubbed: true,
    target: plumbing("fails-once", join(scratch(t), "flag")),
    seed: 1,
    runs: 30,
    jobs: 1,
  });
  t.match(checkIn(report, brokenMusts(report)[0]), {
    shown: "once",
    broke: undefined,
    seen: { times: 1 },
  });
});

t.test("a seed gives the same traffic whatever --jobs and --only say", async (t) => {
  const traffic = async (options) => {
    const folder = scratch(t);
    await fuzz({
      stubbed: true,
      target: `tee '${folder}'/$$ | ${faultAgent().target}`,
      runs: 40,
      ...options,
    });
    const lines = readdirSync(folder).flatMap((name) =>
      readFileSync(join(folder, name), "latin1").split("\n"),
    );
    // Markers are sent by the clock, and the control exchange is not generated.
    return [
      ...new Set(lines.filter((line) => !/^\{"jsonrpc":"2.0","id":(\d|9\d{5}),/.test(line))),
    ].sort();
  };
  const first = await traffic({ seed: 5, jobs: 1 });
  t.ok(first.length > 40);
  t.same(await traffic({ seed: 5, jobs: 3, only: ["id/*"] }), first);
  t.notSame(await traffic({ seed: 6 }), first);
});
