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

t.test("the run ends with what to fix, in order, then the warnings, then one command", async (t) => {
  t.same(
    blocks({ ...grouped, checks: grouped.checks.filter(({ id }) => id !== "g/params"), grade: "core" })
      .slice(-2)
      .join("\n")
      .split("\n"),
    [
      "3 checks stand before the grade strict:",
      "  1. g/parse, g/batch, g/null-id (hardened): HTTP 422 with no JSON-RPC reply. " +
        "Take the raw body, parse and check it in your handler, and answer in JSON-RPC.",
      "  2. g/alone: Add a default branch.",
      "Warnings: g/warns",
      "Grade:    core; 1 of 1 checks up to strict passed; run failed",
      "Cost:     2 launches, 1 step, 40 messages, 1.2 s",
      "Report:   out/report.html, with saved cases in out/cases",
      "Next:     ecp-conformance --target my-agent --only g/parse",
    ],
  );
});

t.test("one symptom is shown once, without the handshake or the banner", async (t) => {
  const text = view(grouped);
  t.equal(text.match(/received +HTTP 422/g).length, 1);
  t.match(text, /^ {2}fails +g\/parse \(strict\): sent `\{`; expected error -32601\n +fix +Add/m);
  t.match(text, /^ {2}fails +g\/batch .*\n {2}fails /m, "the same fix is not repeated");
  t.notMatch(text, /agent\/initialize|Listening/);
});

t.test("the summary says what the verdict rests on", async (t) => {
  const summary = (changes) => blocks(report([], { evidence: { ...evidence, ...changes } })).at(-1);
  t.match(
    summary({}),
    "3 of 20 valid steps drew an error reply; played 2 of 5 scenarios and 8 of 30 steps of ecp.yaml",
  );
  t.match(summary({ manifest: null }), /no tool call\. .*--manifest/);
  t.match(summary({ tools: ["search"] }), /tools: search$/m);
});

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
    /^Overhead: 412 ms a launch, 0\.46 ms a step$/m,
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

t.test("checks blocked for one reason are one entry", async (t) => {
  const checks = Array.from({ length: 60 }, (_, n) => check(`a/${n}`, "core", "blocked"));
  t.match(blocks(report(checks))[1], /^BLOCKED 60 checks: No budget\.\n {2}a\/0, .*and 52 more$/);
});

t.test("a huge record is cut down to what offends", async (t) => {
  const events = Array.from({ length: 2000 }, (_, at_ms) => ({ at_ms, direction: "sent", text: "x".repeat(500) }));
  events[700] = { at_ms: 700, direction: "received", text: `${"y".repeat(9000)}NaN}`, offending: "NaN" };
  const record = { ...exchange, events, stderr: `${"log\n".repeat(1000)}last words` };
  const block = blocks(report([check("a/b", "core", "fail", failure("a/b", record))]))[1];
  t.match(block, /events left out\n[^]*> received +…y+NaN\}\n +expected[^]*last words/);
  t.ok(block.split("\n").length <= 25 && block.length < 2500);
});

t.test("the excerpts keep the error above a deep stack, and the fault in a long journal", async (t) => {
  const stderr = `TypeError: no id\n    at reply (agent.js:7)\n${"    at node:internal\n".repeat(10)}Node.js v20`;
  const journal = Array.from({ length: 30 }, (_, at_ms) => ({ at_ms, agent: 1, text: "answers" }));
  journal[4].text = "plays hang";
  const scenarios = [{ ...played.scenarios[0], steps: [{ ...played.scenarios[0].steps[1], reply: undefined }] }];
  const crash = { ...failure("a/b", { ...played, scenarios, stderr, journal }), actual: `it ${played.exit}` };
  const text = view(report([check("a/b", "core", "fail", crash)]));
  t.match(text, /TypeError: no id\n.*agent\.js:7.*\n.*Node\.js v20/);
  t.match(text, /4 ms, agent 1: plays hang/);
});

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
      ...["md", "html"].map((format) => [`matrix ${format}`, renderMatrix([awkward, awkward], format)]),
    ];
    for (const [name, output] of outputs) t.notOk(COMMAND.exec(output) ?? UNPRINTABLE.exec(output), name);
    t.same(JSON.parse(render(awkward, "json")), awkward, "JSON keeps every value");
    const unindented = (report) => view(report).match(/^[^\s>]+/gm);
    t.same(unindented(awkward), unindented(saturated(full, "plain")), "no line passes for one of the report's own");
  }
});

t.test("annotations are one command a line, with the runner's escapes", async (t) => {
  const parse = (report) =>
    renderAnnotations(report)
      .split(/\r|\n/)
      .slice(0, -1)
      .map((line) => /^::(error|warning) title=([^:,]*)::(.*)$/.exec(line).slice(1).map(decodeURIComponent));
  t.same(
    parse(full).map(([level, title]) => `${level} ${title.slice(4)}`),
    [
      ...[
        "error baseline/a/fixed",
        "error run/complete",
        "error 2 checks, one symptom: HTTP 422 with no JSON-RPC reply",
      ],
      ...["error a/fails", "error a/provoked", "warning a/warns"],
    ],
  );
  t.equal(parse(full)[1][2], full.incomplete);
  t.same(parse(saturated(full, "100%0A, a::b"))[2].slice(0, 2), [
    "error",
    "ECP 3 checks, one symptom: the agent 100%0A, a::b",
  ]);
  for (const text of AWKWARD) {
    const commands = parse(saturated(full, text));
    t.equal(commands.length, parse(saturated(full, "plain")).length);
    for (const [, , message] of commands) t.notOk(COMMAND.exec(message) ?? UNPRINTABLE.exec(message));
  }
});
