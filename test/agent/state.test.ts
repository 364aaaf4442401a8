import { join } from "node:path";
import t from "tap";
import { replay, run } from "../../src/index.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";
import { noisy, REFUND_MANIFEST, shop } from "./planted/shop.js";

t.jobs = 3;

const stateOf = (traits, transport) =>
  run({ ...shop(traits, transport), only: ["state/*"], runs: 0 });

for (const traits of noisy) {
  t.test(`replies that vary are no fault: ${traits}`, async (t) => {
    t.same(withStatus(await stateOf(traits, "http"), "fail", "blocked", "error"), []);
  });
}

for (const [traits, transport, id] of [
  ["reset-keeps quotes-history wording no-usage", "stdio", "state/reset-clears"],
  ["reset-keeps counts-turns clock no-usage", "stdio", "state/reset-clears"],
  ["third-reset-keeps recalls-when-asked no-usage", "http", "state/reset-clears"],
  ["one-turn-late quotes-input wording", "http", "state/answers-own-step"],
  ["initialize-keeps cached", "http", "state/initialize-clears"],
  ["usage-for-life stateless-prompt", "stdio", "state/usage-per-step"],
  ["total-adds-up", "stdio", "state/usage-per-step"],
]) {
  t.test(`${traits} fails ${id}`, async (t) => {
    t.same(withStatus(await stateOf(traits, transport), "fail"), [id]);
  });
}

t.test("with nothing steady to compare, the check is skipped", async (t) => {
  t.match(checkIn(await stateOf("clock no-usage"), "state/reset-clears"), {
    status: "skip",
    message: /steady/,
  });
});

for (const [traits, id, fix] of [
  ["one-turn-late quotes-input", "state/answers-own-step", /wait until the turn is complete/],
  ["third-reset-keeps quotes-history", "state/reset-clears", /only at times/],
  ["keeps-question asks-what", "state/reset-ends-pause", /the pending question/],
]) {
  t.test(`in a whole run, ${traits} fails ${id} alone`, async (t) => {
    const report = await run({ ...shop(traits), manifest: REFUND_MANIFEST });
    t.same(withStatus(report, "fail", "blocked", "error"), [id]);
    t.match(checkIn(report, id), { tier: "hardened", fix });
  });
}

const PAUSE = "state/reset-ends-pause";
const pauseOf = (traits, transport, options) =>
  run({
    ...shop(traits, transport),
    manifest: REFUND_MANIFEST,
    only: [PAUSE],
    runs: 0,
    ...options,
  });

for (const [traits, transport, expected] of [
  ["", "stdio", { status: "pass" }],
  ["asks-what wording", "http", { status: "pass" }],
  ["refunds-at-any-yes", "stdio", { status: "skip", message: /not do on a fresh agent/ }],
  ["keeps-question asks-what wording", "http", { status: "fail", actual: /a call of "refund"/ }],
  ["keeps-question asks-what hides-tools", "stdio", { status: "fail", actual: /"Done\."/ }],
]) {
  t.test(
    `a reset at a pause gives ${expected.status} for "${traits}" over ${transport}`,
    async (t) => {
      t.match(checkIn(await pauseOf(traits, transport), PAUSE), expected);
    },
  );
}

t.test("a pause that outlives a reset names its step, and replays with no manifest", async (t) => {
  const out = scratch(t);
  const failure = checkIn(await pauseOf("keeps-question asks-what", "stdio", { out }), PAUSE);
  t.equal(failure.where, 'scenario "Refund", step 2');
  const statusWith = async (traits) =>
    checkIn(await replay(join(out, failure.case), shop(traits)), PAUSE).status;
  t.equal(await statusWith("keeps-question asks-what"), "fail");
  t.equal(await statusWith("asks-what"), "pass");
});

t.test("with no steps to settle it, a pause is not reset, and blocks nothing", async (t) => {
  const report = await pauseOf("refunds-at-any-yes", "stdio", {
    only: [PAUSE, "step/status"],
    maxSteps: 8,
  });
  t.match(checkIn(report, PAUSE), { status: "skip", message: /--max-steps/ });
  t.match(report, { exit_code: 0, evidence: { manifest: { steps: { played: 2 } } } });
});
