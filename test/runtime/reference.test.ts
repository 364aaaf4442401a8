import t from "tap";
import { run } from "../../src/index.js";
import { referenceBin } from "../support/python.js";
import { referenceRuntime } from "../support/reference.js";
import { checkIn, withStatus } from "../support/reports.js";

t.jobs = 2;

function testRelease(release, name, options, assert) {
  const bin = referenceBin(t, release);
  if (!bin) return;
  t.test(`ecp-runtime ${release} ${name}`, async (t) => {
    const report = await run({ ...referenceRuntime(bin), ...options });
    assert(t, report, (id) => checkIn(report, id));
  });
}

testRelease("0.10.0", "is core", { runs: 0 }, (t, report, check) => {
  t.match(report, { grade: "core", exit_code: 1, protocol_version: "1.0", incomplete: null });
  t.same(withStatus(report, "blocked", "error"), []);
  const failed = withStatus(report, "fail");
  t.same(failed.filter((id) => check(id).tier === "strict").sort(), [
    "crash/child-holds-pipes",
    "handshake/any-capabilities",
    "result/types",
    "sse/bom",
    "sse/unicode-line-separators",
    "timeout/trickled-response",
    "timeout/unread-input",
  ]);
  const hardened = [
    "accept/foreign-names",
    "dataset/bom",
    "interrupt/keeps-work",
    "manifest/bad-pattern",
  ];
  for (const id of [...hardened, "process/drains-stderr", "report/strict-json"])
    t.ok(failed.includes(id), id);
  t.same(
    withStatus(report, "skip").filter((id) => !id.startsWith("judge/")),
    ["reset/bounded", "reset/heeded", "grader/not-called"],
    "every extension is found, no reset is sent, and not_called is refused",
  );

  const { record, actual } = check("result/types");
  t.match(actual, "its report was not written");
  t.match(
    record.scenarios[0].steps.find(({ offending }) => offending),
    { allowed: ["protocol_error"], sent: true, reply: /"result":\{"status":[[{]/ },
  );
  t.match(record.stderr, "unhashable");
  t.notMatch(
    JSON.stringify(report),
    /ecp-conformance-\w{6}\//,
    "no scratch path is left in the report",
  );
});

testRelease("0.9.0", "is legacy", { only: ["negotiation/*"] }, (t, report, check) => {
  t.match(report, { protocol_version: "0.1", exit_code: 0 });
  t.equal(check("negotiation/other-major").status, "skip");
  t.equal(check("negotiation/legacy-agent").status, "pass");
  t.equal(check("negotiation/offers-version").status, "fail");
  t.same(withStatus(report, "blocked", "error"), []);
});

testRelease(
  "0.7.0",
  "aborts",
  { only: ["degrade/no-abort", "grader/equals", "budget/*"] },
  (t, report, check) => {
    t.equal(report.exit_code, 1);
    t.match(check("degrade/no-abort"), {
      status: "fail",
      tier: "core",
      actual: /report was not written/,
    });
    t.equal(check("grader/equals").status, "pass");
    t.equal(check("budget/stops-steps").status, "skip");
    t.match(report.warnings, [/refuses --audit-out/, /refuses --max-duration/]);
  },
);

testRelease(
  "0.7.0",
  "aborts too often to play every case",
  { only: ["result/member-types"] },
  (t, report, check) => {
    t.match(check("result/member-types"), { status: "fail", cause: "abort" });
    t.match(report.warnings.join("\n"), /its others were left out/);
    // Each fault that aborts takes a launch to find, and more to show that it does so every time.
    t.ok(report.cost.launches <= 40, "at most 40 launches", report.cost);
  },
);
