// Which call each scenario began with, for runtimes that do not play one initialize and one scenario after another.
import t from "tap";
import { faulty, http, passing, startingWith, stdio } from "../../src/runtime/case/builders.js";
import { gaveUpAtMismatch, missedHandshake } from "../../src/runtime/record/handshakes.js";
import { matchUp } from "../../src/runtime/record/match-up.js";
import { observe } from "../../src/runtime/record/observe.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

/** Each call is "AGENT KEY", and is answered at once. Each scenario has one step, with that exit reason. */
function launched(plan, calls, reasons) {
  const journal = calls.flatMap((call, id) => {
    const agent = Number(call[0]);
    const key = call.slice(2);
    const method = `agent/${/^[a-z]+/.exec(key)?.[0] ?? "step"}`;
    const text = JSON.stringify({ id, method, params: { protocol_version: "1.0" } });
    return [
      { event: "received", agent, key, text, utf8: true, at: id },
      { event: "replied", agent, key, at: id },
    ];
  });
  const scenarios = reasons.map((exit_reason) => ({ steps: [{ exit_reason }] }));
  const report = { value: { scenarios } };
  return observe({
    plan,
    journal,
    report,
    exit: { code: 0 },
    timeoutMs: 1000,
    startedAt: 0,
    endedAt: 99,
  });
}

const JUDGED =
  /^(handshake|reset|run|degrade\/(fresh-agent|next-scenario)|request\/initialize-first)/;
const brokenBy = (...launch) => {
  const record = launched(...launch);
  return runtimeChecks
    .filter(
      ({ id, judge }) => JUDGED.test(id) && judge?.(record).some(({ kind }) => kind === "violated"),
    )
    .map(({ id }) => id);
};

const REFUSED = { ...startingWith(faulty("error-at-initialize")), steps: [passing] };

t.test(
  "a pool may serve scenarios in any order, but not after a failure or without a reset",
  async (t) => {
    const plan = stdio([faulty("error-reply")], [passing]);
    const reasons = ["agent_error", "ok"];
    t.same(brokenBy(plan, ["1 initialize", "1 2.1", "1 reset", "1 1.1"], reasons), []);
    t.same(brokenBy(plan, ["1 initialize", "1 1.1", "1 reset", "1 2.1"], reasons), [
      "degrade/fresh-agent",
    ]);
    t.same(brokenBy(plan, ["1 initialize", "1 2.1", "1 1.1"], reasons), ["run/fresh-agent"]);
  },
);

t.test("a failed initialize may be tried again, but its agent gets no step", async (t) => {
  const plan = stdio(REFUSED, [passing]);
  const retried = ["1 initialize 1", "2 initialize 2", "2 1.1", "3 initialize", "3 2.1"];
  t.same(brokenBy(plan, retried, ["ok", "ok"]), []);
  t.ok(missedHandshake(launched(plan, retried, ["ok", "ok"])), "though no scenario met the fault");
  const overHttp = retried.map((call) => `0${call.slice(1)}`);
  t.same(brokenBy({ ...plan, transport: "http" }, overHttp, ["ok", "ok"]), []);
  const ignored = ["1 initialize 1", "2 initialize 2", "2 1.1", "1 2.1"];
  t.same(brokenBy(plan, ignored, ["ok", "ok"]), ["handshake/error"]);
});

t.test("a scenario for which no initialize succeeds has the reason of a failed try", async (t) => {
  const tries = ["1 initialize 1", "2 initialize"];
  t.same(brokenBy(stdio(REFUSED), tries, ["agent_error"]), []);
  t.same(brokenBy(stdio(REFUSED), tries, ["protocol_error"]), ["handshake/error"]);
});

t.test("after a failed reset comes a new agent or a failed scenario", async (t) => {
  const plan = { ...http([passing], [passing]), resets: [faulty("false-at-reset")] };
  const before = ["0 initialize", "0 1.1", "0 reset 1"];
  t.same(brokenBy(plan, [...before, "0 initialize", "0 2.1"], ["ok", "ok"]), []);
  t.same(brokenBy(plan, before, ["ok", "protocol_error"]), []);
  t.same(brokenBy(plan, [...before, "0 2.1"], ["ok", "ok"]), ["reset/heeded"]);
});

t.test("over HTTP, overlap and a missing initialize each break one rule", async (t) => {
  const plan = http([passing], [passing]);
  const reasons = ["ok", "ok"];
  t.same(brokenBy(plan, ["0 initialize", "0 initialize", "0 1.1", "0 2.1"], reasons), [
    "run/no-overlap",
  ]);
  t.same(brokenBy(plan, ["0 initialize", "0 1.1", "0 2.1"], reasons), ["run/fresh-agent"]);
});

t.test("a seeker gives up its own offer if only so both get one", async (t) => {
  const fits = (seeker, offer) => seeker.includes(offer);
  const isOwn = (seeker, offer) => seeker === "ab" && offer === "a";
  t.same(Object.fromEntries(matchUp(["ab", "a"], ["a", "b"], fits, isOwn)), { ab: "b", a: "a" });
  t.same(matchUp(["ab"], ["b", "a"], fits, isOwn), [["ab", "a"]]);
});

t.test("after another major has ended the run, the rest may be skipped", async (t) => {
  const mismatch = { ...startingWith(faulty("other-major")), steps: [passing] };
  const { judge } = runtimeChecks.find(({ id }) => id === "negotiation/other-major");
  const verdictsOn = (reasons) => {
    const withSpare = ["1 initialize 1", "2 initialize 2"];
    return judge(launched(stdio(mismatch, mismatch), withSpare, reasons)).map(({ kind }) => kind);
  };
  t.same(verdictsOn(["protocol_error", "skipped"]), ["held"]);
  t.same(verdictsOn(["skipped", "skipped"]), ["violated", "violated"]);
});

t.test("a runtime may abort at another major, unless it sent that agent a step", async (t) => {
  const mismatch = { ...startingWith(faulty("other-major")), steps: [passing] };
  const mayAbortAfter = (...calls) => {
    const { launch, received } = launched(stdio([passing], mismatch), calls, []);
    return gaveUpAtMismatch({ ...launch, report: {}, exit: { code: 1 } }, received);
  };
  t.ok(mayAbortAfter("1 initialize 1", "2 initialize 2", "1 1.1"));
  t.notOk(mayAbortAfter("1 initialize 1", "2 initialize 2", "2 2.1"));
  t.notOk(mayAbortAfter("1 initialize 1", "1 1.1"));
});
