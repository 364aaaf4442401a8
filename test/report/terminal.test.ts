import { stripVTControlCharacters } from "node:util";
import t from "tap";
import { renderAnnotations } from "../../src/report/github.js";
import { FORMATS, render, renderMatrix } from "../../src/report/render.js";
import { PRACTICE, REFERENCE } from "../../src/report/rule.js";
import { renderTerminal } from "../../src/report/terminal.js";
import {
  AWKWARD,
  check,
  exchange,
  evidence,
  failure,
  full,
  grouped,
  mixed,
  played,
  report,
  runtime,
  saturated,
} from "./samples.js";

const view = (report, colour = false) => renderTerminal(report, { colour, out: "out" });
const blocks = (report) => view(report).trimEnd().split("\n\n");
/** What GitHub's and Azure's runners take for a command. */
const COMMAND = /^\s*::|##\[|##vso\[/m;
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/u;

t.test("a failure comes first, with all that is needed to fix it", async (t) => {
  t.same(blocks(mixed)[1].split("\n"), [
    "FAIL a/fails (strict)",
    "  rule      An unknown method is answered with error -32601. (MUST, JSON-RPC 2.0 §5.1)",
    '  sent      {"jsonrpc":"2.0","id":1,"method":"agent/nope"}',
    '> received  {"id":1,"error":{"code":-32000}}',
    "  note      closed stdin",
    "  expected  error -32601",
    "  actual    error -32000",
    "  stderr    Traceback (most recent call last):",
    "  stderr    KeyError: 'agent/nope'",
    "  exit      exited with status 1",
    "  fix       Add a default branch.",
    "  rerun     ecp-conformance --target my-agent --only a/fails",
  ]);
});

t.test(
  "the run ends with what to fix, in order, then the warnings, then one command",
  async (t) => {
    t.same(
      blocks({
        ...grouped,
        checks: grouped.checks.filter(({ id }) => id !== "g/params"),
        grade: "core",
      })
        .slice(-2)
        .join("\n")
        .split("\n"),
      [
        "To reach the grade strict, 3 more checks must pass:",
        "  1. g/parse, g/batch: An HTTP response has the wrong status (422). Take the raw body.",
        "  2. g/alone: Add a default branch.",
        "Warnings:   g/null-id, g/warns",
        "Grade:      core; 1 of 1 checks up to strict passed; run failed",
        "Cost:       2 launches, 1 step, 40 messages, 1.2 s",
        "Report:     out/report.html, with saved cases in out/cases",
        "Next:       ecp-conformance --target my-agent --only g/parse",
      ],
    );
  },
);

t.test("one symptom is shown once, without the handshake or the banner", async (t) => {
  const text = view(grouped);
  t.equal(text.match(/note +HTTP 422/g).length, 1);
  t.match(
    text,
    /^ {2}fails +g\/parse \(strict\): sent `\{`; expected error -32601\n +fix +Mend g\/parse\.$/m,
  );
  t.equal(blocks(grouped)[2].match(/Take the raw body/g).length, 1, "the same fix is not repeated");
  t.notMatch(text, /agent\/initialize|Listening/);
});

t.test("checks that fail alike are listed under a fix only if it is theirs", async (t) => {
  const crashed = (id, fix) => check(id, "core", "fail", { cause: "crash", fix });
  const checks = [
    crashed("a/1", "Catch it."),
    crashed("a/2", "Catch it."),
    crashed("a/3", "Wait."),
  ];
  t.same(
    blocks(report(checks, { grade: "none" }))
      .at(-2)
      .split("\n")
      .slice(1),
    ["  1. a/1, a/2: The agent exited or dropped the connection. Catch it.", "  2. a/3: Wait."],
  );
});

t.test("the summary says what was played, and what it cost", async (t) => {
  const cost = { launches: 1, steps: 2, messages: 3, tokens: { input: 70, output: 5, total: 80 } };
  const coverage = { cases: { session: 12, garbage: 30 }, messages: {} };
  const fuzzed = report([], { mode: "fuzz", seed: 7, evidence, cost, coverage });
  t.same(blocks(fuzzed).at(-1).split("\n").slice(1, -2), [
    "Errors:     3 of 20 valid steps got an error reply",
    "Played:     42 generated cases, with --seed 7",
    "            2 of 5 scenarios and 8 of 30 steps of ecp.yaml",
    "Not tested: Tool calls: the agent made none. If it has tools, add a scenario that makes one.",
    "Cost:       1 launch, 2 steps, 3 messages, 80 tokens (70 in, 5 out), 1.2 s",
  ]);
});

t.test("of what was not tested, the summary has only what the user can change", async (t) => {
  const skipped = (id, message, rest) => check(id, "strict", "skip", { message, ...rest });
  const checks = [
    skipped("step/usage", "Never seen: a token count."),
    skipped("http/get", "It applies to http only."),
    skipped("initialize/needs", "It takes a --manifest.", { option: "--manifest" }),
    skipped("judge/verdict", "It needs --llm-judge.", { option: "--llm-judge" }),
    skipped("judge/bounded", "It needs --llm-judge.", { option: "--llm-judge" }),
  ];
  const gaps = (changes) => /^Not tested: ([^]*)\nCost/m.exec(view(report(checks, changes)))?.[1];
  t.same(gaps({}).split(/\n +/), [
    "initialize/needs. It takes a --manifest.",
    "judge/verdict and 1 more. It needs --llm-judge.",
  ]);
  t.notMatch(gaps({ evidence }), "--manifest", "an option that was given is not asked for");
  t.match(gaps({ evidence }), /manifest's other steps.*--max-steps/);
  t.equal(gaps({ mode: "fuzz" }), undefined);
});

t.test("error replies are listed, with whether each counts and why", async (t) => {
  const error = (outcome, count, rest) => ({
    code: -32000,
    message: "KeyError: '7'",
    input: "order 7",
    outcome,
    count,
    ...rest,
  });
  const error_replies = [
    error("chance", 3),
    error("allowed", 157, { case: "cases/error.json", rerun: "ecp-conformance replay x" }),
    error("steady", 1, { check: "a/b" }),
    error("allowed", 2, { occasion: "overlap" }),
  ];
  const shown = blocks(report([check("a/b", "hardened", "pass")], { error_replies }));
  t.match(shown[1], /^AGENT error -32000, once\n[^]*It counts against .* a\/b \(hardened\) fails/);
  t.same(shown[2].split("\n"), [
    "AGENT error -32000, 157 times",
    "  message   KeyError: '7'",
    '  input     "order 7"',
    "  verdict   It does not count against the grade: it comes every time, but an agent may answer this step with an error. To demand a result, put the step in a manifest.",
    "  rerun     ecp-conformance replay x",
  ]);
  t.match(shown[3], /3 times[^]*does not count .* did not draw it every time/);
  t.match(shown[4], /note +The step was sent together with other requests[^]*while it is busy/);
  t.match(shown.at(-1), /saved cases[^]*Next: +ecp-conformance replay x$/);
  t.match(render(report([], { error_replies }), "md"), /## Error replies[^]*KeyError: '7'/);
});

t.test("only a rule from a specification is called a MUST or a SHOULD", async (t) => {
  const shown = (source) => {
    const rule = { level: "SHOULD", source, text: "Exit soon." };
    return view(report([check("a/b", "hardened", "fail", { rule })]));
  };
  t.match(shown("ECP §7"), "Exit soon. (SHOULD, ECP §7)");
  t.match(shown(PRACTICE), "Exit soon. (common practice, not in the spec)");
  t.match(shown(REFERENCE), "Exit soon. (from the reference runtime, not in the spec)");
});

t.test(
  "a failure by chance says how often it was seen, as a warning and in a group too",
  async (t) => {
    const checks = grouped.checks.map((each) => ({ ...each, seen: { times: 1, of: 4 } }));
    t.equal(view({ ...grouped, checks }).match(/seen in 1 of 4 tries/g).length, 6);
    t.notMatch(
      view(report([check("a/b", "core", "fail", { seen: { times: 4, of: 4 } })])),
      "seen in",
    );
  },
);

t.test(
  "a check's further failures have their own fixes, and those that differ only in fault are one",
  async (t) => {
    const met = (fault, cause, rest) => ({ ...failure("a/b", played), fault, cause, ...rest });
    const more = [
      met("null-status", "abort"),
      met("no-id", "wrong-reason", { fix: "Match ids." }),
      met("x", "abort"),
    ];
    t.match(
      blocks(report([check("a/b", "core", "fail", { ...met("array-status", "abort"), more })]))[1]
        .split("\n")
        .slice(-3),
      [
        /^ {2}also +the same with 2 other faults: null-status, x$/,
        /^ {2}also +expected/,
        /^ {2}fix +Match ids\.$/,
      ],
    );
  },
);

t.test(
  "an agent that did not start is shown its stderr, and given no advice but its checks'",
  async (t) => {
    const record = { ...exchange, stderr: "python3: can't open file 'x.py'\n" };
    const dead = (id) =>
      check(id, "core", "fail", {
        record,
        cause: "crash",
        detail: "at start",
        fix: "Run it alone.",
      });
    const text = view(report([dead("a/b"), dead("a/c")], { grade: "none" }));
    t.match(
      text,
      /same way: the agent did not start\n[^]*stderr +python3: can't open[^]*fix +Run it alone/,
    );
    t.notMatch(text, /catch/i);
  },
);

t.test("a runtime's failure shows its plan, and what the fault agent sent", async (t) => {
  t.match(view(runtime), /plan +1 scenario over http, timeout 1 s; a budget of 5 s/);
  t.match(view(runtime), /step 2 +hang: allowed timeout, recorded agent_error/);
  t.match(view(runtime), /agent +nothing, for ever/);
});

t.test("every other part of a report is told", async (t) => {
  const parts = [
    /^ {2}broke +a\/general: Every reply is JSON/m,
    /only after the earlier traffic/,
    /^ {2}fix +Serialise the reply/m,
    /^ {2}where +scenario refund, step 2/m,
    /^ {2}also +expected error -32601; got error -32000/m,
    /^Held back: +At most 200 steps/m,
    /^WARN a\/warns \(hardened\)/m,
    /^KNOWN a\/known: fix pending$/m,
    /^ERROR 1 check: Bug/m,
    /^FLAKY a\/provoked: passed 2 of 5 runs/m,
    /^NOTE The URL shares state/m,
    /^STALE baseline entry a\/fixed: It now passes/m,
    /^INCOMPLETE The target could not be restarted:\n.*\$ my-agent\n.*not found$/m,
  ];
  for (const part of parts) t.match(view(full), part);
});

t.test("a lost feature is told as a loss, not as a baseline to update", async (t) => {
  const stale_baseline = [{ id: "dataset/csv", feature: "csv", why: "It worked before." }];
  const text = view(report([], { stale_baseline, exit_code: 1 }));
  t.match(
    text,
    /^LOST feature csv: It worked before[^]*run failed \(a feature was lost\)[^]*^Next: +Restore/m,
  );
});

t.test("checks blocked for one reason are one entry", async (t) => {
  const checks = Array.from({ length: 60 }, (_, n) => check(`a/${n}`, "core", "blocked"));
  t.match(blocks(report(checks))[1], /^BLOCKED 60 checks: No budget\.\n {2}a\/0, .*and 52 more$/);
});

t.test("a huge record is cut down to what offends", async (t) => {
  const events = Array.from({ length: 2000 }, (_, at_ms) => ({
    at_ms,
    direction: "sent",
    text: "x".repeat(500),
  }));
  events[700] = {
    at_ms: 700,
    direction: "received",
    text: `${"y".repeat(9000)}NaN}`,
    offending: "NaN",
  };
  const record = { ...exchange, events, stderr: `${"log\n".repeat(1000)}last words` };
  const block = blocks(report([check("a/b", "core", "fail", failure("a/b", record))]))[1];
  t.match(block, /events left out\n[^]*> received +…y+NaN\}\n +expected[^]*last words/);
  t.ok(block.split("\n").length <= 25 && block.length < 2500);
});

t.test(
  "the excerpts keep the error above a deep stack, and the fault of a run that offends as a whole",
  async (t) => {
    const stderr = `TypeError: no id\n    at reply (agent.js:7)\n${"    at node:internal\n".repeat(10)}Node.js v20`;
    const journal = Array.from({ length: 30 }, (_, at_ms) => ({
      at_ms,
      agent: 1,
      text: "answers",
    }));
    const scenarios = [
      { ...played.scenarios[0], steps: [{ ...played.scenarios[0].steps[1], offending: false }] },
    ];
    const crash = { ...failure("a/b", { ...played, scenarios, stderr, journal }), cause: "abort" };
    const text = view(report([check("a/b", "core", "fail", crash)]));
    t.match(text, /TypeError: no id\n.*agent\.js:7.*\n.*Node\.js v20/);
    t.match(text, /agent +nothing, for ever/);
  },
);

t.test("colour changes nothing but colour, and marks the offending bytes", async (t) => {
  t.equal(stripVTControlCharacters(view(full, true)), view(full));
  t.match(view(full, true), '"code":\x1b[4;31m-32000\x1b[0m}}');
});

t.test("awkward text neither drives a terminal nor commands a runner, in any format", async (t) => {
  for (const text of AWKWARD) {
    const awkward = saturated(full, text);
    const outputs = [
      ["terminal", renderTerminal(awkward, { colour: false, out: text })],
      ...FORMATS.map((format) => [format, render(awkward, format)]),
      ...["md", "html"].map((format) => [
        `matrix ${format}`,
        renderMatrix([awkward, awkward], format),
      ]),
    ];
    for (const [name, output] of outputs)
      t.notOk(COMMAND.exec(output) ?? UNPRINTABLE.exec(output), name);
    t.same(JSON.parse(render(awkward, "json")), awkward, "JSON keeps every value");
    const unindented = (report) => view(report).match(/^[^\s>]+/gm);
    t.same(
      unindented(awkward),
      unindented(saturated(full, "plain")),
      "no line passes for one of the report's own",
    );
  }
});

t.test("annotations are one command a line, with the runner's escapes", async (t) => {
  const parse = (report) =>
    renderAnnotations(report)
      .split(/\r|\n/)
      .slice(0, -1)
      .map((line) =>
        /^::(error|warning|notice) title=([^:,]*)::(.*)$/
          .exec(line)
          .slice(1)
          .map(decodeURIComponent),
      );
  t.same(
    parse(full).map(([level, title]) => `${level} ${title.slice(4)}`),
    [
      ...[
        "error baseline/a/fixed",
        "error run/complete",
        "error 2 checks fail in the same way: an HTTP response has the wrong status (422)",
      ],
      ...["error a/fails", "error a/provoked", "warning a/warns", "notice note", "notice note"],
    ],
  );
  t.equal(parse(full)[1][2], full.incomplete);
  t.same(parse(saturated(full, "100%0A, a::b"))[2].slice(0, 2), [
    "error",
    "ECP 2 checks fail in the same way: 100%0A, a::b (100%0A, a::b)",
  ]);
  for (const text of AWKWARD) {
    const commands = parse(saturated(full, text));
    t.equal(commands.length, parse(saturated(full, "plain")).length);
    for (const [, , message] of commands)
      t.notOk(COMMAND.exec(message) ?? UNPRINTABLE.exec(message));
  }
});
