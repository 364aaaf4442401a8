import { reportSchema } from "../../src/report/schema.js";

const rule = {
  level: "MUST",
  source: "JSON-RPC 2.0 §5.1",
  text: "An unknown method is answered with error -32601.",
};

export const exchange = {
  kind: "agent",
  transport: "stdio",
  events: [
    { at_ms: 0.4, direction: "sent", text: '{"jsonrpc":"2.0","id":1,"method":"agent/nope"}\n' },
    {
      at_ms: 12,
      direction: "received",
      text: '{"id":1,"error":{"code":-32000}}',
      offending: "-32000",
    },
    { at_ms: 14, direction: "note", text: "closed stdin" },
  ],
  stderr: "Traceback (most recent call last):\nKeyError: 'agent/nope'\n",
  exit: "exited with status 1",
};

const step = (input, fault, allowed, status, exit_reason) => {
  const offending = !allowed.includes(exit_reason);
  return { input, fault, allowed, sent: status !== "skipped", status, exit_reason, offending };
};

export const played = {
  kind: "runtime",
  transport: "http",
  command: "my-runtime --manifest m.yaml",
  timeout_s: 1,
  setup: "a budget of 5 s",
  scenarios: [
    {
      name: "hang-in-the-middle",
      exit_reason: "agent_error",
      steps: [
        step("one", null, ["ok"], "ok", "ok"),
        {
          ...step("two", "hang", ["timeout"], "failed", "agent_error"),
          reply: "nothing, for ever",
        },
        step("three", null, ["skipped"], "skipped", "skipped"),
      ],
    },
  ],
  journal: [{ at_ms: 80, agent: 1, text: "played hang" }],
  stderr: "",
  exit: "exited with status 2",
};

const HANDSHAKE = [
  [
    "sent",
    '{"jsonrpc":"2.0","id":1,"method":"agent/initialize","params":{"protocol_version":"1.0","config":{}}}',
  ],
  ["note", "HTTP 200, application/json"],
  ["received", '{"jsonrpc":"2.0","id":1,"result":{"name":"mine"}}'],
];

/** The record of a handshake and one message, which drew `answer`: [direction, text, offending] for each event. */
export function answered(message, answer, rest = {}) {
  const events = [...HANDSHAKE, ["sent", message, message], ...answer];
  return {
    ...{
      kind: "agent",
      transport: "http",
      stderr: "Listening on port 8000\n",
      exit: null,
      ...rest,
    },
    events: events.map(([direction, text, offending], at_ms) => ({
      ...{ at_ms, direction, text, offending },
      usual: at_ms < HANDSHAKE.length || undefined,
    })),
  };
}

export const failure = (id, record = exchange) => ({
  expected: "error -32601",
  actual: "error -32000",
  shown: "alone",
  record,
  case: `cases/${id.replace("/", "-")}.json`,
  rerun: `ecp-conformance --target my-agent --only ${id}`,
});

export function check(id, tier, status, rest = {}) {
  const message = {
    pass: "ok",
    fail: "error -32000",
    skip: "Only for HTTP.",
    blocked: "No budget.",
    error: "Bug.",
  };
  return {
    ...{ id, name: id, method: "agent/step", tier, status, rule, fix: "Add a default branch." },
    ...{
      passed: status === "pass",
      message: message[status],
      exercised: status === "pass" ? 3 : 0,
    },
    ...(status === "fail" && failure(id)),
    ...rest,
  };
}

/** Goes through JSON and the schema, so a renderer gets no more than a saved report.json holds. */
export function report(checks, rest = {}) {
  const draft = {
    ...{
      report_version: 1,
      tool: { name: "ecp-conformance", version: "0.1.0" },
      check_set: "a1b2c3",
    },
    ...{
      platform: { os: "linux", arch: "x64", node: "20.20.0" },
      started_at: "2026-01-01T00:00:00.000Z",
    },
    ...{
      mode: "suite",
      role: "agent",
      target: "my-agent",
      label: null,
      transport: "stdio",
      protocol_version: "1.0",
    },
    ...{
      seed: 7,
      required: "strict",
      grade: "hardened",
      incomplete: null,
      exit_code: 0,
      conformant: true,
    },
    ...{
      passed: 1,
      failed: 0,
      total: 1,
      duration_ms: 1234,
      cost: { launches: 2, steps: 1, messages: 40 },
    },
    ...{ warnings: [], checks, ...rest },
  };
  return reportSchema.parse(JSON.parse(JSON.stringify(draft)));
}

export const passing = check("a/passes", "core", "pass");
export const known = { reason: "fix pending", flaky: false };

/** One check of every standing. */
export const mixed = report(
  [
    passing,
    check("a/skipped", "core", "skip"),
    check("a/warns", "hardened", "fail"),
    check("a/fails", "strict", "fail"),
    check("a/known", "strict", "fail", { known }),
    check("a/blocked", "strict", "blocked"),
    check("a/errs", "strict", "error"),
  ],
  { grade: "core", exit_code: 1, conformant: false, passed: 1, failed: 4, total: 5 },
);

const timedOut = {
  ...failure("r/timeout", played),
  cause: "wrong-reason",
  detail: "agent_error",
  fault: "hang",
};
const row = (fault, transport, verdict, recorded, rest = {}) => ({
  ...{ fault, at: "step", transport, allowed: ["timeout"], recorded, verdict, check: "r/timeout" },
  scenario: {
    name: "one",
    exit_reason: recorded,
    steps: [
      step("before", null, ["ok"], "ok", "ok"),
      {
        ...step("at", fault, ["timeout"], "failed", recorded),
        reply: "half a line",
        offending: verdict === "fail",
      },
    ],
  },
  ...rest,
});

export const runtime = report([passing, check("r/timeout", "core", "fail", timedOut)], {
  ...{
    role: "runtime",
    target: "my-runtime",
    transport: "both",
    grade: "none",
    exit_code: 1,
    conformant: false,
  },
  faults: [
    row("hang", "stdio", "pass", "timeout", { summary: "never answers" }),
    // Handled in one launch, but the check saw it mishandled in another.
    row("hang", "http", "pass", "timeout"),
    row("late", "stdio", "fail", "timeout", {
      cause: "not-in-time",
      message: "it was still waiting after 17 s",
    }),
    row("exit", "stdio", "fail", null, {
      at: "initialize",
      cause: "abort",
      message: "it wrote no report",
    }),
    row("mute", "stdio", "unjudged", null, { message: "No exit_reason was found." }),
  ],
});

/** A check that failed because a web framework refused `message`. */
export function refused(id, tier, message, status = 422) {
  const body = JSON.stringify({ detail: [{ input: { jsonrpc: "2.0", message } }] });
  const record = answered(message, [
    ["note", `HTTP ${status}, application/json`],
    ["received", body],
  ]);
  const typed = {
    cause: "http-status",
    detail: String(status),
    fix: `Mend ${id}. Take the raw body.`,
  };
  return check(id, tier, "fail", {
    ...failure(id, record),
    ...typed,
    actual: `HTTP ${status} with no reply`,
  });
}

/** Out of order: three checks with one symptom, a core failure and a warning. */
export const grouped = report(
  [
    passing,
    refused("g/null-id", "hardened", '{"id":null}'),
    check("g/alone", "strict", "fail"),
    refused("g/parse", "strict", "{"),
    refused("g/batch", "strict", "[]"),
    refused("g/params", "core", '{"id":4}', 500),
    check("g/warns", "hardened", "fail"),
  ],
  { grade: "none", exit_code: 1, conformant: false },
);

export const evidence = {
  ...{ members: ["public_output"], statuses: ["done"], tools: [], steps: { valid: 20, errors: 3 } },
  manifest: { file: "ecp.yaml", scenarios: { played: 2, of: 5 }, steps: { played: 8, of: 30 } },
};

export const errorReplies = [
  {
    code: -32000,
    message: "KeyError: '77'",
    count: 157,
    input: "order 77",
    outcome: "allowed",
    case: "cases/error.json",
    rerun: "ecp-conformance replay cases/error.json --target my-agent",
  },
  { code: -32603, message: "Failed", count: 2, input: "hi", outcome: "steady", check: "a/fails" },
];

/** A report with every optional part. */
export const full = report(
  [
    ...mixed.checks,
    check("a/provoked", "strict", "fail", {
      broke: {
        id: "a/general",
        rule: { ...rule, text: "Every reply is JSON." },
        fix: "Serialise the reply.",
      },
      shown: "in-company",
      where: "scenario refund, step 2",
      repeats: { passed: 2, of: 5, flaky: true },
      seen: { times: 1, of: 6 },
      more: [failure("a/provoked", played)],
    }),
    refused("g/parse", "strict", "{"),
    refused("g/batch", "strict", "[]"),
  ],
  {
    ...{
      mode: "fuzz",
      label: "Mine",
      grade: null,
      exit_code: 1,
      conformant: false,
      faults: runtime.faults,
    },
    incomplete: "The target could not be restarted:\n$ my-agent\nsh: my-agent: not found",
    evidence,
    overhead: { launch_ms: 412.3, step_ms: 0.456 },
    warnings: ["The URL shares state between runs."],
    set_aside: 2,
    error_replies: errorReplies,
    held_back: ["At most 200 steps were sent; --stubbed lifts that."],
    coverage: { cases: { session: 12, garbage: 30 }, messages: { batch: 9 } },
    stale_baseline: [{ id: "a/fixed", why: "It now passes." }],
  },
);

const failed = { exit_code: 1, conformant: false };
const incomplete = {
  exit_code: 3,
  conformant: false,
  grade: "none",
  incomplete: "It could not be reached.",
};

/** Each way for a run to end, on its own. */
export const OUTCOMES = {
  "a pass": report([passing, check("a/b", "core", "skip")]),
  "a failure": report([passing, check("a/b", "strict", "fail")], { ...failed, grade: "core" }),
  "a warning": report([passing, check("a/b", "hardened", "fail")], { grade: "strict" }),
  "blocked above the required tier": report([passing, check("a/b", "hardened", "blocked")], {
    grade: "strict",
  }),
  "a known failure": report([passing, check("a/b", "core", "fail", { known })], { grade: "none" }),
  "a stale baseline": report([passing], {
    ...failed,
    stale_baseline: [{ id: "a/passes", why: "It now passes." }],
  }),
  "blocked in spite of the baseline": report(
    [passing, check("a/b", "core", "blocked", { known })],
    incomplete,
  ),
  "interrupted with nothing amiss": report([passing], { ...incomplete, grade: "hardened" }),
  "no checks": report([], incomplete),
};

/** Each would forge a result, or break a format, if it were not escaped. */
export const AWKWARD = [
  "x\nok 9 - forged\r\nBail out!\n  ...\n1..1 # SKIP \\# TODO # time=1ms {",
  "::error::forged\n  ::add-mask::x\r::stop-commands::x ##[error]forged ##vso[task.complete] %0A::warning::x,a=b",
  "\x1b[2J\x00\x07\x9b\x85\u2028\u202e\ud800 \uffff\\",
  ']]></failure></script></pre></title><img src=x class="forged"><script>forged()</script>" onclick="forged()\' &lt;',
  "` `` | a \\| b\n```\n# forged\n- [forged](x.html) ![forged](x.png) **forged** ~~forged~~ <b> www.x.invalid http://x.invalid `",
];

const ENUMS = new Set(
  "mode role transport required grade tier level shown kind direction at verdict outcome".split(
    " ",
  ),
);

/** Puts `text` into every free string of a report, the keys of its coverage included. */
export function saturated(base, text) {
  const fill = (key, value) => {
    if (key === "coverage") return { cases: { [text]: 1 }, messages: { [text]: 1 } };
    const isEnum =
      ENUMS.has(key) || (key === "status" && /^(pass|fail|skip|blocked|error)$/.test(value));
    return typeof value === "string" && !isEnum ? text : value;
  };
  return reportSchema.parse(JSON.parse(JSON.stringify(base), fill));
}
