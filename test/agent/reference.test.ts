import t from "tap";
import { fuzz, run } from "../../src/index.js";
import { inRoot } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { sdkAgent } from "../support/reference.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";

const STRICT_FAULTS = {
  stdio: ["jsonrpc/invalid-request", "jsonrpc/parse-error", "notification/no-reply"],
  http: [
    "batch/empty",
    "http/notification-accepted",
    "http/response-accepted",
    "jsonrpc/invalid-request",
    "notification/no-reply",
  ],
};

const [current, legacy] = ["0.10.0", "0.9.0"].map((release) => referenceBin(t, release));

for (const [transport, faults] of current ? Object.entries(STRICT_FAULTS) : []) {
  t.test(`ecp-sdk 0.10.0 is core over ${transport}`, async (t) => {
    const report = await run(sdkAgent(current, transport));
    t.match(report, { grade: "core", exit_code: 1, protocol_version: "1.0", incomplete: null });
    t.same(brokenMusts(report).sort(), faults);
    t.same(withStatus(report, "blocked", "error"), []);
    t.match(checkIn(report, "jsonrpc/invalid-request"), {
      actual: /-32601/,
      more: [{ actual: /^a result/ }],
    });
  });
}

for (const transport of current ? ["stdio", "http"] : []) {
  t.test(`the shipped baseline excuses an ordinary SDK agent over ${transport}`, async (t) => {
    const report = await run({
      ...sdkAgent(current, transport, "sdk_chat_agent.py"),
      baseline: inRoot(`reports/baselines/ecp-sdk-${transport}.yaml`),
      require: "hardened",
    });
    t.match(report, { exit_code: 0, warnings: { length: 0 } });
  });
}

if (current) {
  t.test("generated cases alone find the same over stdio", async (t) => {
    const report = await fuzz({
      ...sdkAgent(current, "stdio"),
      stubbed: true,
      seed: 4,
      runs: 150,
      skip: ["id/*", "json/*"],
    });
    t.same(brokenMusts(report).sort(), STRICT_FAULTS.stdio);
  });
}

if (legacy) {
  t.test("ecp-sdk 0.9.0 is legacy", async (t) => {
    const report = await run(sdkAgent(legacy, "stdio"));
    t.match(report, { grade: "core", protocol_version: "0.1" });
    t.equal(checkIn(report, "version/other-major").status, "skip");
    t.equal(checkIn(report, "version/named").status, "fail");
  });
}
