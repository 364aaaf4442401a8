// A small part of bench/chance/runtimes.ts. Its third runtime, which is steady, is among the
// planted ones.
import t from "tap";
import { run } from "../../src/index.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";
import { plantedRuntimes } from "./planted/build.js";

t.jobs = 3;
const folder = scratch(t);
const runtimeThat = await plantedRuntimes(folder);
const env = { CHANCE_SEED: "1", CHANCE_FLAG: `${folder}/flag` };
const judge = (name, only) =>
  run({ role: "runtime", target: runtimeThat(name), env, only, jobs: 1, runtimeTimeout: 1 });

t.test(
  "a runtime that loses one reply in 100 fails for that, and not for a long run",
  async (t) => {
    const report = await judge("loses one reply in 100", ["run/healthy-steps", "run/long"]);
    t.same(withStatus(report, "fail"), ["run/healthy-steps"]);
    t.equal(checkIn(report, "run/healthy-steps").cause, "lost-reply");
  },
);

t.test(
  "a runtime that records one failed check as passed fails the plain rule about scores",
  async (t) => {
    const only = [
      "grader/scores",
      "grader/contains",
      "grader/all-run",
      "report/totals",
      "process/exit-status",
    ];
    const report = await judge("records one failed check as passed, once", only);
    t.same(withStatus(report, "fail"), ["grader/scores"]);
  },
);

t.test(
  "a missing text that passes once is not put down to how missing texts are graded",
  async (t) => {
    const target = `CHANCE_FLAG='${folder}/no-text' ${runtimeThat("records one failed check as passed, once")}`;
    const report = await run({
      role: "runtime",
      target,
      only: ["grader/scores", "grader/no-text"],
      jobs: 1,
    });
    t.same(withStatus(report, "fail"), ["grader/scores"]);
    t.match(
      checkIn(report, "grader/scores").expected,
      /"policy"/,
      "the slip fell on a step with no text",
    );
  },
);

t.test(
  "a score that is wrong by chance is not put down to the long run in which it is sure to show",
  async (t) => {
    const report = await judge("turns one verdict in 25 round", [
      "run/long",
      "request/any-text",
      "grader/scores",
    ]);
    t.same(withStatus(report, "fail"), ["grader/scores"]);
  },
);

t.test(
  "an abort that does not come again fails the rule against aborts, not that of the last fault",
  async (t) => {
    const report = await judge("aborts at one reply, once", [
      "degrade/no-abort",
      "endpoint/any-json-response",
    ]);
    t.same(withStatus(report, "fail"), ["degrade/no-abort"]);
  },
);

t.test("a wrong score is not taken for a sign that the runtime has read a variable", async (t) => {
  const runtime = runtimeThat("fails every check");
  const target = `f() { [ "$1" = --help ] || env -u ECP_MAX_DURATION ${runtime} "$@"; }; f`;
  const report = await run({
    role: "runtime",
    target,
    only: ["budget/variable"],
    runtimeTimeout: 1,
  });
  t.match(checkIn(report, "budget/variable"), { status: "skip", unsupported: true });
});

t.test(
  "a case whose budget is spent before its first step is played again with a longer one",
  async (t) => {
    const only = ["budget/stops-steps", "budget/variable"];
    t.same(withStatus(await judge("takes over a second to reach its agent", only), "pass"), only);
  },
);

t.test(
  "a runtime that crashes at a dataset, which it does not know, fails no check for that",
  async (t) => {
    const report = await judge("has no datasets, and crashes when it comes to one", [
      "dataset/jsonl",
      "result/status",
    ]);
    t.same(
      [withStatus(report, "pass"), withStatus(report, "skip")],
      [["result/status"], ["dataset/jsonl"]],
    );
  },
);

t.test("a runtime that reads SSE as Latin-1 is told so by one finding", async (t) => {
  const report = await judge("reads SSE as Latin-1", [
    "sse/utf-8",
    "sse/bom",
    "sse/unicode-line-separators",
  ]);
  t.same(withStatus(report, "fail"), ["sse/utf-8"]);
  t.match(checkIn(report, "sse/bom"), { status: "blocked", message: /UTF-8/ });
});
