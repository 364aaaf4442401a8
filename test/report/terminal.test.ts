import { stripVTControlCharacters } from "node:util";
import t from "tap";
import { renderAnnotations } from "../../src/report/github.js";
import { FORMATS, render, renderMatrix } from "../../src/report/render.js";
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
        "  1. g/parse, g/batch, g/null-id (hardened): An HTTP response has the wrong status (422). Take the raw body.",
        "  2. g/alone: Add a default branch.",
        "Warnings:   g/warns",
        "Grade:      core; 1 of 1 checks up to strict passed; run failed",
        "Tested:     1 of 6 checks, 3 times in all",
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

t.test("the summary says what the verdict rests on", async (t) => {
  const summary = (changes) => blocks(report([], { evidence: { ...evidence, ...changes } })).at(-1);
  t.match(
    summary({}),
    "3 of 20 valid steps got an error reply; played 2 of 5 scenarios and 8 of 30 steps of ecp.yaml",
  );
  t.match(summary({ manifest: null }), /no tool call\. .*--manifest/);
  t.match(summary({ tools: ["search"] }), /tools: search$/m);
});

t.test("the summary says what was not tested, and which option tests it", async (t) => {
  const skipped = (id, message, rest) => check(id, "strict", "skip", { message, ...rest });
  const checks = [
    skipped("step/usage", "Never seen: a token count."),
    skipped("step/usage-total", "Never seen: a token count."),
    skipped("dataset/csv", "The runtime has no such datasets.", {
      feature: "csv",
      unsupported: true,
    }),
    skipped("judge/verdict", "It costs money.", { option: "--llm-judge" }),
    skipped("judge/bounded", "It takes time.", { option: "--llm-judge" }),
  ];
  const lines = (mode) => blocks(report(checks, { mode })).at(-1).split("\n").slice(2, -3);
  t.same(lines("suite"), [
    "Not tested: judge/verdict and 1 more. Give --llm-judge to test them.",
    "            dataset/csv. The runtime has no such datasets.",
    "            step/usage and 1 more. Never seen: a token count.",
  ]);
  t.same(lines("fuzz"), lines("suite").slice(0, 1));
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
    /^Overhead: .* 412 ms a launch, 0\.46 ms a step$/m,
    /^Held back: +At most 200 steps/m,
    /^Set aside: +2 suspected timeouts/m,
    /^WARN a\/warns \(hardened\)/m,
    /^KNOWN a\/known: fix pending$/m,
    /^ERROR 1 check: Bug/m,
    /^ {2}cases +garbage 30, session 12\n {2}messages +batch 9\n {2}rules +a\/passes 3$/m,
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
