// The list of error replies, and their saved cases.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { fuzz, replay, run } from "../../src/index.js";
import { cli, scratch } from "../support/paths.js";
import { withStatus } from "../support/reports.js";
import { shop, writeShopManifest } from "./planted/shop.js";

t.setTimeout(600_000);
t.jobs = 2;

const { target } = shop("unknown-orders-raise");

t.test("fuzzing names an error once, with an input that replay and call reproduce", async (t) => {
  const out = scratch(t);
  const manifest = writeShopManifest(out, { rows: 3 });
  const report = await fuzz({ target, manifest, stubbed: true, seed: 1, runs: 150, out });
  t.same([report.exit_code, withStatus(report, "fail")], [0, []]);
  const errors = report.error_replies.filter(({ message }) => message.includes("KeyError"));
  t.match(errors, { length: 1, 0: { outcome: "allowed", rerun: /replay/ } });
  const [{ count, input, message, check, case: file }] = errors;
  t.ok(
    count > 1 && input.length <= 12 && check === undefined,
    "it is counted, and short",
    errors[0],
  );
  t.equal(JSON.parse(readFileSync(join(out, file), "utf8")).case.moves.length, 2);

  const replayed = await replay(join(out, file), { target });
  t.match(replayed, { exit_code: 0, error_replies: [{ message }] });
  t.equal(replayed.cost.steps, 2, "a replay sends a plain step and the case, and shrinks nothing");
  const called = await execa(cli, ["call", "--target", target, "--", input], { reject: false });
  t.match(called.stdout, message);
});

t.test(
  "an error for an input of the manifest fails a check, and has that check's case",
  async (t) => {
    const out = scratch(t);
    const manifest = writeShopManifest(out, { rows: 12 });
    const report = await run({ target, manifest, only: ["step/everyday-result"], runs: 0, out });
    const [failure] = report.checks;
    t.equal(failure.status, "fail");
    const errors = report.error_replies.filter(({ message }) => message.includes("KeyError"));
    t.match(errors, {
      length: 1,
      0: { count: 2, outcome: "steady", check: failure.id, case: failure.case, input: /A11[01]/ },
    });
  },
);

t.test("the suite finds a case for an error of overlapping steps, after its checks", async (t) => {
  const progress = [];
  const onEvent = (event) => event.type === "progress" && progress.push(event);
  const report = await run({ ...shop("raises-when-busy", "http"), onEvent });
  t.match(report, {
    exit_code: 0,
    error_replies: [{ outcome: "allowed", occasion: "overlap", case: /error-reply/ }],
  });
  const firstTry = progress.findIndex(({ detail }) => detail === "an error reply");
  t.ok(firstTry > progress.findLastIndex(({ done }) => done !== undefined));
});

t.test("an agent that is not stubbed is never sent a part of the user's input", async (t) => {
  const out = scratch(t);
  const env = { STEP_LOG: join(out, "steps.jsonl") };
  // The suite also plays these two backwards, and the agent then has nothing to confirm.
  const steps = [{ input: "Refund 25 dollars" }, { input: "Yes" }];
  const manifest = join(out, "ecp.yaml");
  const scenarios = [{ name: "Refund", steps }];
  writeFileSync(manifest, JSON.stringify({ manifest_version: "v1", name: "a", target, scenarios }));
  const report = await run({ manifest, env, only: ["state/reset-clears"], runs: 0 });
  t.match(report.error_replies, [{ message: /nothing to confirm/, outcome: "allowed" }]);

  const sent = readFileSync(env.STEP_LOG, "utf8").trim().split("\n").map(JSON.parse);
  const isWhole = (text) => ["hello", "Refund 25 dollars", "Yes"].some((it) => text.includes(it));
  t.same(
    sent.filter((text) => !isWhole(text)),
    [],
  );
  t.ok(sent.filter((text) => text === "Yes").length <= 5);
});
